"""One object, assembled from parts. Seen from its front, x runs right, y away and z up; all in metres."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from scenes.camera import Floats, Vector
from scenes.geometry.shapes import Material, Mesh, Surface
from scenes.rooms import shapes
from scenes.rooms.finishes import shaded

ORIGIN = (0.0, 0.0, 0.0)
# A turn is in degrees about x, then y, then z, around the point that the part is put at.
UPRIGHT = (0.0, 0.0, 0.0)
FORWARD = (90.0, 0.0, 0.0)  # a part's top points to the front
RIGHTWARD = (0.0, 90.0, 0.0)
FACE_UP = (-90.0, 0.0, 0.0)  # a part's front points up
SIDES = (-1, 1)
CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1))


class Use(Flag):
    """What a ledge is for, which decides what may be put on it."""

    BASIN = auto()
    BED = auto()
    BEDHEAD = auto()
    DESK = auto()
    DINING = auto()
    HOB = auto()
    MEDIA = auto()
    SEAT = auto()
    SHELF = auto()
    SIDE = auto()
    SINK = auto()
    TABLE = auto()
    UNIT = auto()
    WORKTOP = auto()


@dataclass(frozen=True)
class Ledge:
    """A level rectangle of an object's own surface, with nothing of that object in its headroom."""

    use: Use
    size_m: Vector  # width, depth, headroom
    center_m: Vector


@dataclass(frozen=True, eq=False)
class ObjectModel:
    """The origin is the middle of the underside of its box."""

    size_m: Vector
    surfaces: tuple[Surface, ...]  # one for each material
    ledges: tuple[Ledge, ...]
    part_boxes_m: Floats  # (parts, 2, 3): lowest and highest corners

    @staticmethod
    def centered(surfaces: Sequence[Surface], ledges: Sequence[Ledge], part_boxes_m: Floats) -> "ObjectModel":
        """Makes a model from parts that lie anywhere, and centres it on its origin."""
        low_m, high_m = part_boxes_m[:, 0].min(axis=0), part_boxes_m[:, 1].max(axis=0)
        offset_m = -(low_m + (high_m - low_m) * (0.5, 0.5, 0))
        return ObjectModel(
            _vector(high_m - low_m),
            tuple(replace(s, mesh=shapes.transformed(s.mesh, np.eye(3), offset_m)) for s in surfaces),
            tuple(replace(ledge, center_m=_vector(offset_m + ledge.center_m)) for ledge in ledges),
            part_boxes_m + offset_m,
        )

    def scaled(self, scale: float | Vector) -> "ObjectModel":
        """The meshes stay as they are, so every size of a library's model is stored as one shape."""

        def grown(values: Vector) -> Vector:
            return _vector(np.array(values) * scale)

        return ObjectModel(
            grown(self.size_m),
            tuple(surface.moved(np.diag([*grown((1, 1, 1)), 1])) for surface in self.surfaces),
            tuple(Ledge(ledge.use, grown(ledge.size_m), grown(ledge.center_m)) for ledge in self.ledges),
            self.part_boxes_m * scale,
        )


@lru_cache(maxsize=64)
def rotation(turn_deg: Vector) -> Floats:
    return Rotation.from_euler("xyz", turn_deg, degrees=True).as_matrix()


def _vector(values: Floats) -> Vector:
    return float(values[0]), float(values[1]), float(values[2])


