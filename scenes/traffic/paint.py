"""Things with one mesh each, coloured by vertex, so that a frame of many has few parts."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from scenes.camera import Vector
from scenes.geometry.shapes import Material, Mesh, Surface
from scenes.rooms import shapes
from scenes.traffic.kinds import Color


def tint(red: int, green: int, blue: int) -> Material:
    return Material(((red / 255) ** 2.2, (green / 255) ** 2.2, (blue / 255) ** 2.2))


PAINTS: dict[Color, Material] = {
    "white": tint(250, 250, 250),
    "black": tint(30, 30, 33),
    "grey": tint(142, 145, 150),
    "red": tint(208, 26, 30),
    "blue": tint(30, 84, 214),
    "orange": tint(250, 122, 16),
    "yellow": tint(250, 220, 26),
    "green": tint(26, 150, 58),
}
GLASS, RUBBER, TRIM, STEEL = tint(74, 104, 128), tint(20, 20, 21), tint(48, 49, 52), tint(190, 193, 198)
# Brighter than any paint, so that they shine from the shaded side too.
HEADLAMP, TAIL_LAMP, BEACON = (
    Material((3.0, 2.8, 1.5)),
    Material((2.5, 0.02, 0.02)),
    Material((0.02, 0.2, 3.0)),
)


def facet(points_m: ArrayLike) -> Mesh:
    """A convex polygon, counter-clockwise from its front."""
    points = np.asarray(points_m, np.float64)
    normal = shapes.unit(np.cross(points - points[0], np.roll(points, -1, axis=0) - points[0]).sum(axis=0))
    fan = [(0, corner, corner + 1) for corner in range(1, len(points) - 1)]
    return Mesh(
        points.astype(np.float32),
        np.tile(normal, (len(points), 1)).astype(np.float32),
        np.zeros((len(points), 2), np.float32),
        np.array(fan, np.uint32),
    )


def one_mesh(surfaces: Iterable[Surface]) -> Mesh:
    meshes: list[Mesh] = []
    colors: list[Vector] = []
    for surface in surfaces:
        meshes.append(surface.mesh)
        colors.append(surface.material.color)
    counts = [len(mesh.positions) for mesh in meshes]
    return replace(shapes.merged(meshes), colors=np.repeat(np.array(colors, np.float32), counts, axis=0))
