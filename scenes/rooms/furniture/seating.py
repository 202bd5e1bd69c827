"""Things to sit and lie on."""

from scenes.rooms import finishes
from scenes.rooms.category import AgainstWall, InOpen, NearWall, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, STEEL, WHITE, shaded
from scenes.rooms.furniture.joinery import around, centers, legs, pad
from scenes.rooms.model import FORWARD, SIDES, Parts, Use


def _upholstered_seat(parts: Parts, dice: Dice, width: float, places: int) -> None:
    cover = finishes.upholstery(dice)
    body = shaded(cover, 0.72)
    depth, arm, feet = dice.uniform(0.78, 0.92), dice.uniform(0.11, 0.2), dice.uniform(0.06, 0.16)
    back, arm_top, soft = dice.uniform(0.78, 0.95), dice.uniform(0.56, 0.66), dice.uniform(0.03, 0.08)
    inner = width - 2 * arm
    legs(parts, dice, finishes.wood(dice), (width - 0.08, depth - 0.08, feet + 0.03), 0.05)
    parts.box(body, (width - 0.04, depth - 0.04, 0.31 - feet), (0, 0, feet), soft=0.02)
    parts.box(body, (width - 0.03, 0.15, back - feet - 0.06), (0, depth / 2 - 0.07, feet), soft=soft)
    for side in SIDES:
        parts.box(body, (arm, depth, arm_top - feet), (side * (width - arm) / 2, 0, feet), soft=soft)
    for x in centers(inner, places):
        parts.box(cover, (inner / places, depth - 0.14, 0.15), (x, -0.08, 0.3), soft=0.04)
        parts.box(
            cover, (inner / places, 0.15, back - 0.43), (x, depth / 2 - 0.22, 0.43), (-9, 0, 0), soft=0.06
        )
        parts.ledge(Use.SEAT, (inner / places - 0.04, depth - 0.35), (x, -0.135, 0.45))


@category(AgainstWall(0.4), spread=0.1)
def sofa(parts: Parts, dice: Dice) -> None:
    width = dice.uniform(1.5, 2.4)
    _upholstered_seat(parts, dice, width, 2 if width < 2.05 else 3)


@category(NearWall(40), spread=0.1)
def armchair(parts: Parts, dice: Dice) -> None:
    if dice.chance(0.4):
        _upholstered_seat(parts, dice, dice.uniform(0.76, 0.95), 1)
        return
    cover, wood, half = finishes.upholstery(dice), finishes.wood(dice), dice.uniform(0.3, 0.36)
    body, back, winged = shaded(cover, 0.65), dice.uniform(0.55, 0.75), dice.chance(0.5)
    legs(parts, dice, wood, (2 * half + 0.04, 0.64, 0.26), 0.05)
    parts.box(body, (2 * half + 0.04, 0.68, 0.1), (0, 0, 0.24), soft=0.02)
    parts.box(cover, (2 * half - 0.08, 0.62, 0.12), (0, -0.05, 0.33), soft=0.05)
    parts.box(cover, (2 * half, 0.14, back), (0, 0.26, 0.33), (-10, 0, 0), soft=0.06)
    parts.ledge(Use.SEAT, (2 * half - 0.2, 0.46), (0, -0.07, 0.45))
    for side in SIDES:
        x = side * half
        if winged:
            parts.box(body, (0.09, 0.6, 0.28), (x, -0.02, 0.3), soft=0.03)
            parts.cylinder(cover, 0.065, 0.6, (x + side * 0.015, 0.27, 0.59), FORWARD)
            parts.box(body, (0.07, 0.22, back - 0.3), (x, 0.22, 0.6), (-10, 0, 0), soft=0.03)
        else:
            parts.box(wood, (0.04, 0.04, 0.3), (x, -0.28, 0.3))
            parts.box(wood, (0.07, 0.66, 0.03), (x, 0, 0.6), soft=0.012)


@category(NearWall(30), spread=0.1)
def chair(parts: Parts, dice: Dice) -> None:
    wood = finishes.joinery(dice)
    width, top = dice.uniform(0.39, 0.46), dice.uniform(0.8, 1.0)
    seat = dice.choice((wood, finishes.upholstery(dice)))
    rear = width / 2 - 0.02
    legs(parts, dice, shaded(wood, 0.8), (width, width, 0.43), 0.038)
    parts.box(seat, (width + 0.02, width + 0.02, 0.045), (0, 0, 0.42), soft=0.015)
    for side in SIDES:
        parts.box(wood, (0.035, 0.03, top - 0.45), (side * rear, rear, 0.45))
    parts.box(wood, (width, 0.036, 0.07), (0, rear, top - 0.06), soft=0.01)
    style = dice.choice(("spindles", "ladder", "padded"))
    if style == "spindles":
        for x in centers(width - 0.08, 4):
            parts.cylinder(wood, 0.011, top - 0.5, (x, rear, 0.46))
    elif style == "ladder":
        for z in (0.56, (0.51 + top) / 2):
            parts.box(wood, (width - 0.04, 0.018, 0.05), (0, rear, z))
    else:
        parts.box(seat, (width - 0.06, 0.05, top - 0.62), (0, rear, 0.57), soft=0.02)


