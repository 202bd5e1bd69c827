"""Pieces that several categories share."""

import math
from collections.abc import Iterator

import numpy as np

from scenes.camera import Vector
from scenes.geometry.shapes import Material
from scenes.rooms import shapes
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import shaded
from scenes.rooms.model import CORNERS, FORWARD, SIDES, UPRIGHT, Parts


def centers(width: float, count: int) -> list[float]:
    """The centres of `count` equal bays in a width that is centred on 0."""
    return [width * ((index + 0.5) / count - 0.5) for index in range(count)]


def around(count: int, radius: float) -> Iterator[tuple[float, float]]:
    for index in range(count):
        yield radius * math.sin(math.tau * index / count), radius * math.cos(math.tau * index / count)


def legs(parts: Parts, dice: Dice, material: Material, size: Vector, thickness: float) -> None:
    """Four legs, square or turned, within a box of `size`."""
    width, depth, height = size
    square = dice.chance(0.5)
    for x, y in CORNERS:
        at = (x * (width - thickness) / 2, y * (depth - thickness) / 2, 0)
        if square:
            parts.box(material, (thickness, thickness, height), at)
        else:
            parts.lathe(material, [(0, 0), (thickness * 0.32, 0), (thickness * 0.55, height)], at)


def carcass(parts: Parts, body: Material, size: Vector, z: float) -> None:
    """A cupboard's body. Its front is dark, to outline the doors and drawers that go on it."""
    width, depth, height = size
    parts.box(body, size, (0, 0, z))
    parts.panel(shaded(body, 0.2), (width - 0.025, height - 0.025), (0, -depth / 2 - 0.002, z + height / 2))


def pull(parts: Parts, material: Material, start: Vector, end: Vector) -> None:
    proud = [(x, y - 0.03, z) for x, y, z in (start, end)]
    parts.tube(material, 0.007, [start, *proud, end])


def drawers(
    parts: Parts, body: Material, handle: Material, size: tuple[float, float], at: Vector, rows: int
) -> None:
    """`at` is the middle of their bottom edge."""
    (width, height), (x, y, z) = size, at
    for offset in centers(height, rows):
        middle = z + height / 2 + offset
        face = (width - 0.014, 0.018, height / rows - 0.014)
        parts.box(body, face, (x, y - 0.009, middle - face[2] / 2))
        pull(parts, handle, (x - 0.06, y - 0.015, middle), (x + 0.06, y - 0.015, middle))


def doors(
    parts: Parts, body: Material, handle: Material, size: tuple[float, float], at: Vector, *, grip: float
) -> None:
    """`at` is the middle of their bottom edge; handles are `grip` of the way up."""
    (width, height), (x, y, z) = size, at
    count = max(1, round(width / 0.45))
    leaf = width / count - 0.012
    for index, offset in enumerate(centers(width, count)):
        parts.box(body, (leaf, 0.018, height - 0.014), (x + offset, y - 0.009, z + 0.007))
        parts.panel(shaded(body, 0.78), (leaf - 0.13, height - 0.15), (x + offset, y - 0.02, z + height / 2))
        edge, level = x + offset + (leaf / 2 - 0.032) * (-1) ** index, z + grip * height
        pull(parts, handle, (edge, y - 0.015, level - 0.06), (edge, y - 0.015, level + 0.06))


def frame(parts: Parts, material: Material, size: Vector, bar: float, z: float = 0) -> None:
    """Four bars around an upright opening, within a box of `size`."""
    width, depth, height = size
    for side in SIDES:
        parts.box(material, (bar, depth, height), (side * (width - bar) / 2, 0, z))
        parts.box(material, (width - 2 * bar, depth, bar), (0, 0, z + (side + 1) * (height - bar) / 2))


def tap(parts: Parts, material: Material, at: Vector, height: float) -> None:
    x, y, z = at
    top, tip = z + height, y - 0.6 * height - 0.03
    parts.bend(material, 0.012, at, (x, y, top), (x, tip, top), (x, tip, top - 0.35 * height))
    for side in SIDES:
        parts.cylinder(material, 0.02, 0.04, (x + side * 0.08, y, z))


def knobs(parts: Parts, material: Material, count: int, width: float, at: Vector) -> None:
    for offset in centers(width, count):
        parts.cylinder(material, 0.018, 0.02, (at[0] + offset, at[1], at[2]), FORWARD)


def ear(
    parts: Parts, material: Material, thickness: float, x: float, reach: float, low: float, high: float
) -> None:
    """The handle of a mug or a jug, which leaves its side at `x`."""
    parts.bend(material, thickness / 2, (x, 0, high), (x + reach, 0, high), (x + reach, 0, low), (x, 0, low))


def pad(parts: Parts, material: Material, size: Vector, at: Vector, turn: Vector = UPRIGHT) -> None:
    """A stuffed cushion with a seam and pointed corners, centred on `at`."""
    steps = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 9))
    x, y = np.meshgrid(steps, steps)
    swell = np.sqrt((1 - x**2) * (1 - y**2))
    for side in SIDES:
        grid = np.dstack([x * (0.92 + 0.08 * y**2), y * (0.92 + 0.08 * x**2), side * swell]) * size / 2
        parts.add(material, shapes.sheet(grid), at, turn)


def leaf(parts: Parts, material: Material, length: float, width: float, at: Vector, turn: Vector) -> None:
    """Grows upwards and arches to the front."""
    across, along = np.meshgrid([-1, 0, 1], np.linspace(0, 1, 6))
    spread = width / 2 * np.sin(np.pi * (0.03 + 0.95 * along))
    forward = -0.3 * length * along**2 + 0.4 * spread * np.abs(across)
    parts.add(material, shapes.sheet(np.dstack([across * spread, forward, length * along])), at, turn)
