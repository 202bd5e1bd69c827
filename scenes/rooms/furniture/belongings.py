"""Things that people leave about: reading, stationery, toys and sports gear."""

from dataclasses import replace

import numpy as np

from scenes.rooms import finishes, prints, shapes, textures
from scenes.rooms.category import EVERY_WAY, SIDEWAYS, InOpen, NearWall, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, STEEL, WHITE, shaded, tinted
from scenes.rooms.furniture.joinery import around, centers
from scenes.rooms.model import FACE_UP, FORWARD, RIGHTWARD, SIDES, UPRIGHT, Parts, Use

_TO_HAND = Use.TABLE | Use.SIDE | Use.DESK | Use.BED
_PAGES = tinted("#f1ead6")


def _shut_book(parts: Parts, dice: Dice, color: str, width: float) -> None:
    cover, thickness = tinted(color), dice.uniform(0.025, 0.05)
    parts.box(_PAGES, (width - 0.008, 0.218, thickness - 0.004), (0, 0, 0.002))
    parts.ball(cover, (0.008, 0.115, thickness / 2), (-width / 2, 0, thickness / 2))
    parts.box(cover, (0.006, 0.23, thickness), (-width / 2, 0, 0))
    for z in (0, thickness - 0.003):
        parts.box(cover, (width, 0.23, 0.003), (0.002, 0, z))
    parts.panel(
        prints.book_cover(dice, color), (width - 0.008, 0.226), (0.004, 0, thickness + 0.001), FACE_UP
    )
    parts.box(finishes.RED, (0.008, 0.03, 0.001), (-0.02, -0.122, thickness / 2))


def _open_book(parts: Parts, dice: Dice, color: str, width: float) -> None:
    parts.box(tinted(color), (2 * width + 0.012, 0.212, 0.004))
    across, along = np.meshgrid(np.array([0, 0.08, 0.25, 0.55, 1]), (0, 1))
    rise = np.broadcast_to((0.008, 0.021, 0.028, 0.024, 0.015), across.shape)
    for side in SIDES:
        parts.box(_PAGES, (0.93 * width, 0.198, 0.01), (side * 0.535 * width, 0, 0.004))
        leaf = shapes.sheet(np.dstack([side * across * width, (along - 0.5) * 0.2, rise]))
        uvs = np.abs(leaf.positions[:, :2] / (width, 0.2) - (0, 0.5)).astype(np.float32)
        parts.add(prints.page(dice), replace(leaf, uvs=uvs), (0, 0, 0))


@category(On(_TO_HAND | Use.SHELF, on_floor=0.15))
def book(parts: Parts, dice: Dice) -> None:
    style = _open_book if dice.chance(0.35) else _shut_book
    style(parts, dice, dice.choice(finishes.DEEP_COLORS), dice.uniform(0.135, 0.17))


@category(On(Use.TABLE | Use.DINING | Use.DESK | Use.SEAT | Use.BED | Use.SHELF, on_floor=0.15))
def newspaper(parts: Parts, dice: Dice) -> None:
    parts.box(tinted("#bdbab0"), (0.26, 0.33, 0.006), turn=(0, 0, dice.within(5)))
    parts.box(tinted("#dad7cd"), (0.26, 0.33, 0.006), (0, 0, 0.006))
    parts.panel(prints.newsprint(dice), (0.26, 0.33), (0, 0, 0.013), FACE_UP)


@category(On(Use.SHELF | Use.DESK, 20, at_back=True), spread=0.08, stretch=SIDEWAYS)
def ring_binder(parts: Parts, dice: Dice) -> None:
    cover = dice.choice((finishes.plastic(dice), BLACK))
    parts.box(_PAGES, (0.055, 0.2, 0.265), (0, 0.005, 0.008))
    parts.box(cover, (0.07, 0.004, 0.28), (0, -0.11, 0))
    for side in SIDES:
        parts.box(cover, (0.003, 0.22, 0.28), (side * 0.0335, 0, 0))
    parts.panel(prints.page(dice), (0.046, 0.14), (0, -0.113, 0.185))
    parts.ring(STEEL, 0.012, 0.005, (0, -0.112, 0.06), FORWARD)


@category(On(Use.DESK | Use.TABLE), stretch=SIDEWAYS)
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


