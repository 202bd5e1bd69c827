"""How normals, texture coordinates and colours vary across triangles on the screen, eight at a time."""

from typing import Any

from scenes.render.cpu.lanes import ALL_LANES, convert, lanes_from, quads_at, triples_at, true_lanes
from scenes.render.cpu.native import compiled, f32, f64, i32, inlined, prefetch, u64, view_at
from scenes.render.cpu.records import (
    ALL_ATTRIBUTES,
    BATCHES,
    COLOR,
    LANES,
    MESH,
    NEARNESS,
    NORMAL,
    VERTEX_FLOATS,
    Record,
    Records,
    U,
    V,
)
from scenes.render.cpu.triangles import Triple, dot, edge, on_screen, turned, widened, wound


@compiled
def batch_at(batches: Records, surface: Record, numbers: Any, columns: Any, rows: Any) -> Record:
    """The planes of these triangles, whose runs start at these pixels.

    Often the row above has cached them.
    """
    batch, mesh = batches[numbers[0] & (BATCHES - 1)], view_at(surface.mesh, MESH)
    end = COLOR if surface.texture else U
    if true_lanes(batch.numbers[lanes_from(0)] == numbers) != ALL_LANES:
        batch.numbers[lanes_from(0)] = numbers
        _set_planes(batch, surface, numbers - surface.first_triangle, ALL_ATTRIBUTES if mesh.colors else end)
    xs, ys = convert(columns, f64), convert(rows, f64)
    for attribute in range(0, end, LANES):
        at = lanes_from(attribute)
        batch.value[at] = convert(batch.a[at] * xs + batch.b[at] * ys + batch.c[at], f32)
    return batch


@inlined
def fetch_corners(surface: Record, packet: Record) -> None:
    """Prefetches for `batch_at`. A triangle's other two vertices are mostly its neighbours' first."""
    mesh = view_at(surface.mesh, MESH)
    for lane in range(LANES):
        prefetch(mesh.triangles + 4 * 3 * packet.index[lane])
        prefetch(mesh.vertices + 4 * VERTEX_FLOATS * packet.first_vertex[lane])


@inlined
def _set_planes(batch: Record, surface: Record, indices: Any, end: int) -> None:
    i, j, k = triples_at(view_at(view_at(surface.mesh, MESH).triangles, i32), 3 * indices)
    j, k = wound(surface, j, k)
    a = _corner(batch.at_first, surface, i, end)
    b = _corner(batch.at_second, surface, j, end)
    c = _corner(batch.at_third, surface, k, end)
    bc, ca, ab = edge(b, c), edge(c, a), edge(a, b)
    scale = 1 / dot(a, bc)
    per_x = bc[0] * scale, ca[0] * scale, ab[0] * scale
    per_y = bc[1] * scale, ca[1] * scale, ab[1] * scale
    at_origin = bc[2] * scale, ca[2] * scale, ab[2] * scale
    for attribute in range(0, end, LANES):
        at = lanes_from(attribute)
        values = widened((batch.at_first[at], batch.at_second[at], batch.at_third[at]))
        right, down = dot(per_x, values), dot(per_y, values)
        batch.a[at], batch.b[at], batch.c[at] = right, down, dot(at_origin, values)
        batch.right[at], batch.down[at] = convert(right, f32), convert(down, f32)


@inlined
def _corner(attributes: Any, surface: Record, vertices: Any, end: int) -> Triple:
    """Fills in a corner's attributes, and returns its place on the screen."""
    mesh = view_at(surface.mesh, MESH)
    table, rows = view_at(mesh.vertices, f32), VERTEX_FLOATS * vertices
    place, normal = quads_at(table, rows), quads_at(table, rows + 4)
    attributes[lanes_from(NEARNESS)] = 1
    x, y, z = turned(surface.normals_to_world, normal[:3])
    (
        attributes[lanes_from(NORMAL)],
        attributes[lanes_from(NORMAL + LANES)],
        attributes[lanes_from(NORMAL + 2 * LANES)],
    ) = x, y, z
    attributes[lanes_from(U)], attributes[lanes_from(V)] = place[3], normal[3]
    if end > COLOR:
        x, y, z = triples_at(view_at(mesh.colors, f32), 3 * vertices)
        (
            attributes[lanes_from(COLOR)],
            attributes[lanes_from(COLOR + LANES)],
            attributes[lanes_from(COLOR + 2 * LANES)],
        ) = x, y, z
    return widened(on_screen(surface, place[:3]))


@inlined
def along_run(batch: Record, plane: int, steps: Any) -> Any:
    """An attribute's values along a run of pixels. `plane` is the attribute's offset plus a lane."""
    return batch.value[u64(plane)] + batch.right[u64(plane)] * steps


@inlined
def along_row(batch: Record, plane: int, columns: Any, y: int) -> Any:
    """An attribute's values along a row, computed from its plane at each pixel."""
    return convert(batch.a[plane] * columns + batch.b[plane] * y + batch.c[plane], f32)
