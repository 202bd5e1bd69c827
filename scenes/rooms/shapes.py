"""The few meshes that all furniture is made of. Textures repeat once a metre, except on a panel."""

import itertools
from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scenes.camera import Floats, Vector
from scenes.geometry.shapes import Mesh

Profile: TypeAlias = Sequence[tuple[float, float]]
"""(radius, height) pairs that run outwards along the bottom, up the outside and back in."""

_COSINE_OF_CREASE = 0.7


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)), 1e-12)
    return scaled


def _mesh(positions: ArrayLike, normals: ArrayLike, uvs: ArrayLike, triangles: ArrayLike) -> Mesh:
    return Mesh(
        np.asarray(positions, np.float32).reshape(-1, 3),
        np.asarray(normals, np.float32).reshape(-1, 3),
        np.asarray(uvs, np.float32).reshape(-1, 2),
        np.asarray(triangles, np.uint32).reshape(-1, 3),
    )


@cache
def _grid_triangles(rows: int, columns: int, grids: int = 1) -> NDArray[np.int64]:
    """For separate grids of vertices, seen from the side where columns run right and rows run up."""
    corners = np.arange(grids * rows * columns).reshape(grids, rows, columns)[:, :-1, :-1].reshape(-1, 1)
    return np.asarray(corners + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


@cache
def _cube(bevel_steps: int) -> tuple[Floats, Floats, Floats]:
    """For each vertex: its corner of the cube, its normal, and the two axes of its texture."""
    slopes = np.tan(np.linspace(0, np.pi / 4, bevel_steps + 1))
    steps = [(-1, -slope) for slope in slopes[::-1]] + [(1, slope) for slope in slopes]
    x, y, z = np.eye(3)
    corners, normals, texture_axes = [], [], []
    for right, up in [(x, y), (-x, y), (x, z), (-x, z), (y, z), (-y, z)]:
        out = np.cross(right, up)
        for (row, row_slope), (column, column_slope) in itertools.product(steps, steps):
            corners.append(out + column * right + row * up)
            normals.append(out + column_slope * right + row_slope * up)
            texture_axes.append([right, -up])
    return np.array(corners), unit(np.array(normals)), np.array(texture_axes)


def box(size_m: Vector, rounding_m: float = 0.0) -> Mesh:
    """Stands on the origin."""
    half_m = np.array(size_m) / 2
    rounding_m = min(rounding_m, 0.49 * min(size_m))
    bevel_steps = (rounding_m > 0) + (rounding_m > 0.025)
    corners, normals, texture_axes = _cube(bevel_steps)
    positions = corners * (half_m - rounding_m) + normals * rounding_m + (0, 0, half_m[2])
    side = 2 * bevel_steps + 2
    return _mesh(positions, normals, texture_axes @ positions[:, :, None], _grid_triangles(side, side, 6))


def lathe(profile: Profile, sides: int, squareness: float = 0.0) -> Mesh:
    """Revolves a profile about z. As `squareness` nears 1, the circles become squares."""
    points = np.array(profile, dtype=np.float64)
    ends = np.stack([points[:-1], points[1:]], axis=1)
    flat = unit(np.diff(points, axis=0)[:, ::-1] * (1, -1))
    smooth = (flat[:-1] * flat[1:]).sum(axis=1, keepdims=True) > _COSINE_OF_CREASE
    slopes = np.stack([flat, flat], axis=1)
    slopes[1:, 0] += smooth * flat[:-1]
    slopes[:-1, 1] += smooth * flat[1:]

    angles = np.linspace(0, 2 * np.pi, sides + 1)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]).round(12)
    ring = np.sign(circle) * np.abs(circle) ** (1 - squareness)
    outwards = unit(np.sign(circle) * np.abs(circle) ** (1 + squareness))

    def swept(pairs: Floats, around: Floats) -> Floats:
        return np.asarray(pairs[:, :, None, [0, 0, 1]] * np.column_stack([around, np.ones(sides + 1)]))

    positions = swept(ends, ring)
    wrapped = swept(ends, np.column_stack([angles, angles]))[..., 1:]
    level = np.abs(flat[:, 1, None, None, None]) > 0.9
    uvs = np.where(level, positions[..., :2], wrapped)
    return _mesh(positions, unit(swept(slopes, outwards)), uvs, _grid_triangles(2, sides + 1, len(ends)))


