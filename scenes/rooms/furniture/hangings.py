"""What is fixed flat to a wall."""

import numpy as np

from scenes.geometry.shapes import Material
from scenes.rooms import finishes, prints, shapes
from scenes.rooms.category import SIDEWAYS, AgainstWall, Hung, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import CHARCOAL, STEEL, WHITE, shaded, tinted
from scenes.rooms.furniture.joinery import centers, frame
from scenes.rooms.model import FORWARD, RIGHTWARD, SIDES, Parts


def _framed(
    parts: Parts, border: Material, picture: Material, size: tuple[float, float], depth: float
) -> None:
    width, height = size
    frame(parts, border, (width, depth, height), 0.02 + 0.025 * min(size))
    parts.panel(picture, (width - 0.04, height - 0.04), (0, 0, height / 2))


@category(Hung(1.1, 1.55), spread=0.3)
def painting(parts: Parts, dice: Dice) -> None:
    (width, height), depth = (dice.uniform(0.4, 0.95), dice.uniform(0.4, 0.65)), dice.uniform(0.02, 0.05)
    if dice.chance(0.5):
        parts.box(tinted("#e5dcc8"), (width, depth, height))
        parts.panel(prints.artwork(dice), (width, height), (0, -depth / 2 - 0.002, height / 2))
    else:
        border = dice.choice((finishes.wood, finishes.metal))(dice)
        _framed(parts, border, prints.artwork(dice), (width, height), depth)


@category(Hung(1.08, 1.25))
def mirror(parts: Parts, dice: Dice) -> None:
    border = dice.choice((finishes.wood, finishes.metal))(dice)
    width, height = dice.uniform(0.45, 0.7), dice.uniform(0.6, 0.85)
    if dice.chance(0.5):
        _framed(parts, border, prints.reflection(dice), (width, height), 0.035)
    else:
        disc = [(0, 0), (0.5, 0), (0.5, 0.03), (0, 0.03)]
        parts.lathe(border, disc, turn=FORWARD, stretch=(width, height, 1))
        parts.panel(prints.reflection(dice), (width - 0.05, height - 0.05), (0, -0.033, 0), oval=True)


@category(Hung(0.9, 1.15))
def whiteboard(parts: Parts, dice: Dice) -> None:
    width = dice.uniform(0.9, 1.5)
    _framed(parts, STEEL, prints.scribbles(dice), (width, dice.uniform(0.65, 0.9)), 0.02)
    parts.box(STEEL, (width / 2, 0.05, 0.012), (0, -0.015, 0))


@category(Hung(1.6, 1.95), spread=0.3)
def wall_clock(parts: Parts, dice: Dice) -> None:
    rim = dice.choice((finishes.wood, finishes.metal, finishes.plastic))(dice)
    parts.cylinder(rim, 0.16, 0.025, turn=FORWARD)
    parts.ring(rim, 0.155, 0.024, (0, -0.028, 0), FORWARD)
    parts.panel(prints.dial(dice), (0.29, 0.29), (0, -0.028, 0), oval=True)


@category(Hung(1.2, 1.5), stretch=SIDEWAYS)
def calendar(parts: Parts, dice: Dice) -> None:
    parts.box(WHITE, (0.3, 0.006, 0.36))
    parts.panel(prints.month(dice), (0.3, 0.34), (0, -0.005, 0.17))
    for x in centers(0.28, 9):
        parts.box(CHARCOAL, (0.006, 0.012, 0.03), (x, -0.003, 0.34))


@category(Hung(1.0, 1.3))
def light_switch(parts: Parts, dice: Dice) -> None:
    rockers = dice.randint(1, 2)
    width = 0.04 + 0.045 * rockers
    parts.box(CHARCOAL, (width + 0.005, 0.003, 0.125), (0, 0.003, -0.0025))
    parts.box(dice.choice((WHITE, STEEL, finishes.BRASS)), (width, 0.008, 0.12), soft=0.003)
    for x in centers(width - 0.035, rockers):
        parts.panel(CHARCOAL, (0.034, 0.064), (x, -0.005, 0.06))
        parts.box(WHITE, (0.027, 0.01, 0.056), (x, -0.005, 0.032), (8, 0, 0))


