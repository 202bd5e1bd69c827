"""Lamps, plants, rugs and ornaments."""

import itertools
import math

from scenes.geometry.shapes import Material
from scenes.rooms import finishes, prints, shapes, textures
from scenes.rooms.category import SIDEWAYS, UPWARDS, InOpen, NearWall, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BARK, BRASS, LEAF, WHITE, glowing, shaded, tinted
from scenes.rooms.furniture.joinery import around, centers, frame, leaf
from scenes.rooms.model import FACE_UP, SIDES, Parts, Use

_ON_SHOW = Use.SIDE | Use.SHELF | Use.TABLE | Use.MEDIA


def _lampshade(parts: Parts, dice: Dice, radius: float, z: float) -> None:
    cloth = glowing(tinted(dice.choice(("#f3dfae", "#f0cf8e", "#e9b98f", "#f4ecd2"))))
    top, height = radius * dice.uniform(0.55, 0.9), radius * dice.uniform(1.1, 1.4)
    parts.lathe(cloth, [(radius, z), (top, z + height), (top - 0.004, z + height), (radius - 0.004, z)])
    parts.ring(shaded(cloth, 0.3), radius, 0.007, (0, 0, z))
    parts.ring(shaded(cloth, 0.3), top, 0.007, (0, 0, z + height))
    parts.ball(glowing(WHITE), 0.03, (0, 0, z + 0.05))


@category(NearWall(), spread=0.12)
def floor_lamp(parts: Parts, dice: Dice) -> None:
    stand, height = finishes.metal(dice), dice.uniform(1.15, 1.5)
    if dice.chance(0.35):
        for x, y in around(3, 0.22):
            parts.tube(stand, 0.012, [(x, y, 0), (0, 0, height + 0.03)])
    else:
        parts.lathe(stand, [(0, 0), (0.14, 0), (0.14, 0.02), (0.013, 0.035), (0.013, height + 0.03)])
    _lampshade(parts, dice, dice.uniform(0.17, 0.23), height)


@category(On(Use.SIDE))
def table_lamp(parts: Parts, dice: Dice) -> None:
    belly = dice.uniform(0.035, 0.075)
    outline = [
        (0, 0),
        (0.055, 0),
        (0.04, 0.02),
        (belly, 0.08),
        (0.8 * belly, 0.14),
        (0.012, 0.19),
        (0.01, 0.28),
    ]
    parts.lathe(finishes.ceramic(dice), outline)
    _lampshade(parts, dice, 0.125, 0.25)


@category(On(Use.DESK, 80, at_back=True), stretch=UPWARDS)
def desk_lamp(parts: Parts, dice: Dice) -> None:
    body = dice.choice((finishes.plastic, finishes.metal))(dice)
    elbow, head = (0.07, 0, dice.uniform(0.2, 0.27)), (-0.08, 0, 0.42)
    parts.cylinder(body, 0.075, 0.02)
    parts.tube(body, 0.008, [(0, 0, 0.015), elbow, head])
    parts.ball(finishes.BLACK, 0.016, elbow)
    shade = Parts()
    shade.lathe(body, [(0.07, -0.11), (0.05, -0.06), (0.026, -0.035), (0.024, 0.015), (0, 0.02)])
    shade.lathe(glowing(WHITE), [(0, -0.125), (0.03, -0.11), (0.07, -0.11)])
    parts.attach(shade, head, (0, 35, 0))


def _flowerpot(parts: Parts, dice: Dice, radius: float) -> float:
    """Returns the height of the soil."""
    height = radius * dice.uniform(1.5, 2.1)
    clay = dice.choice((tinted("#b8623a"), finishes.ceramic(dice)))
    parts.vessel(clay, [(0.72 * radius, 0), (radius, height)], wall=0.008)
    parts.lathe(BARK, [(0.94 * radius, 0.9 * height), (0, 0.9 * height)])
    return 0.9 * height


def _greens(dice: Dice) -> tuple[Material, Material]:
    green = tinted(dice.choice(("#3d8338", "#57993d", "#2f7550")), roughness=0.6)
    return green, shaded(green, 0.6)


@category(NearWall(), spread=0.25)
def house_plant(parts: Parts, dice: Dice) -> None:
    soil, greens = _flowerpot(parts, dice, 0.15), _greens(dice)
    trunk, width = dice.uniform(0.15, 0.75), dice.uniform(0.06, 0.16)
    parts.tube(BARK, (0.016, 0.008), [(0, 0, soil), (0, 0, soil + trunk)])
    for index in range(24):
        at = (0, 0, soil + trunk * (1 - index / 34))
        leaf(parts, greens[index % 2], dice.uniform(0.24, 0.36), width, at, (5 + 2.3 * index, 0, 137 * index))


@category(On(_ON_SHOW | Use.DESK | Use.BASIN), spread=0.3)
def cactus(parts: Parts, dice: Dice) -> None:
    soil, green = _flowerpot(parts, dice, 0.055), tinted("#4f9450", textures.stripes(64, 0.3))
    parts.lathe(green, [(0.021, 0), (0.025, 0.12), (0.018, 0.148), (0, 0.158)], (0, 0, soil))
    for side in SIDES:
        z = soil + dice.uniform(0.035, 0.075)
        parts.bend(green, 0.013, (0, 0, z), (side * 0.058, 0, z), (side * 0.055, 0, z + 0.055))
        parts.ball(green, 0.013, (side * 0.055, 0, z + 0.055))
    for index in range(30):
        x, y, z = math.cos(2.4 * index), math.sin(2.4 * index), soil + 0.02 + 0.004 * index
        spine = shapes.tube(
            [(0.02 * x, 0.02 * y, z), (0.037 * x, 0.037 * y, z + 0.006)], (0.0018, 0.0006), sides=5
        )
        parts.add(tinted("#f1e9c4"), spine, (0, 0, 0))


