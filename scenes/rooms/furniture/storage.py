"""Cupboards, shelves and containers."""

from scenes.camera import Vector
from scenes.geometry import Material
from scenes.rooms import finishes, prints, textures
from scenes.rooms.category import AgainstWall, Hung, NearWall, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, STEEL, WHITE, shaded, tinted
from scenes.rooms.furniture.joinery import around, carcass, centers, doors, drawers, frame, legs
from scenes.rooms.model import CORNERS, RIGHTWARD, SIDES, Parts, Use

_FEET = 0.09


def _cupboard(parts: Parts, dice: Dice, size: Vector, use: Use | None) -> tuple[Material, Material]:
    """A carcass of `size` on feet. Returns the materials for its fronts and handles."""
    width, depth, height = size
    body = finishes.joinery(dice)
    legs(parts, dice, shaded(body, 0.5), (width - 0.03, depth - 0.03, _FEET), 0.05)
    carcass(parts, shaded(body, 0.85), size, _FEET)
    parts.box(body, (width + 0.03, depth + 0.025, 0.025), (0, -0.0125, _FEET + height))
    if use:
        parts.ledge(use, (width, depth), (0, -0.01, _FEET + height + 0.025))
    return body, finishes.metal(dice)


@category(AgainstWall(), spread=0.12)
def dresser(parts: Parts, dice: Dice) -> None:
    width, rows = dice.uniform(0.75, 1.4), dice.randint(3, 4)
    body, handle = _cupboard(parts, dice, (width, 0.45, 0.22 * rows), Use.SIDE)
    columns = 1 if width < 1 else 2
    for x in centers(width, columns):
        drawers(parts, body, handle, (width / columns, 0.22 * rows), (x, -0.225, _FEET), rows)


@category(AgainstWall(0.4), spread=0.12)
def nightstand(parts: Parts, dice: Dice) -> None:
    width, height = dice.uniform(0.38, 0.52), dice.uniform(0.34, 0.48)
    body, handle = _cupboard(parts, dice, (width, 0.38, height), Use.SIDE)
    drawers(parts, body, handle, (width, height), (0, -0.19, _FEET), 2)


@category(AgainstWall(0.7), spread=0.08)
def wardrobe(parts: Parts, dice: Dice) -> None:
    width, height = dice.uniform(0.85, 1.5), dice.uniform(1.7, 2.0)
    body, handle = _cupboard(parts, dice, (width, 0.56, height), None)
    drawers(parts, body, handle, (width, 0.24), (0, -0.28, _FEET), 1)
    doors(parts, body, handle, (width, height - 0.24), (0, -0.28, _FEET + 0.24), grip=0.45)


@category(AgainstWall(), spread=0.12)
def cabinet(parts: Parts, dice: Dice) -> None:
    width, height = dice.uniform(0.7, 1.1), dice.uniform(0.62, 0.9)
    body, handle = _cupboard(parts, dice, (width, 0.38, height), Use.SIDE)
    doors(parts, body, handle, (width, height), (0, -0.19, _FEET), grip=0.7)


@category(AgainstWall(), spread=0.08)
def tv_stand(parts: Parts, dice: Dice) -> None:
    width, height = dice.uniform(1.4, 1.9), dice.uniform(0.3, 0.45)
    body, handle = _cupboard(parts, dice, (width, 0.42, height), Use.MEDIA)
    for side in SIDES:
        drawers(parts, body, handle, (width / 3, height), (side * width / 3, -0.21, _FEET), 1)
    parts.box(body, (width / 3, 0.018, 0.02), (0, -0.219, _FEET + height / 2))


@category(AgainstWall(), spread=0.12)
def filing_cabinet(parts: Parts, dice: Dice) -> None:
    body, rows = tinted(dice.choice(("#9da3aa", "#c9c2ae", "#5b6470", "#6f8577"))), dice.randint(2, 4)
    carcass(parts, body, (0.42, 0.52, 0.31 * rows), 0)
    drawers(parts, body, BLACK, (0.4, 0.31 * rows - 0.02), (0, -0.26, 0.01), rows)
    for row in range(rows):
        parts.panel(WHITE, (0.1, 0.04), (0, -0.28, 0.31 * row + 0.23))
    parts.ledge(Use.SIDE, (0.4, 0.5), (0, 0, 0.31 * rows))


@category(AgainstWall(0.8), spread=0.1)
def bookcase(parts: Parts, dice: Dice) -> None:
    body = finishes.joinery(dice)
    width, bay, rows = dice.uniform(0.65, 1.1), dice.uniform(0.36, 0.41), dice.randint(3, 5)
    height = rows * bay + 0.028
    frame(parts, body, (width, 0.32, height), 0.028)
    parts.box(shaded(body, 0.45), (width - 0.02, 0.01, height - 0.02), (0, 0.153, 0.01))
    for row in range(rows):
        if row:
            parts.box(body, (width - 0.056, 0.31, 0.028), (0, -0.004, row * bay))
            parts.ledge(Use.SHELF, (width - 0.08, 0.27), (0, -0.024, row * bay + 0.028), bay - 0.035)


