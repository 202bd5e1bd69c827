"""One moment of traffic from a camera. Its meshes are made in memory, and nothing is stored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Digest, digest_of
from scenes.camera import Lens, Pose, Vector
from scenes.geometry.lighting import Lighting, Sun
from scenes.geometry.shapes import Material, Surface
from scenes.render import Renderer, draw_with_ids
from scenes.rooms import shapes
from scenes.scene import FORMAT, Part, Scene, Sketch, pack_shape
from scenes.traffic.figures import FIGURE_MODELS
from scenes.traffic.ground import GRASS, road_surfaces
from scenes.traffic.kinds import SIZES_M, VEHICLES, Color, Kind
from scenes.traffic.paint import PAINTS, facet, one_mesh, tint
from scenes.traffic.scenario import Body, Road
from scenes.traffic.vehicles import VEHICLE_MODELS

AMBIENT = 0.5
HORIZON_M = 600.0
DRAWN_WITHIN_M = 160.0
SKY_LOW, SKY_HIGH, SHADOW = tint(214, 228, 240), tint(112, 164, 226), tint(52, 54, 58)


@dataclass(frozen=True)
class Camera:
    """A camera that is level, and faces the way that its car does."""

    width: int
    height: int
    ahead_m: float  # of the car's centre
    up_m: float
    horizontal_fov_deg: float = 65.0

    @property
    def lens(self) -> Lens:
        return Lens(self.width, self.height, math.radians(self.horizontal_fov_deg), 0.1, 2 * HORIZON_M)

    def pose(self, ego: Body) -> Pose:
        x = ego.x_m + self.ahead_m * math.cos(ego.heading_rad)
        y = ego.y_m + self.ahead_m * math.sin(ego.heading_rad)
        return Pose(x, y, self.up_m, math.degrees(ego.heading_rad), 0.0)


@dataclass(frozen=True)
class TrafficPicture:
    rgb: NDArray[np.uint8]
    ids: NDArray[np.int32]  # `bodies[i]` is i + 1, and all else is 0


def draw_frame(
    renderer: Renderer, road: Road, bodies: Sequence[Body], ego: Body, camera: Camera
) -> TrafficPicture:
    """The ego itself is not drawn."""
    return TrafficPicture(
        *draw_with_ids(renderer, sketch_of(road, bodies, ego), camera.pose(ego), camera.lens)
    )


def sketch_of(road: Road, bodies: Sequence[Body], ego: Body) -> Sketch:
    placed = [(0, _road(road), _placement(0, 0, 0))]
    for object_id, body in enumerate(bodies, start=1):
        if ego.distance_to(body) < DRAWN_WITHIN_M:
            where = body.x_m, body.y_m, body.heading_rad
            (length, width, height), stock = body.size_m, SIZES_M[body.kind]
            scale = length / stock[0], width / stock[1], height / stock[2]
            placed.append((object_id, _model(body.kind, body.color), _placement(*where, scale)))
            shade = 1.0 if body.kind in VEHICLES else 0.8
            placed.append((0, _shadow(), _placement(*where, (shade * length, shade * width, 1))))
    placed.append((0, _surroundings(), _placement(ego.x_m, ego.y_m, 0)))
    parts = tuple(
        Part(object_id, shape.digest, mesh, transform, color, None, ("repeat", "repeat"), 1.0, 0.0, (0, 0, 0))
        for object_id, shape, transform in placed
        for mesh, color in enumerate(shape.colors)
    )
    # The sun stays over the driver's left shoulder, so that no colour is ever seen against the light.
    turn_rad = ego.heading_rad - 0.5
    sun = Sun((math.cos(turn_rad), math.sin(turn_rad), -1.2), (1.9, 1.88, 1.82))
    scene = Scene(FORMAT, parts, Lighting(AMBIENT, suns=(sun,)))
    return Sketch(scene, {shape.digest: shape.packed for _, shape, _ in placed})


class _Shape:
    def __init__(self, surfaces: Sequence[Surface]) -> None:
        self.packed = pack_shape([surface.mesh for surface in surfaces])
        self.digest: Digest = digest_of(self.packed)
        self.colors = [surface.material.color for surface in surfaces]


def _placement(x_m: float, y_m: float, heading_rad: float, scale: Vector = (1, 1, 1)) -> tuple[float, ...]:
    cos, sin, (long, wide, tall) = math.cos(heading_rad), math.sin(heading_rad), scale
    return (cos * long, -sin * wide, 0, x_m, sin * long, cos * wide, 0, y_m, 0, 0, tall, 0)


@lru_cache(maxsize=64)
def _road(road: Road) -> _Shape:
    return _Shape(road_surfaces(road))


@cache
def _model(kind: Kind, color: Color) -> _Shape:
    parts = (VEHICLE_MODELS | FIGURE_MODELS)[kind](PAINTS[color])
    return _Shape([Surface(one_mesh(parts.surfaces()), Material())])


@cache
def _shadow() -> _Shape:
    return _Shape([Surface(shapes.lathe([(0.52, 0), (0, 0)], 24, squareness=0.6), SHADOW)])


@cache
def _surroundings() -> _Shape:
    """Grass, and a sky whose normals point down so that only ambient light falls on it."""
    reach = HORIZON_M
    grass = facet([(x * reach, y * reach, -0.04) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])
    dome = shapes.lathe([(0, reach / 2), (reach, 0.3 * reach), (reach, -5)], 24)
    height = (dome.positions[:, 2:] / (0.3 * reach)).clip(0, 1)
    colors = (1 - height) * SKY_LOW.color + height * SKY_HIGH.color
    down = np.tile(np.array([0, 0, -1], np.float32), (len(colors), 1))
    sky = replace(dome, normals=down, colors=(colors / AMBIENT).astype(np.float32))
    return _Shape([Surface(grass, GRASS), Surface(sky, Material())])
