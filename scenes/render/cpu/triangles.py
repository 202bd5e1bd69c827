"""A triangle in homogeneous screen space, where one that passes behind the camera needs no cutting."""

from typing import Any, TypeAlias

from scenes.render.cpu.native import (
    compiled,
    f32,
    f64,
    i64,
    inlined,
    u32,
    view_at,
)
from scenes.render.cpu.records import COLOR, MESH, NEARNESS, NORMAL, VECTOR_PX, Record, U, V

Triple: TypeAlias = tuple[Any, Any, Any]


@inlined
def corners_of(surface: Record, triangles: Any, index: int) -> Triple:
    """Vertex numbers, in the order that gives a front face a positive volume."""
    a, b, c = triangles[3 * index], triangles[3 * index + 1], triangles[3 * index + 2]
    return (i64(a), i64(b if surface.mirrored else c), i64(c if surface.mirrored else b))


@inlined
def dot_row(matrix: Any, row: int, vectors: Any, index: int) -> Any:
    x, y, z = vectors[3 * index], vectors[3 * index + 1], vectors[3 * index + 2]
    return matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 2] * z


@inlined
def on_screen(surface: Record, positions: Any, vertex: int) -> Triple:
    matrix = surface.to_screen
    return (
        dot_row(matrix, i64(0), positions, vertex) + matrix[0, 3],
        dot_row(matrix, i64(1), positions, vertex) + matrix[1, 3],
        dot_row(matrix, i64(2), positions, vertex) + matrix[2, 3],
    )


@inlined
def edge(p: Triple, q: Triple) -> Triple:
    """The plane that is positive on the inner side of pq.

    Products of 32-bit floats are exact in 64 bits, so the neighbour across an edge gets exactly the negative.
    """
    px, py, pw = f64(p[0]), f64(p[1]), f64(p[2])
    return (py * q[2] - pw * q[1], pw * q[0] - px * q[2], px * q[1] - py * q[0])


@inlined
def volume(corner: Triple, opposite_edge: Triple) -> Any:
    return corner[0] * opposite_edge[0] + corner[1] * opposite_edge[1] + corner[2] * opposite_edge[2]


@compiled
def set_planes(triangle: Record, surface: Record, index: int) -> None:
    mesh = view_at(surface.mesh, MESH)
    positions, normals = view_at(mesh.positions, f32), view_at(mesh.normals, f32)
    uvs, colors = view_at(mesh.uvs, f32), view_at(mesh.colors, f32)
    corners = corners_of(surface, view_at(mesh.triangles, u32), index)
    a = on_screen(surface, positions, corners[0])
    b = on_screen(surface, positions, corners[1])
    c = on_screen(surface, positions, corners[2])
    edges = (edge(b, c), edge(c, a), edge(a, b))
    scale = 1.0 / volume(a, edges[0])
    planes = triangle.planes
    for row in range(len(planes)):
        planes[row, 0] = planes[row, 1] = planes[row, 2] = 0.0
    for corner in range(3):
        vertex, opposite = corners[corner], edges[corner]
        weight = (opposite[0] * scale, opposite[1] * scale, opposite[2] * scale)
        _add(planes, i64(NEARNESS), weight, f32(1))
        _add(planes, i64(U), weight, uvs[2 * vertex])
        _add(planes, i64(V), weight, uvs[2 * vertex + 1])
        for axis in range(3):
            _add(planes, NORMAL + axis, weight, dot_row(surface.normals_to_world, axis, normals, vertex))
            if mesh.colors:
                _add(planes, COLOR + axis, weight, colors[3 * vertex + axis])


@inlined
def _add(planes: Any, row: int, weight: Triple, value: Any) -> None:
    planes[row, 0] += weight[0] * value
    planes[row, 1] += weight[1] * value
    planes[row, 2] += weight[2] * value


@inlined
def along_row(planes: Any, row: int, x: int, y: int) -> tuple[Any, Any]:
    """A plane's value at a pixel, and its step to the next."""
    return f32(planes[row, 0] * x + planes[row, 1] * y + planes[row, 2]), f32(planes[row, 0])


@inlined
def padded(count: int) -> int:
    """Rounded up to whole vectors: in short runs, spare pixels cost less than a scalar remainder."""
    return (count + VECTOR_PX - 1) & -VECTOR_PX