@category(Hung(0.95, 1.35), spread=0.15)
def wall_shelf(parts: Parts, dice: Dice) -> None:
    width, bracket = dice.uniform(0.55, 1.0), finishes.metal(dice)
    parts.box(finishes.wood(dice), (width, 0.23, 0.028), (0, -0.115, 0.14))
    for side in SIDES:
        x = side * (width / 2 - 0.1)
        parts.box(bracket, (0.025, 0.008, 0.14), (x, -0.004, 0))
        parts.tube(bracket, 0.008, [(x, -0.01, 0.015), (x, -0.17, 0.14)])
    parts.ledge(Use.SHELF, (width - 0.02, 0.22), (0, -0.117, 0.168))


@category(Hung(1.48, 1.55), spread=0.1)
def wall_cabinet(parts: Parts, dice: Dice) -> None:
    width, body, handle = dice.uniform(0.7, 1.1), finishes.joinery(dice), finishes.metal(dice)
    height = dice.uniform(0.55, 0.72)
    carcass(parts, shaded(body, 0.85), (width, 0.3, height), 0)
    doors(parts, body, handle, (width, height), (0, -0.15, 0), grip=0.22)


@category(NearWall(), spread=0.3)
def cardboard_box(parts: Parts, dice: Dice) -> None:
    card = tinted(dice.choice(("#c29a62", "#b1854f")))
    width, depth, height = dice.uniform(0.3, 0.48), dice.uniform(0.25, 0.35), dice.uniform(0.2, 0.34)
    parts.box(card, (width, depth, height))
    parts.box(tinted("#7d5630"), (width + 0.003, 0.05, 0.08), (0, 0, height - 0.078))
    for side in SIDES:
        at = (side * width / 5, side * (depth / 2 + 0.002), height / 2)
        parts.panel(prints.buttons(12, 1, ("#ffffff",)), (0.1, 0.06), at, (0, 0, 90 + side * 90))


@category(NearWall())
def laundry_basket(parts: Parts, dice: Dice) -> None:
    weave, height = (
        tinted(dice.choice(("#d1ae74", "#efece4", "#9a7449")), textures.wicker()),
        dice.uniform(0.35, 0.6),
    )
    parts.vessel(weave, [(0.16, 0), (0.21, height)], wall=0.012)
    parts.ring(shaded(weave, 0.65), 0.207, 0.028, (0, 0, height))
    for side in SIDES:
        parts.ring(shaded(weave, 0.65), 0.055, 0.016, (side * 0.21, 0, height + 0.01), RIGHTWARD)
    for x, y in CORNERS:
        at = (x * 0.065, y * 0.065, height - dice.uniform(0, 0.04))
        parts.ball(finishes.cloth(dice), (0.11, 0.09, 0.06), at, (dice.within(25), dice.within(25), 0))


@category(NearWall(40))
def trash_can(parts: Parts, dice: Dice) -> None:
    body, radius, height = finishes.casing(dice), dice.uniform(0.12, 0.16), dice.uniform(0.3, 0.55)
    if dice.chance(0.35):
        parts.vessel(body, [(0.75 * radius, 0), (radius, height)], lining=BLACK)
        parts.ring(BLACK, radius, 0.014, (0, 0, height))
        parts.cylinder(BLACK, 0.93 * radius, 0.005, (0, 0, height - 0.03))
        for x, y in around(7, radius / 2):
            crumpled = (dice.within(90), dice.within(90), 0)
            parts.box(
                WHITE, (0.05, 0.055, 0.045), (x, y, height - dice.uniform(0.015, 0.03)), crumpled, soft=0.012
            )
        return
    parts.cylinder(BLACK, radius + 0.004, 0.03)
    parts.cylinder(body, radius, height)
    parts.cylinder(BLACK, radius + 0.005, 0.018, (0, 0, height))
    parts.lathe(body, [(radius, 0), (0.7 * radius, 0.028), (0, 0.04)], (0, 0, height + 0.018))
    parts.box(BLACK, (0.08, 0.07, 0.012), (0, -radius - 0.02, 0.02))


@category(NearWall(60))
def suitcase(parts: Parts, dice: Dice) -> None:
    shell, height = finishes.plastic(dice), dice.uniform(0.48, 0.62)
    parts.box(shell, (0.4, 0.23, height), (0, 0, 0.045), soft=0.045)
    parts.box(BLACK, (0.404, 0.014, height - 0.04), (0, 0, 0.067))
    for x in centers(0.3, 4):
        parts.box(shaded(shell, 0.6), (0.016, 0.24, height - 0.12), (x, 0, 0.105))
    for x, y in CORNERS:
        parts.ball(BLACK, (0.016, 0.028, 0.028), (x * 0.15, y * 0.07, 0.028))
    for side in SIDES:
        parts.cylinder(STEEL, 0.008, 0.3, (side * 0.08, 0.06, height))
    parts.box(BLACK, (0.19, 0.028, 0.028), (0, 0.06, height + 0.29), soft=0.01)
