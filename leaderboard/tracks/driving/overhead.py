"""A drive from above, as the numbers and SVG paths that its drawing needs. All are in metres."""

import math
from collections import defaultdict

import numpy as np

from benchmark.dialogue import Json
from scenes.camera import Floats
from scenes.traffic.scenario import Body, Road

# From the lowest layer up.
LAYERS = (
    *("lane", "pavement", "asphalt", "kerb", "crossing"),
    *("white_solid", "white_broken", "yellow_solid", "yellow_broken", "yellow_double", "building"),
)
POLYGONS = ("pavement", "asphalt", "crossing", "building")


def road_paths(road: Road) -> dict[str, str]:
    paths: defaultdict[str, list[str]] = defaultdict(list)
    for feature in road.features:
        points_m = feature.points_m
        if feature.kind in POLYGONS:
            x, y = points_m.T
            # Polygons of one path that wind opposite ways would cancel where they overlap.
            points_m = points_m if x @ np.roll(y, -1) > y @ np.roll(x, -1) else points_m[::-1]
        paths[feature.kind].append(svg_path(points_m))
    return {kind: "".join(paths[kind]) for kind in LAYERS if kind in paths}


def svg_path(points_m: Floats) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points_m.tolist())


def placed(body: Body) -> Json:
    return {
        "kind": body.kind,
        "color": body.color,
        "x_m": round(body.x_m, 2),
        "y_m": round(body.y_m, 2),
        "heading_deg": round(math.degrees(body.heading_rad), 1),
        "length_m": body.size_m[0],
        "width_m": body.size_m[1],
    }


def view_from(car: Body) -> str:
    """The SVG transform that puts a car at the origin, heading up the page as it does in the camera."""
    turn_deg = 90 - math.degrees(car.heading_rad)
    return f"scale(1 -1) rotate({turn_deg:.1f}) translate({-car.x_m:.2f} {-car.y_m:.2f})"
