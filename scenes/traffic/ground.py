"""A road's meshes. Each finish lies a little above the last, so none flickers through another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import mapbox_earcut
import numpy as np

from scenes.camera import Floats
from scenes.geometry.shapes import Material, Mesh, Surface
from scenes.rooms import shapes
from scenes.traffic.line import Line
from scenes.traffic.paint import GLASS, facet, one_mesh, tint
from scenes.traffic.scenario import Feature, Road

GRASS = tint(122, 148, 98)
PAVEMENT, ASPHALT, KERB = tint(176, 171, 162), tint(92, 94, 99), tint(204, 202, 196)
WHITE, YELLOW = tint(238, 238, 234), tint(236, 194, 48)
LAYERS = {
    "lane": (ASPHALT, -0.03),
    "pavement": (PAVEMENT, -0.025),
    "asphalt": (ASPHALT, -0.02),
    "kerb": (KERB, -0.015),
    "yellow": (YELLOW, -0.01),
    "white": (WHITE, -0.005),
}
WALLS = (tint(206, 190, 168), tint(176, 132, 112), tint(190, 194, 198), tint(216, 208, 190))
BARK, LEAVES = tint(98, 76, 56), tint(84, 122, 72)
LANE_WIDTH_M = 7.0  # far wider than a lane, since a log may give only centres, and these must meet
LINE_WIDTH_M, DASH_M, STRIPE_M = 0.15, 3.0, 0.6


def road_surfaces(road: Road) -> list[Surface]:
    flats: defaultdict[str, list[Floats]] = defaultdict(list)
    scenery: list[Surface] = []
    for feature in road.features:
        if feature.kind in ("building", "trees"):
            scenery += _building(feature) if feature.kind == "building" else _trees(feature)
        else:
            for layer, triangles in _flat(feature):
                flats[layer].append(triangles)
    surfaces = [
        Surface(_level(np.concatenate(flats[layer]), z_m), finish)
        for layer, (finish, z_m) in LAYERS.items()
        if layer in flats
    ]
    return [*surfaces, Surface(one_mesh(scenery), Material())] if scenery else surfaces


def _flat(feature: Feature) -> Iterator[tuple[str, Floats]]:
    """A layer, and triangles as (n, 3, 2)."""
    kind, points = feature.kind, feature.points_m
    if not (line := Line(points)).length_m:
        return
    if kind in ("asphalt", "pavement"):
        corners = mapbox_earcut.triangulate_float64(points, np.array([len(points)], np.uint32))
        yield kind, points[corners.reshape(-1, 3)]
    elif kind == "crossing":
        yield "white", _zebra(points)
    elif kind in ("lane", "kerb"):
        yield kind, _ribbon(line, line.distances_m, 0, LANE_WIDTH_M if kind == "lane" else 0.3)
    else:
        paint, along_m = kind.partition("_")[0], line.distances_m
        if kind.endswith("broken"):
            along_m = np.arange(0, line.length_m, 2.5 * DASH_M)[:, None] + (0, DASH_M / 2, DASH_M)
        for left_m in (-LINE_WIDTH_M, LINE_WIDTH_M) if kind.endswith("double") else (0,):
            yield paint, _ribbon(line, along_m, left_m, LINE_WIDTH_M)


def _ribbon(line: Line, along_m: Floats, left_m: float, width_m: float) -> Floats:
    """Each row of `along_m` is a separate piece."""
    right, left = (line.at(np.atleast_2d(along_m), left_m + side * width_m / 2) for side in (-1, 1))
    return _quads(right[:, :-1], right[:, 1:], left[:, 1:], left[:, :-1])


def _quads(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    return np.stack([a, b, c, a, c, d], axis=-2).reshape(-1, 3, 2)


def _zebra(outline: Floats) -> Floats:
    """Stripes across its longest side, each from one edge of the outline to the other."""
    edges = np.roll(outline, -1, axis=0) - outline
    along = shapes.unit(edges[np.hypot(*edges.T).argmax()])
    axes = np.array([along, (-along[1], along[0])])
    (u, v), (du, dv) = axes @ outline.T, axes @ edges.T
    middles = np.arange(u.min() + STRIPE_M, u.max() - STRIPE_M / 2, 2 * STRIPE_M)
    share = (middles[:, None] - u) / np.where(np.abs(du) > 1e-9, du, np.nan)
    cuts = np.where((share >= 0) & (share <= 1), v + share * dv, np.nan)
    low, high = np.fmin.reduce(cuts, axis=1), np.fmax.reduce(cuts, axis=1)
    ends = [(-1, low), (1, low), (1, high), (-1, high)]
    return _quads(*(np.column_stack([middles + side * STRIPE_M / 2, end]) @ axes for side, end in ends))


def _level(triangles: Floats, z_m: float) -> Mesh:
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    clockwise = first[:, 0] * second[:, 1] < first[:, 1] * second[:, 0]
    points = np.where(clockwise[:, None, None], triangles[:, ::-1], triangles).reshape(-1, 2)
    return Mesh(
        np.column_stack([points, np.full(len(points), z_m)]).astype(np.float32),
        np.tile(np.array([0, 0, 1], np.float32), (len(points), 1)),
        np.zeros((len(points), 2), np.float32),
        np.arange(len(points), dtype=np.uint32).reshape(-1, 3),
    )


def _building(feature: Feature) -> Iterator[Surface]:
    """Its outline runs clockwise."""
    outline, height_m = feature.points_m, feature.height_m
    finish = WALLS[int(abs(outline[0].sum())) % len(WALLS)]
    for start, end in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        wall = facet([(*start, -0.1), (*end, -0.1), (*end, height_m), (*start, height_m)])
        yield Surface(wall, finish)
        bays, floors = max(int(np.hypot(*(end - start)) / 3), 1), np.arange(1.1, height_m - 1.5, 3.2)
        bay = np.append((end - start) / bays, 0)
        pane = wall.positions[0] + 0.08 * wall.normals[0] + np.outer([0.28, 0.72, 0.72, 0.28], bay)
        pane[2:, 2] += 1.4
        spots = [column * bay + (0, 0, z_m) for column in range(bays) for z_m in floors]
        for spot in spots:
            yield Surface(replace(wall, positions=(pane + spot).astype(np.float32)), GLASS)


def _trees(feature: Feature) -> Iterator[Surface]:
    trunk = shapes.lathe([(0.035, -0.02), (0.025, 0.4)], 6)
    crown = shapes.lathe([(0, 0.3), (0.2, 0.36), (0.29, 0.55), (0.24, 0.78), (0.12, 0.95), (0, 1)], 10)
    for x, y in feature.points_m:
        for mesh, finish in ((trunk, BARK), (crown, LEAVES)):
            yield Surface(shapes.transformed(mesh, np.eye(3) * feature.height_m, (x, y, 0)), finish)