@category(Hung(0.3, 1.05))
def power_outlet(parts: Parts, dice: Dice) -> None:
    cover = dice.choice((WHITE, WHITE, tinted("#eadfc3")))
    parts.box(shaded(cover, 0.4), (0.089, 0.003, 0.135), (0, 0.003, -0.0025))
    parts.box(cover, (0.084, 0.008, 0.13), soft=0.003)
    for z in (0.038, 0.092):
        parts.panel(shaded(cover, 0.7), (0.05, 0.046), (0, -0.005, z), oval=True)
        for x, rise, height in [(-0.01, 0.006, 0.015), (0.01, 0.006, 0.015), (0, -0.012, 0.007)]:
            parts.panel(finishes.BLACK, (0.005, height), (x, -0.006, z + rise))


@category(Hung(0.8, 1.05), spread=0.12)
def window(parts: Parts, dice: Dice) -> None:
    wood = dice.choice((WHITE, WHITE, finishes.wood(dice)))
    width, height, panes = dice.uniform(0.7, 1.4), dice.uniform(0.85, 1.15), dice.randint(2, 3)
    _framed(parts, wood, prints.view(dice), (width, height), 0.05)
    for bar in range(1, panes):
        parts.box(wood, (0.035, 0.04, height - 0.04), (width * (bar / panes - 0.5), 0, 0.02))
    parts.box(wood, (width - 0.04, 0.036, 0.03), (0, 0, height * dice.uniform(0.5, 0.7)))
    parts.box(shaded(wood, 0.8), (width + 0.08, 0.11, 0.03), (0, -0.03, -0.03))
    if dice.chance(0.6):
        cloth = finishes.upholstery(dice)
        parts.cylinder(CHARCOAL, 0.012, width + 0.3, (-width / 2 - 0.15, -0.11, height + 0.05), RIGHTWARD)
        x, z = np.meshgrid(np.linspace(-0.12, 0.12, 19), (-0.12, height + 0.05))
        drape = shapes.sheet(np.dstack([x, 0.02 * np.sin(x * 90), z]))
        for side in SIDES:
            parts.add(cloth, drape, (side * width / 2, -0.11, 0))


def _door_face(parts: Parts, dice: Dice, wood: Material, width: float, side: int) -> None:
    """Panels and a handle at its left (-1) or right (1), for a leaf whose front is at y = 0."""
    columns, handle, x = dice.randint(1, 2), finishes.metal(dice), side * (width / 2 - 0.07)
    for middle in centers(width - 0.14, columns):
        for height, z in [(0.62, 0.5), (0.8, 1.48)]:
            parts.panel(shaded(wood, 0.7), ((width - 0.14) / columns - 0.1, height), (middle, -0.003, z))
    parts.cylinder(handle, 0.028, 0.012, (x, 0, 0.97), FORWARD)
    parts.tube(handle, 0.01, [(x, 0, 0.97), (x, -0.039, 0.97), (x - side * 0.12, -0.039, 0.97)])


@category(AgainstWall(0.85), spread=0.05)
def door(parts: Parts, dice: Dice) -> None:
    wood, width = finishes.joinery(dice), dice.uniform(0.76, 0.92)
    parts.box(wood, (width, 0.012, 2.02), (0, 0.006, 0))
    for side in SIDES:
        parts.box(shaded(wood, 0.6), (0.07, 0.024, 2.02), (side * (width / 2 + 0.035), 0, 0))
    parts.box(shaded(wood, 0.6), (width + 0.14, 0.024, 0.07), (0, 0, 2.02))
    _door_face(parts, dice, wood, width, dice.choice(SIDES))


@category(AgainstWall(), spread=0.05)
def door_leaf(parts: Parts, dice: Dice) -> None:
    """An inner door, which is stretched to its doorway. Its hinges are at its left."""
    wood, style = finishes.joinery(dice), dice.randbytes(32)
    parts.box(wood, (0.85, 0.036, 2.0))
    for side in SIDES:
        _door_face(face := Parts(), Dice(style), wood, 0.85, -side)
        parts.attach(face, (0, side * 0.018, 0), (0, 0, 90 + side * 90))
