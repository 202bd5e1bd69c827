"""The first pass: which triangle each pixel shows, and how near it is."""

from typing import Any

import numpy as np

from scenes.render.cpu.native import (
    compiled,
    f32,
    f64,
    i32,
    i64,
    inlined,
    u32,
    u64,
    view_at,
)
from scenes.render.cpu.records import MESH, NO_TRIANGLE, STRIP_PX, TEXTURE, Record, Records
from scenes.render.cpu.sampling import sample_run
from scenes.render.cpu.triangles import Triple, corners_of, edge, on_screen, padded, set_planes, volume

TOO_NEAR = 16  # the other bits of a vertex's `outside` are the four sides of the picture


@compiled
def rasterise(
    view: Record,
    surfaces: Records,
    numbers: Any,
    nearness: Any,
    vertices: Records,
    triangle: Record,
    strip: Record,
) -> None:
    """Fill `numbers` and `nearness`. The arguments after them are scratch space."""
    farthest = view.min_nearness
    for pixel in range(view.width * view.height):
        numbers[pixel], nearness[pixel] = NO_TRIANGLE, farthest
    for place in range(len(surfaces)):
        surface = surfaces[place]
        mesh = view_at(surface.mesh, MESH)
        has_holes = surface.texture != 0 and view_at(surface.texture, TEXTURE).has_holes
        triangles = view_at(mesh.triangles, u32)
        _project(view, surface, mesh, vertices)
        for index in range(mesh.triangle_count):
            i, j, k = corners_of(surface, triangles, index)
            p, q, r = vertices[u64(i)], vertices[u64(j)], vertices[u64(k)]
            if p.outside & q.outside & r.outside:
                continue
            if (p.outside | q.outside | r.outside) & TOO_NEAR:
                top, bottom = 0, view.height
            elif (p.row == q.row) & (q.row == r.row) | (p.column == q.column) & (q.column == r.column):
                continue  # It lies between pixel centres, as most do in a dense mesh.
            else:
                top, bottom = min(p.row, min(q.row, r.row)), max(p.row, max(q.row, r.row))
            a, b, c = (p.x, p.y, p.w), (q.x, q.y, q.w), (r.x, r.y, r.w)
            bc = edge(b, c)
            size = volume(a, bc)
            if size < 0 and surface.double_sided:
                b, c, bc, size = c, b, edge(c, b), -size
            if not size > 0:
                continue
            ca, ab = edge(c, a), edge(a, b)
            if has_holes:
                set_planes(triangle, surface, index)
            scale = 1.0 / size
            per_x, per_y = (bc[0] + ca[0] + ab[0]) * scale, (bc[1] + ca[1] + ab[1]) * scale
            at_origin = (bc[2] + ca[2] + ab[2]) * scale
            borders = (_border(bc), _border(ca), _border(ab))
            number, limit = i32(surface.first_triangle + index), view.max_nearness
            for y in range(top, bottom):
                left, right = _span(borders, y, view.width)
                while left < right:
                    count, first = min(right - left, STRIP_PX), y * view.width + left
                    if has_holes:
                        sample_run(strip, count, surface, triangle.planes, left, y)
                    start, step = f32(per_x * left + per_y * y + at_origin), f32(per_x)
                    for n in range(padded(count)):
                        near, before = start + step * f32(i32(n)), nearness[first + n]
                        wins = (near > before) & (near <= limit) & (i32(n) < i32(count))
                        if has_holes:
                            wins &= strip.texel[n] >> 24 != 0
                        numbers[first + n] = number if wins else numbers[first + n]
                        nearness[first + n] = near if wins else before
                    left += count


@inlined
def _project(view: Record, surface: Record, mesh: Record, vertices: Records) -> None:
    """`column` and `row` are the first pixel centre at or past the vertex."""
    positions, width, height = view_at(mesh.positions, f32), view.width, view.height
    for index in range(mesh.vertex_count):
        x, y, w = on_screen(surface, positions, index)
        vertex = vertices[index]
        vertex.x, vertex.y, vertex.w = x, y, w
        vertex.column, vertex.row = _ceiling(f64(x) / w, width), _ceiling(f64(y) / w, height)
        vertex.outside = ((x < -w) + 2 * (x > width * w) + 4 * (y < -w) + 8 * (y > height * w)) + TOO_NEAR * (
            w * view.max_nearness < 1
        )


@inlined
def _ceiling(value: float, limit: int) -> Any:
    """Rounded up and held between 0 and `limit`; NaN gives 0."""
    value = value if value > 0.0 else 0.0
    return i64(np.ceil(value if value < limit else f64(limit)))


@inlined
def _border(plane: Triple) -> Triple:
    """An edge as (side, slope, offset): it crosses row y at slope·y + offset, and the inside is to that side.

    A level edge has side 0, and rows are inside where slope·y + offset is positive.
    """
    a, b, c = plane
    if a == 0:
        return a, b, c
    scale = -1.0 / a
    return a, b * scale, c * scale


@inlined
def _span(borders: tuple[Triple, Triple, Triple], y: int, width: int) -> tuple[int, int]:
    """A row's pixels inside a triangle. One on an edge belongs to the triangle right of it, or below it."""
    left, right = 0.0, f64(width)
    for which in range(3):
        side, slope, offset = borders[which]
        crossing = slope * y + offset
        left = crossing if (side > 0) & (crossing > left) else left
        right = crossing if (side < 0) & (crossing < right) else right
        if side == 0 and not (crossing > 0 or (crossing == 0 and slope > 0)):
            right = 0.0
    return _ceiling(left, width), _ceiling(right, width)
