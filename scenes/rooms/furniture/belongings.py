"""Things that people leave about: reading, stationery, toys and sports gear."""

from scenes.rooms import finishes, prints
from scenes.rooms.category import InOpen, NearWall, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, STEEL, WHITE, shaded, tinted
from scenes.rooms.furniture.joinery import around, centers
from scenes.rooms.model import FACE_UP, FORWARD, RIGHTWARD, SIDES, UPRIGHT, Parts, Use

_TO_HAND = Use.TABLE | Use.SIDE | Use.DESK | Use.BED


@category(On(_TO_HAND | Use.SHELF))
def book(parts: Parts, dice: Dice) -> None:
    cover, thickness = finishes.plastic(dice), dice.uniform(0.03, 0.06)
    parts.box(tinted("#f1ead6"), (0.152, 0.218, thickness - 0.004), (0, 0, 0.002))
    parts.box(cover, (0.006, 0.23, thickness), (-0.079, 0, 0))
    for z in (0, thickness - 0.004):
        parts.box(cover, (0.16, 0.23, 0.004), (0.002, 0, z))
    title = dice.choice(("POEMS", "HISTORY", "ATLAS", "A NOVEL", "STORIES"))
    parts.panel(prints.label(dice, title), (0.125, 0.19), (0.003, 0, thickness + 0.001), FACE_UP)


@category(On(Use.TABLE | Use.DINING | Use.DESK | Use.SEAT | Use.BED))
def newspaper(parts: Parts, dice: Dice) -> None:
    parts.box(tinted("#bdbab0"), (0.26, 0.33, 0.006), turn=(0, 0, dice.within(5)))
    parts.box(tinted("#dad7cd"), (0.26, 0.33, 0.006), (0, 0, 0.006))
    parts.panel(prints.newsprint(dice), (0.26, 0.33), (0, 0, 0.013), FACE_UP)


@category(On(Use.DESK | Use.TABLE))
def pencil(parts: Parts, dice: Dice) -> None:
    for material, outline in [
        (tinted("#e88b95"), [(0, 0), (0.0065, 0), (0.0065, 0.012)]),
        (STEEL, [(0.0065, 0.012), (0.0065, 0.022)]),
        (tinted(dice.choice(("#f2bd1d", "#f2bd1d", "#c8372d"))), [(0.0065, 0.022), (0.0065, 0.16)]),
        (tinted("#e6c99a"), [(0.0065, 0.16), (0.002, 0.178)]),
        (BLACK, [(0.002, 0.178), (0, 0.188)]),
    ]:
        parts.lathe(material, outline, turn=RIGHTWARD)


@category(On(Use.DESK | Use.SHELF))
def pen_holder(parts: Parts, dice: Dice) -> None:
    parts.vessel(finishes.casing(dice), [(0.04, 0), (0.04, 0.1)])
    for x, y in around(5, 0.033):
        top = dice.uniform(0.14, 0.17)
        path = [(0, 0, 0.008), (x, y, top), (1.1 * x, 1.1 * y, 1.1 * top)]
        parts.tube(finishes.plastic(dice), (0.0045, 0.0045, 0.001), path)


@category(On(Use.DESK | Use.WORKTOP | Use.BASIN))
def scissors(parts: Parts, dice: Dice) -> None:
    grips, opening = finishes.plastic(dice), dice.uniform(9, 18)
    for side in SIDES:
        half = Parts()
        half.ball(STEEL, (0.068, 0.008, 0.002), (0.04, 0, 0.005))
        half.tube(grips, 0.005, [(-0.015, 0, 0.005), (-0.04, -side * 0.005, 0.005)])
        half.ring(grips, 0.018, 0.01, (-0.057, -side * 0.011, 0.005))
        parts.attach(half, (0, 0, 0), (0, 0, side * opening))


@category(On(_TO_HAND))
def eyeglasses(parts: Parts, dice: Dice) -> None:
    rim = dice.choice((BLACK, finishes.BARK, finishes.RED))
    parts.tube(rim, 0.003, [(-0.011, 0, 0.034), (0.011, 0, 0.034)])
    for side in SIDES:
        parts.ring(rim, 0.025, 0.006, (side * 0.035, 0, 0.028), FORWARD)
        parts.ball(finishes.GLASS, (0.024, 0.001, 0.024), (side * 0.035, 0, 0.028))
        x = side * 0.063
        parts.tube(rim, 0.003, [(x, 0, 0.036), (x, 0.1, 0.022), (x, 0.13, 0.003)])