@category(On(_TO_HAND), stretch=SIDEWAYS)
def eyeglasses(parts: Parts, dice: Dice) -> None:
    rim = dice.choice((BLACK, finishes.BARK, finishes.RED))
    parts.tube(rim, 0.003, [(-0.011, 0, 0.034), (0.011, 0, 0.034)])
    for side in SIDES:
        parts.ring(rim, 0.025, 0.006, (side * 0.035, 0, 0.028), FORWARD)
        parts.ball(finishes.GLASS, (0.024, 0.001, 0.024), (side * 0.035, 0, 0.028))
        x = side * 0.063
        parts.tube(rim, 0.003, [(x, 0, 0.036), (x, 0.1, 0.022), (x, 0.13, 0.003)])


@category(On(Use.BED | Use.SEAT | Use.SHELF, 40, on_floor=0.35), spread=0.3, stretch=EVERY_WAY)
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
    ball.ball(tinted(dice.choice(("#d9691f", "#c4561b", "#a8532a"))), 0.12, (0, 0, 0))
    for turn in (UPRIGHT, FORWARD, (90, 0, 55), (90, 0, -55)):
        ball.ring(BLACK, 0.119, 0.006, (0, 0, 0), turn)
    parts.attach(ball, (0, 0, 0), (dice.within(90), dice.within(90), 0))


@category(InOpen())
def dumbbell(parts: Parts, dice: Dice) -> None:
    weights, radius = (
        dice.choice((BLACK, finishes.CHARCOAL, finishes.plastic(dice))),
        dice.uniform(0.05, 0.07),
    )
    parts.cylinder(STEEL, 0.014, 0.36, (-0.18, 0, 0), RIGHTWARD)
    hexagonal = dice.chance(0.5)
    for side in SIDES:
        turn = (0, side * 90, 0)
        if hexagonal:
            head = [
                (0, 0),
                (0.7 * radius, 0),
                (radius, 0.02),
                (radius, 0.09),
                (0.7 * radius, 0.11),
                (0, 0.11),
            ]
            parts.add(weights, shapes.lathe(head, 6), (side * 0.072, 0, 0), turn)
            continue
        for disc in range(3):
            parts.cylinder(
                weights, radius * (1.25 - 0.2 * disc), 0.02, (side * (0.07 + 0.026 * disc), 0, 0), turn
            )
        parts.cylinder(STEEL, 0.022, 0.014, (side * 0.144, 0, 0), turn)


@category(NearWall(35))
def backpack(parts: Parts, dice: Dice) -> None:
    canvas = tinted(dice.choice((*finishes.DEEP_COLORS, "#2c62b3", "#b98a45")), textures.weave(), roughness=1)
    trim, height = dice.choice((BLACK, tinted("#8a5a33"))), dice.uniform(0.4, 0.48)
    outline = [(0, 0), (0.15, 0), (0.165, 0.06), (0.16, 0.6 * height), (0.135, 0.85 * height)]
    outline += [(0.08, 0.97 * height), (0, height)]
    parts.lathe(canvas, outline, stretch=(1, 0.55, 1), squareness=0.45)
    parts.lathe(trim, [(0.152, 0), (0.168, 0.06)], stretch=(1, 0.56, 1), squareness=0.45)
    parts.box(shaded(canvas, 1.5), (0.24, 0.07, 0.17), (0, -0.095, 0.05), soft=0.025)
    parts.box(STEEL, (0.2, 0.006, 0.007), (0, -0.13, 0.185))
    parts.box(trim, (0.012, 0.006, 0.045), (0.07, -0.133, 0.145))
    parts.panel(tinted("#b98a55"), (0.04, 0.04), (0, -0.089, 0.66 * height), (-5, 45, 0))
    zip_line = [(0.15, -0.06, 0.3 * height), (0.145, -0.06, 0.92 * height)]
    parts.bend(STEEL, 0.004, *zip_line, *[(-x, y, z) for x, y, z in reversed(zip_line)])
    loop = [(-0.03, 0.02, height - 0.01), (-0.03, 0.02, height + 0.05)]
    parts.bend(trim, 0.006, *loop, *[(-x, y, z) for x, y, z in reversed(loop)])
    for side in SIDES:
        strap = shapes.curve(
            (0.05, 0.04, 0.92 * height), (0.09, 0.15, 0.85 * height), (0.2, 0.13, 0.2), (0.14, 0.06, 0.03)
        )
        edges = [(strap + np.array([offset, 0, 0])) * (side, 1, 1) for offset in (-0.025, 0.025)]
        parts.add(trim, shapes.sheet(np.stack(edges)), (0, 0, 0))
        parts.box(trim, (0.035, 0.09, 0.12), (side * 0.163, 0, 0.05), soft=0.015)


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
