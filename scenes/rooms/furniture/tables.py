"""Tables and desks."""

from scenes.camera import Vector
from scenes.rooms import finishes
from scenes.rooms.category import AgainstWall, InOpen, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import shaded
from scenes.rooms.furniture.joinery import around, drawers, legs
from scenes.rooms.model import Parts, Use


def _four_legged(parts: Parts, dice: Dice, size: Vector, use: Use, *, has_shelf: bool = False) -> None:
    width, depth, height = size
    wood = finishes.wood(dice)
    support = dice.choice((shaded(wood, 0.7), shaded(wood, 0.7), finishes.BLACK, finishes.WHITE))
    legs(parts, dice, support, (width - 0.06, depth - 0.06, height - 0.03), dice.uniform(0.04, 0.065))
    parts.box(support, (width - 0.1, depth - 0.1, 0.05), (0, 0, height - 0.08))
    parts.box(wood, (width, depth, 0.035), (0, 0, height - 0.035), soft=0.008)
    parts.ledge(use, (width - 0.04, depth - 0.04), (0, 0, height))
    if has_shelf:
        parts.box(shaded(wood, 0.6), (width - 0.1, depth - 0.1, 0.02), (0, 0, 0.08))
        parts.ledge(use | Use.SHELF, (width - 0.21, depth - 0.11), (0, 0, 0.1), height - 0.185)


def _round(parts: Parts, dice: Dice, radius: float, height: float, use: Use) -> None:
    top = dice.choice((finishes.wood, finishes.wood, finishes.stone))(dice)
    support = dice.choice((finishes.wood, finishes.metal))(dice)
    if dice.chance(0.5):
        parts.lathe(support, [(0, 0), (0.55 * radius, 0), (0.04, 0.06), (0.028, 0.15), (0.04, height - 0.02)])
    else:
        for x, y in around(4, radius):
            parts.tube(support, (0.012, 0.022), [(0.85 * x, 0.85 * y, 0), (0.6 * x, 0.6 * y, height - 0.02)])
    parts.cylinder(top, radius, 0.03, (0, 0, height - 0.03))
    parts.ledge(use, (1.4 * radius, 1.4 * radius), (0, 0, height))


@category(InOpen(0.95, squared=True), spread=0.07)
def dining_table(parts: Parts, dice: Dice) -> None:
    if dice.chance(0.3):
        _round(parts, dice, dice.uniform(0.5, 0.65), 0.75, Use.DINING)
    else:
        _four_legged(parts, dice, (dice.uniform(1.1, 1.8), dice.uniform(0.75, 0.95), 0.75), Use.DINING)


@category(InOpen(0.9, squared=True), spread=0.12)
def coffee_table(parts: Parts, dice: Dice) -> None:
    if dice.chance(0.3):
        _round(parts, dice, dice.uniform(0.38, 0.48), 0.42, Use.TABLE)
    else:
        size = (dice.uniform(0.85, 1.25), dice.uniform(0.5, 0.65), 0.43)
        _four_legged(parts, dice, size, Use.TABLE, has_shelf=dice.chance(0.7))


@category(AgainstWall(0.3), spread=0.12)
def side_table(parts: Parts, dice: Dice) -> None:
    width, height = dice.uniform(0.4, 0.52), dice.uniform(0.5, 0.65)
    if dice.chance(0.5):
        _round(parts, dice, 0.58 * width, height, Use.SIDE)
    else:
        _four_legged(parts, dice, (width, width, height), Use.SIDE, has_shelf=dice.chance(0.7))


@category(AgainstWall(), spread=0.1)
def console_table(parts: Parts, dice: Dice) -> None:
    size = (dice.uniform(0.85, 1.3), dice.uniform(0.3, 0.38), dice.uniform(0.74, 0.84))
    _four_legged(parts, dice, size, Use.SIDE, has_shelf=True)


@category(AgainstWall(0.85), spread=0.07)
def desk(parts: Parts, dice: Dice) -> None:
    width, depth = dice.uniform(1.2, 1.75), dice.uniform(0.62, 0.78)
    _four_legged(parts, dice, (width, depth, 0.75), Use.DESK)
    body, rows = finishes.joinery(dice), dice.randint(2, 3)
    x, z = dice.choice((-1, 1)) * (width / 2 - 0.29), 0.67 - 0.18 * rows
    parts.box(shaded(body, 0.55), (0.4, depth - 0.11, 0.18 * rows), (x, 0, z))
    drawers(parts, body, finishes.metal(dice), (0.39, 0.18 * rows), (x, 0.055 - depth / 2, z), rows)