def tube(path_m: ArrayLike, radii_m: ArrayLike, sides: int = 8) -> Mesh:
    """Closed at both ends. `radii_m` is one radius, or one for each point of the path."""
    path = np.asarray(path_m, dtype=np.float64)
    ends_doubled = [0, *range(len(path)), -1]
    tangents = unit(np.gradient(path, axis=0))[ends_doubled]
    radii = np.pad(np.broadcast_to(radii_m, len(path)), 1)
    across = np.empty_like(tangents)
    carried = np.eye(3)[np.abs(tangents[0]).argmin()]
    for index, tangent in enumerate(tangents):
        across[index] = carried = unit(carried - (carried @ tangent) * tangent)
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    normals = across[:, None] * np.cos(angles) + np.cross(tangents, across)[:, None] * np.sin(angles)
    positions = path[ends_doubled, None] + normals * radii[:, None, None]
    normals[0], normals[-1] = -tangents[0], tangents[-1]
    return _mesh(positions, normals, positions[..., [2, 0]], _grid_triangles(len(radii), sides + 1))


def sheet(grid_m: Floats) -> Mesh:
    """A (rows, columns, 3) grid of points, drawn from both sides."""
    rows, columns, _ = grid_m.shape
    normals = unit(np.cross(np.gradient(grid_m, axis=1), np.gradient(grid_m, axis=0)))
    steps_m = [np.linalg.norm(np.gradient(grid_m, axis=axis), axis=2).mean() for axis in (1, 0)]
    uvs = np.dstack(np.meshgrid(np.arange(columns) * steps_m[0], np.arange(rows) * steps_m[1]))
    return _mesh(
        [grid_m, grid_m[::-1]], [normals, -normals[::-1]], [uvs, uvs[::-1]], _grid_triangles(rows, columns, 2)
    )


def panel(width_m: float, height_m: float, *, oval: bool = False) -> Mesh:
    """Centred on the origin and facing -y, it shows its whole texture once."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline = (circle if oval else np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])) / 2
    positions = outline[:, [0, 0, 1]] * (width_m, 0, height_m)
    fan = [(0, corner, corner + 1) for corner in range(1, len(outline) - 1)]
    return _mesh(positions, [(0, -1, 0)] * len(outline), outline * (1, -1) + 0.5, fan)


def face(width_m: float, height_m: float) -> Mesh:
    """A panel whose texture repeats."""
    mesh = panel(width_m, height_m)
    return _mesh(mesh.positions, mesh.normals, mesh.uvs * (width_m, height_m), mesh.triangles)


def curve(*corners_m: Vector) -> Floats:
    """A path from the first point to the last that cuts the corners between them."""
    path = np.array(corners_m, dtype=np.float64)
    for _ in range(2):
        cuts = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]], axis=1)
        path = np.vstack([path[0], cuts.reshape(-1, 3)[1:-1], path[-1]])
    return path


def transformed(mesh: Mesh, linear: Floats, offset_m: ArrayLike) -> Mesh:
    normals = unit(mesh.normals @ np.linalg.inv(linear))
    return _mesh(mesh.positions @ linear.T + np.asarray(offset_m), normals, mesh.uvs, mesh.triangles)


def merged(meshes: Sequence[Mesh]) -> Mesh:
    firsts = itertools.accumulate((len(mesh.positions) for mesh in meshes), initial=0)
    return Mesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.uvs for mesh in meshes]),
        np.concatenate([mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]),
    )