@category(On(_ON_SHOW | Use.DINING, on_floor=0.15), spread=0.3)
def vase(parts: Parts, dice: Dice) -> None:
    belly, neck = dice.uniform(0.055, 0.085), dice.uniform(0.02, 0.035)
    outside = [
        (0.04, 0),
        (0.9 * belly, 0.05),
        (belly, 0.1),
        (0.8 * belly, 0.15),
        (neck, 0.2),
        (1.5 * neck, 0.25),
    ]
    parts.vessel(finishes.ceramic(dice), outside)
    for radius, z in outside[1:4] if dice.chance(0.6) else ():
        parts.ring(dice.choice((BRASS, tinted("#2f4f96"))), radius - 0.001, 0.008, (0, 0, z))
    if dice.chance(0.25):
        petals = finishes.plastic(dice)
        for x, y in around(4, 0.05):
            z = dice.uniform(0.33, 0.42)
            parts.tube(LEAF, 0.003, [(0, 0, 0.15), (x, y, z)])
            parts.lathe(
                petals, [(0, 0), (0.018, 0.008), (0.023, 0.028), (0.016, 0.05), (0, 0.035)], (x, y, z)
            )


@category(On(_ON_SHOW | Use.DINING | Use.BASIN), spread=0.3)
def candle(parts: Parts, dice: Dice) -> None:
    wax = dice.choice((tinted("#f5ecd4"), finishes.RED))
    radius, foot, top = dice.choice(((0.011, 0.07, 0.22), (0.03, 0.012, 0.11)))
    parts.lathe(
        finishes.metal(dice), [(0, 0), (0.042, 0), (0.007, foot / 4), (radius + 0.008, foot), (0, foot)]
    )
    parts.cylinder(wax, radius, top - foot, (0, 0, foot))
    parts.lathe(glowing(tinted("#ffb02e")), [(0, 0), (0.007, 0.011), (0.005, 0.021), (0, 0.036)], (0, 0, top))


@category(On(_ON_SHOW | Use.DESK, 30), spread=0.3)
def photo_frame(parts: Parts, dice: Dice) -> None:
    border, face = dice.choice((finishes.wood, finishes.metal))(dice), Parts()
    width, height = dice.choice(((0.14, 0.18), (0.19, 0.15)))
    frame(face, border, (width, 0.014, height), 0.016)
    face.box(finishes.CHARCOAL, (width - 0.01, 0.004, height - 0.01), (0, 0.004, 0.005))
    face.panel(prints.portrait(dice), (width - 0.03, height - 0.03), (0, 0, height / 2))
    parts.attach(face, (0, 0, 0.001), (-10, 0, 0))
    parts.box(finishes.CHARCOAL, (0.04, 0.003, 0.1), (0, 0.05, 0), (16, 0, 0))


@category(On(Use.SHELF | Use.SIDE, 30), spread=0.3, stretch=UPWARDS)
def trophy(parts: Parts, dice: Dice) -> None:
    gold = dice.choice((BRASS, tinted("#e6bd35", roughness=0.35)))
    parts.box(dice.choice((finishes.BLACK, BARK)), (0.095, 0.095, 0.06))
    parts.panel(gold, (0.07, 0.03), (0, -0.049, 0.03))
    cup = [
        (0.036, 0.06),
        (0.01, 0.08),
        (0.016, 0.092),
        (0.009, 0.104),
        (0.04, 0.13),
        (0.052, 0.17),
        (0.056, 0.205),
    ]
    parts.lathe(gold, cup)
    parts.lathe(shaded(gold, 0.75), [(0.06, 0.205), (0.035, 0.225), (0.008, 0.236), (0, 0.25)])
    parts.ball(gold, 0.012, (0, 0, 0.255))
    for side in SIDES:
        handle = [(0.05, 0.19), (0.085, 0.23), (0.11, 0.185), (0.06, 0.14), (0.03, 0.125)]
        parts.bend(gold, 0.005, *[(side * x, 0, z) for x, z in handle])


def _floor_covering(parts: Parts, edge: Material, pattern: Material, width: float, depth: float) -> None:
    parts.box(edge, (width, depth, 0.012))
    parts.panel(pattern, (width - 0.03, depth - 0.03), (0, 0, 0.015), FACE_UP)


@category(InOpen(0.5, squared=True))
def rug(parts: Parts, dice: Dice) -> None:
    width, wool = dice.uniform(1.1, 1.8), tinted("#e5d9bf")
    depth = width * dice.uniform(0.55, 0.75)
    _floor_covering(parts, wool, prints.medallion(dice), width, depth)
    tassel = shapes.panel(0.07, depth / 60)
    for side, y in itertools.product(SIDES, centers(depth, 30)):
        parts.add(wool, tassel, (side * (width / 2 + 0.03), y, 0.004), FACE_UP)


@category(InOpen(0.4), stretch=SIDEWAYS)
def bath_mat(parts: Parts, dice: Dice) -> None:
    color = dice.choice(finishes.BRIGHT_COLORS)
    _floor_covering(parts, shaded(tinted(color), 0.5), tinted(color, textures.stripes(8, 0.2)), 0.75, 0.48)