@category(InOpen(), spread=0.1)
def office_chair(parts: Parts, dice: Dice) -> None:
    cover = dice.choice((finishes.CHARCOAL, finishes.upholstery(dice)))
    seat = dice.uniform(0.42, 0.5)
    for x, y in around(5, 0.28):
        parts.tube(BLACK, 0.018, [(0, 0, 0.12), (x, y, 0.07)])
        parts.ball(BLACK, 0.03, (x, y, 0.03))
    parts.cylinder(STEEL, 0.025, seat - 0.09, (0, 0, 0.1))
    parts.box(cover, (0.48, 0.46, 0.08), (0, 0, seat), soft=0.035)
    parts.box(cover, (0.44, 0.07, dice.uniform(0.36, 0.6)), (0, 0.24, seat + 0.15), (-7, 0, 0), soft=0.035)
    parts.bend(BLACK, 0.022, (0, 0.05, seat), (0, 0.3, seat), (0, 0.3, seat + 0.35))
    for side in SIDES:
        x = side * 0.28
        parts.bend(BLACK, 0.014, (side * 0.2, 0.04, seat), (x, 0.04, seat), (x, 0.04, seat + 0.26))
        parts.box(BLACK, (0.055, 0.26, 0.028), (x, 0, seat + 0.25), soft=0.012)


@category(InOpen(0.1), spread=0.12)
def stool(parts: Parts, dice: Dice) -> None:
    height = dice.uniform(0.42, 0.74)
    support = dice.choice((finishes.wood(dice), finishes.metal(dice)))
    seat = dice.choice((finishes.wood(dice), finishes.plastic(dice)))
    for x, y in around(dice.choice((3, 4)), 0.19):
        parts.tube(support, 0.016, [(x, y, 0), (0.6 * x, 0.6 * y, height)])
    parts.ring(support, 0.163, 0.018, (0, 0, 0.35 * height))
    parts.lathe(seat, [(0, 0), (0.16, 0), (0.17, 0.02), (0.16, 0.045), (0, 0.05)], (0, 0, height - 0.01))


@category(InOpen())
def ottoman(parts: Parts, dice: Dice) -> None:
    cover = finishes.upholstery(dice)
    width, depth = dice.uniform(0.45, 0.7), dice.uniform(0.4, 0.48)
    legs(parts, dice, finishes.wood(dice), (width - 0.05, depth - 0.05, 0.14), 0.045)
    parts.box(shaded(cover, 0.72), (width, depth, 0.18), (0, 0, 0.12), soft=0.02)
    parts.box(cover, (width + 0.01, depth + 0.01, 0.11), (0, 0, 0.29), soft=0.05)
    for x in centers(width - 0.1, 3):
        for y in centers(depth - 0.06, 2):
            parts.ball(shaded(cover, 0.3), (0.014, 0.014, 0.004), (x, y, 0.4))


@category(AgainstWall(0.4), spread=0.12)
def bench(parts: Parts, dice: Dice) -> None:
    wood, width = finishes.wood(dice), dice.uniform(0.85, 1.3)
    legs(parts, dice, shaded(wood, 0.7), (width - 0.1, 0.32, 0.41), 0.05)
    parts.box(shaded(wood, 0.7), (width - 0.14, 0.28, 0.05), (0, 0, 0.36))
    for y in centers(0.37, 3):
        parts.box(wood, (width, 0.112, 0.03), (0, y, 0.41))
    for z in (0.56, 0.69):
        parts.box(wood, (width, 0.022, 0.09), (0, 0.165, z))
    for side in SIDES:
        parts.box(shaded(wood, 0.7), (0.05, 0.03, 0.4), (side * (width / 2 - 0.075), 0.19, 0.38))


@category(AgainstWall(0.5), spread=0.07)
def bed(parts: Parts, dice: Dice) -> None:
    wood, duvet = dice.choice((finishes.joinery, finishes.upholstery))(dice), finishes.cloth(dice)
    width, top = dice.choice((1.0, 1.4, 1.6, 1.8)), dice.uniform(0.46, 0.6)
    legs(parts, dice, shaded(wood, 0.6), (width, 2.0, 0.16), 0.07)
    parts.box(wood, (width + 0.06, 2.04, top - 0.34), (0, 0, 0.14))
    parts.box(wood, (width + 0.1, 0.06, top + dice.uniform(0.35, 0.7)), (0, 1.03, 0), soft=0.024)
    if dice.chance(0.5):
        parts.box(wood, (width + 0.1, 0.05, top + 0.08), (0, -1.04, 0), soft=0.02)
    parts.box(WHITE, (width, 2.0, 0.22), (0, 0, top - 0.22), soft=0.05)
    parts.box(duvet, (width + 0.08, 1.4, 0.27), (0, -0.32, top - 0.24), soft=0.06)
    parts.box(finishes.paint(dice), (width + 0.1, 0.24, 0.27), (0, 0.27, top - 0.225), soft=0.06)
    parts.ledge(Use.BED, (width - 0.1, 1.05), (0, -0.4, top + 0.03))
    for x in centers(width, 1 if width < 1.2 else 2):
        parts.ledge(Use.BEDHEAD, (0.68, 0.56), (x, 0.69, top))


@category(On(Use.BEDHEAD, 6), spread=0.12)
def pillow(parts: Parts, dice: Dice) -> None:
    cover = dice.choice((finishes.paint, finishes.cloth))(dice)
    pad(parts, cover, (dice.uniform(0.5, 0.58), 0.39, dice.uniform(0.13, 0.19)), (0, 0, 0))


@category(On(Use.SEAT, 14, at_back=True), spread=0.15)
def cushion(parts: Parts, dice: Dice) -> None:
    pad(parts, finishes.cloth(dice), (0.38, dice.uniform(0.3, 0.38), 0.14), (0, 0, 0), (70, 0, 0))