@category(On(Use.BED | Use.SEAT | Use.SHELF, 40), spread=0.3)
def teddy_bear(parts: Parts, dice: Dice) -> None:
    fur, pale = tinted(dice.choice(("#a9713d", "#7b5030", "#d2aa72"))), tinted("#ecd9b8")
    parts.ball(fur, (0.075, 0.065, 0.09), (0, 0, 0.09))
    parts.ball(pale, (0.048, 0.03, 0.058), (0, -0.042, 0.085))
    parts.ball(fur, 0.064, (0, -0.005, 0.22))
    parts.ball(pale, (0.028, 0.024, 0.022), (0, -0.06, 0.205))
    parts.ball(BLACK, 0.009, (0, -0.082, 0.213))
    for side in SIDES:
        parts.ball(fur, (0.025, 0.013, 0.025), (side * 0.05, 0, 0.275))
        parts.ball(BLACK, 0.007, (side * 0.024, -0.06, 0.238))
        parts.ball(fur, (0.026, 0.026, 0.056), (side * 0.083, -0.02, 0.118), (-20, -side * 35, 0))
        parts.ball(fur, (0.032, 0.06, 0.032), (side * 0.055, -0.065, 0.032), (0, 0, side * 22))
        parts.ball(pale, (0.02, 0.008, 0.022), (side * 0.076, -0.117, 0.034), (0, 0, side * 22))


@category(InOpen(), spread=0.1)
def basketball(parts: Parts, dice: Dice) -> None:
    ball = Parts()
    ball.ball(tinted("#d9691f"), 0.12, (0, 0, 0))
    for turn in (UPRIGHT, FORWARD, (90, 0, 55), (90, 0, -55)):
        ball.ring(BLACK, 0.119, 0.006, (0, 0, 0), turn)
    parts.attach(ball, (0, 0, 0), (dice.within(90), dice.within(90), 0))


@category(InOpen())
def dumbbell(parts: Parts, dice: Dice) -> None:
    weights = dice.choice((BLACK, finishes.plastic(dice)))
    parts.cylinder(STEEL, 0.014, 0.32, (-0.16, 0, 0), RIGHTWARD)
    for side in SIDES:
        for radius, x in [(0.065, 0.085), (0.052, 0.12)]:
            parts.cylinder(weights, radius, 0.03, (side * x - 0.015, 0, 0), RIGHTWARD)


@category(NearWall(60))
def backpack(parts: Parts, dice: Dice) -> None:
    canvas = finishes.plastic(dice)
    parts.box(canvas, (0.3, 0.18, 0.42), soft=0.08)
    parts.box(shaded(canvas, 0.6), (0.22, 0.08, 0.18), (0, -0.09, 0.04), soft=0.03)
    parts.box(WHITE, (0.17, 0.006, 0.006), (0, -0.13, 0.18))
    parts.bend(BLACK, 0.007, (-0.04, 0.02, 0.41), (-0.04, 0.02, 0.48), (0.04, 0.02, 0.48), (0.04, 0.02, 0.41))
    for side in SIDES:
        x = side * 0.07
        parts.bend(
            BLACK, 0.014, (x, 0.07, 0.37), (x, 0.17, 0.35), (1.7 * x, 0.17, 0.12), (1.5 * x, 0.06, 0.06)
        )
        parts.box(shaded(canvas, 0.6), (0.04, 0.1, 0.13), (side * 0.15, 0, 0.05), soft=0.018)


@category(NearWall(25), spread=0.12)
def guitar(parts: Parts, dice: Dice) -> None:
    top, dark, body = tinted(dice.choice(("#dba95f", "#b5602a", "#e2bf84"))), finishes.BARK, Parts()
    for radius, z, depth in [(0.185, 0.185, 0.09), (0.14, 0.38, 0.088)]:
        body.cylinder(shaded(top, 0.35), radius, depth, (0, 0.045, z), FORWARD)
        body.panel(top, (2 * radius - 0.01, 2 * radius - 0.01), (0, -0.047, z), oval=True)
    body.panel(BLACK, (0.1, 0.1), (0, -0.049, 0.34), oval=True)
    body.box(dark, (0.13, 0.012, 0.025), (0, -0.049, 0.15))
    body.box(dark, (0.052, 0.03, 0.5), (0, -0.038, 0.39))
    body.box(top, (0.075, 0.022, 0.14), (0, -0.036, 0.88), soft=0.008)
    for x in centers(0.044, 4):
        body.box(WHITE, (0.002, 0.002, 0.76), (x, -0.056, 0.16))
    for z in centers(0.11, 3):
        body.box(STEEL, (0.11, 0.008, 0.012), (0, -0.034, 0.945 + z))
    parts.attach(body, (0, 0, 0.06), (-10, 0, 0))
    for side in SIDES:
        parts.tube(
            BLACK, 0.009, [(side * 0.15, -0.1, 0), (side * 0.07, 0, 0.07), (0, 0.11, 0.35), (0, 0.2, 0)]
        )
