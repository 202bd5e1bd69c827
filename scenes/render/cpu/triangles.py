"""A triangle in homogeneous screen space, where one that passes behind the camera needs no cutting."""

from typing import Any, TypeAlias

from scenes.render.cpu.lanes import convert
from scenes.render.cpu.native import f64, inlined
from scenes.render.cpu.records import Record, Records

Triple: TypeAlias = tuple[Any, Any, Any]  # of lanes


@inlined
def turned(matrix: Any, point: Triple) -> Triple:
    x, y, z = point
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z,
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z,
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z,
    )


@inlined
def on_screen(surface: Record, point: Triple) -> Triple:
    matrix = surface.to_screen
    x, y, w = turned(matrix, point)
    return x + matrix[0, 3], y + matrix[1, 3], w + matrix[2, 3]


@inlined
def wound(surface: Record, second: Any, third: Any) -> tuple[Any, Any]:
    """Two corners, in the order that gives a front face a positive volume."""
    return (second, third) if surface.mirrored else (third, second)


@inlined
def widened(point: Triple) -> Triple:
    return convert(point[0], f64), convert(point[1], f64), convert(point[2], f64)


@inlined
def edge(p: Triple, q: Triple) -> Triple:
    """The plane that is positive on the inner side of pq, which are `widened`.

    Their products are then exact, so the neighbour across an edge gets exactly the negative.
    """
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


@inlined
def dot(first: Triple, second: Triple) -> Any:
    """The dot product. That of a corner and the opposite edge is the triangle's volume."""
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@inlined
def surface_of(surfaces: Records, number: int) -> int:
    """The index of the surface that has triangle `number`."""
    low, high = 0, len(surfaces)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if surfaces[middle].first_triangle <= number else (low, middle)
    return low
