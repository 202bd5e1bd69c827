"""What the picture shows, worked out on the ground plan with nothing drawn. It errs towards seeing less."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from benchmark.driving.camera import CAMERA
from benchmark.driving.drive import Drive
from benchmark.metavqa.marks import MAX_DISTANCE_M, MIN_PIXELS
from scenes.camera import Floats
from scenes.traffic.footprints import corners
from scenes.traffic.kinds import VEHICLES, Kind
from scenes.traffic.line import Line
from scenes.traffic.scenario import Body, Road
from scenes.traffic.streets import PARKING_M

EDGES_WITHIN_M = 45.0
EDGE_INSETS_M = {"kerb": PARKING_M, "white_solid": 0.0}  # from each kind of edge to the outermost lane
COLUMN_PX = 10
RIM_COLUMNS = 5  # at each side of the picture, where only the empty corner of a box may show
FOCAL_PX = CAMERA.width / 2 / np.tan(np.radians(CAMERA.horizontal_fov_deg / 2))
SLOPES = (np.arange(COLUMN_PX / 2, CAMERA.width, COLUMN_PX) - CAMERA.width / 2) / FOCAL_PX  # left over ahead
# The least share of its box that a model fills. A vehicle's upper part is narrow, so it counts for little.
FILLS: dict[Kind, float] = {**dict.fromkeys(VEHICLES, 0.5), "motorcycle": 0.2, "traffic barrier": 0.3}
OTHERS_FILL = 0.17


@dataclass(frozen=True)
class Sight:
    """All is in the car's frame: x ahead of its centre, and y to its left."""

    objects: list[Body]  # those that are marked. One picture shows no speed, so each one's is 0.
    edges: Floats  # a row for each metre in view: x, y, the heading of its traffic, and its inset


class Eye:
    def __init__(self, road: Road) -> None:
        edges = [np.empty((0, 4))]
        for feature in road.features:
            if feature.kind in EDGE_INSETS_M and (line := Line(feature.points_m)).length_m:
                along_m = np.arange(0, line.length_m, 1.0)
                inset_m = np.full(len(along_m), EDGE_INSETS_M[feature.kind])
                edges.append(np.column_stack([line.at(along_m), line.headings(along_m), inset_m]))
        self._edges = np.vstack(edges)
        buildings = [each for each in road.features if each.kind == "building"]
        self._walls_m = np.array([each.points_m for each in buildings]).reshape(-1, 4, 2)
        self._roofs_m = [each.height_m for each in buildings]

    def look(self, drive: Drive) -> Sight:
        car = drive.cars[-1]
        near = [body for body in drive.bodies_at(drive.step) if car.distance_to(body) <= MAX_DISTANCE_M]
        footprints = np.array([body.footprint for body in near]).reshape(-1, 5)
        depths_m = _depths(_from(car, np.concatenate([corners(footprints), self._walls_m])))
        pixels = _pixels(depths_m, np.array([*(body.size_m[2] for body in near), *self._roofs_m]))
        objects = [
            replace(body, x_m=x_m, y_m=y_m, heading_rad=body.heading_rad - car.heading_rad, speed_mps=0)
            for body, (x_m, y_m), count in zip(
                near, _from(car, footprints[:, :2]).tolist(), pixels, strict=False
            )
            if count * FILLS.get(body.kind, OTHERS_FILL) > MIN_PIXELS
        ]
        return Sight(objects, self._edges_in_view(car, depths_m.min(axis=0, initial=EDGES_WITHIN_M)))

    def _edges_in_view(self, car: Body, clear_m: Floats) -> Floats:
        edges = np.column_stack([_from(car, self._edges[:, :2]), self._edges[:, 2:] - (car.heading_rad, 0)])
        depth_m = edges[:, 0] - CAMERA.ahead_m
        ahead = depth_m > CAMERA.up_m * FOCAL_PX / (CAMERA.height / 2)  # Nearer ground is below the picture.
        edges, depth_m = edges[ahead], depth_m[ahead]
        in_view = depth_m < np.interp(edges[:, 1] / depth_m, SLOPES, clear_m, left=0, right=0)
        return np.asarray(edges[in_view])


def _from(car: Body, points_m: Floats) -> Floats:
    cos, sin = np.cos(car.heading_rad), np.sin(car.heading_rad)
    return np.asarray((points_m - (car.x_m, car.y_m)) @ np.array([(cos, -sin), (sin, cos)]))


def _depths(outlines_m: Floats) -> Floats:
    """(outlines, columns): how far ahead of the camera each column first meets each outline."""
    x, y = outlines_m[..., :1] - CAMERA.ahead_m, outlines_m[..., 1:]
    above, next_x = y - SLOPES * x, np.roll(x, 1, axis=1)
    crosses = above * (next_above := np.roll(above, 1, axis=1)) < 0
    depths = x + (next_x - x) * above / np.where(crosses, above - next_above, 1)
    return np.asarray(np.where(crosses & (depths > 0), depths, np.inf).min(axis=1))


def _pixels(depths_m: Floats, heights_m: Floats) -> Floats:
    """How much of each upright box shows above the nearer ones."""
    order, half_px = depths_m.argsort(axis=0), CAMERA.height / 2
    depths_m = np.take_along_axis(depths_m, order, axis=0)
    tops = (FOCAL_PX * (heights_m[order] - CAMERA.up_m) / depths_m).clip(-half_px, half_px)
    covered_to = np.vstack([np.full((1, len(SLOPES)), -half_px), np.maximum.accumulate(tops)])[:-1]
    shown = (tops - np.maximum(covered_to, -FOCAL_PX * CAMERA.up_m / depths_m)).clip(0)
    shown[:, :RIM_COLUMNS] = shown[:, -RIM_COLUMNS:] = 0
    return np.asarray(np.bincount(order.ravel(), shown.ravel(), len(heights_m)) * COLUMN_PX, np.float64)