class Parts:
    """Boxes, cylinders and lathed parts stand on `at`; balls and panels are centred on it."""

    def __init__(self) -> None:
        self._meshes: defaultdict[Material, list[Mesh]] = defaultdict(list)
        self._ledges: list[Ledge] = []

    def add(
        self, material: Material, mesh: Mesh, at: Vector, turn: Vector = UPRIGHT, stretch: Vector = (1, 1, 1)
    ) -> None:
        self._meshes[material].append(shapes.transformed(mesh, rotation(turn) * stretch, at))

    def box(
        self,
        material: Material,
        size: Vector,
        at: Vector = ORIGIN,
        turn: Vector = UPRIGHT,
        *,
        soft: float = 0,
    ) -> None:
        """`soft` is the radius of its edges."""
        self.add(material, shapes.box(size, soft), at, turn)

    def lathe(
        self,
        material: Material,
        profile: shapes.Profile,
        at: Vector = ORIGIN,
        turn: Vector = UPRIGHT,
        *,
        stretch: Vector = (1, 1, 1),
        squareness: float = 0,
    ) -> None:
        widest_m = max(radius for radius, _ in profile) * max(stretch[:2])
        sides = 24 if squareness or widest_m > 0.1 else 16 if widest_m > 0.025 else 8
        self.add(material, shapes.lathe(profile, sides, squareness), at, turn, stretch)

    def cylinder(
        self, material: Material, radius: float, height: float, at: Vector = ORIGIN, turn: Vector = UPRIGHT
    ) -> None:
        self.lathe(material, [(0, 0), (radius, 0), (radius, height), (0, height)], at, turn)

    def vessel(
        self,
        material: Material,
        outside: shapes.Profile,
        at: Vector = ORIGIN,
        *,
        lining: Material | None = None,
        wall: float = 0.004,
        stretch: Vector = (1, 1, 1),
        squareness: float = 0,
    ) -> None:
        """Open at the top. With no shadows, only a darker lining shows that it is hollow."""
        floor = outside[0][1]
        inside = [(radius - wall, max(z, floor + wall * 1.01)) for radius, z in reversed(outside)]
        for finish, profile in [
            (material, [(0, floor), *outside, inside[0]]),
            (lining or shaded(material, 0.65), [*inside, (0, inside[-1][1])]),
        ]:
            self.lathe(finish, profile, at, stretch=stretch, squareness=squareness)

    def ball(self, material: Material, radii: float | Vector, at: Vector, turn: Vector = UPRIGHT) -> None:
        stretch = radii if isinstance(radii, tuple) else (radii, radii, radii)
        angles = np.linspace(0, math.pi, 11 if max(stretch) > 0.07 else 7)
        self.lathe(material, [(math.sin(a), -math.cos(a)) for a in angles], at, turn, stretch=stretch)

    def tube(self, material: Material, radii: ArrayLike, path: ArrayLike) -> None:
        self._meshes[material].append(shapes.tube(path, radii))

    def bend(self, material: Material, radius: float, *corners: Vector) -> None:
        self.tube(material, radius, shapes.curve(*corners))

    def ring(
        self, material: Material, radius: float, thickness: float, at: Vector, turn: Vector = UPRIGHT
    ) -> None:
        angles = np.linspace(0, 2 * math.pi, 9)
        profile = [(radius + thickness / 2 * math.cos(a), thickness / 2 * math.sin(a)) for a in angles]
        self.lathe(material, profile, at, turn)

    def panel(
        self,
        material: Material,
        size: tuple[float, float],
        at: Vector,
        turn: Vector = UPRIGHT,
        *,
        oval: bool = False,
    ) -> None:
        self.add(material, shapes.panel(*size, oval=oval), at, turn)

    def attach(self, assembly: "Parts", at: Vector, turn: Vector) -> None:
        for material, meshes in assembly._meshes.items():  # noqa: SLF001
            for mesh in meshes:
                self.add(material, mesh, at, turn)

    def ledge(self, use: Use, size: tuple[float, float], at: Vector, headroom: float = 2.0) -> None:
        self._ledges.append(Ledge(use, (*size, headroom), at))

    def surfaces(self) -> list[Surface]:
        return [Surface(shapes.merged(meshes), material) for material, meshes in self._meshes.items()]

    def model(self, scale: float | Vector) -> ObjectModel:
        points = [mesh.positions for meshes in self._meshes.values() for mesh in meshes]
        boxes_m = np.array([(part.min(axis=0), part.max(axis=0)) for part in points], dtype=np.float64)
        return ObjectModel.centered(self.surfaces(), self._ledges, boxes_m).scaled(scale)
