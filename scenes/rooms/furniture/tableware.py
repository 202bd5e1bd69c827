"""Dishes, cookware and cutlery."""

from dataclasses import replace

from scenes.geometry.shapes import Material
from scenes.rooms import finishes, prints, shapes
from scenes.rooms.category import SIDEWAYS, UPWARDS, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, CHARCOAL, PORCELAIN, STEEL, shaded, tinted
from scenes.rooms.furniture.joinery import centers, ear
from scenes.rooms.model import FACE_UP, SIDES, Parts, Use

_MEALS = Use.DINING | Use.WORKTOP


@category(On(_MEALS | Use.DESK | Use.TABLE | Use.SIDE | Use.SHELF))
def mug(parts: Parts, dice: Dice) -> None:
    glaze, height = finishes.ceramic(dice), dice.uniform(0.085, 0.115)
    parts.vessel(glaze, [(0.04, 0), (0.044, 0.01), (0.044, height)])
    parts.cylinder(tinted("#40240f"), 0.04, 0.004, (0, 0, 0.75 * height))
    ear(parts, glaze, 0.012, 0.042, 0.04, 0.2 * height, 0.85 * height)


@category(On(_MEALS | Use.SHELF), stretch=UPWARDS)
def plate(parts: Parts, dice: Dice) -> None:
    parts.lathe(shaded(PORCELAIN, 0.8), [(0, 0), (0.08, 0), (0.12, 0.013), (0.12, 0.016)])
    face = shapes.lathe([(0.12, 0.016), (0.084, 0.011), (0.072, 0.005), (0, 0.005)], 24)
    parts.add(prints.china(dice), replace(face, uvs=face.positions[:, :2] / 0.24 + 0.5), (0, 0, 0))


@category(On(_MEALS | Use.TABLE | Use.SHELF), spread=0.3)
def bowl(parts: Parts, dice: Dice) -> None:
    outside = [(0.04, 0), (0.042, 0.008), (0.07, 0.025), (0.088, 0.05), (0.094, 0.07)]
    parts.vessel(finishes.ceramic(dice), outside, stretch=(1, 1, dice.uniform(0.75, 1.1)))


@category(On(_MEALS | Use.TABLE | Use.SHELF))
def wine_glass(parts: Parts, dice: Dice) -> None:
    wine = tinted(dice.choice(("#5c0f22", "#5c0f22", "#7d1a2c", "#e3cf7a")), roughness=0.2)
    glass, belly = tinted("#dfe6e8", roughness=0.2), dice.uniform(0.033, 0.041)
    parts.lathe(shaded(glass, 0.8), [(0, 0), (0.031, 0), (0.006, 0.006), (0.003, 0.02), (0.003, 0.1)])
    parts.lathe(wine, [(0.003, 0.1), (0.65 * belly, 0.11), (0.93 * belly, 0.128), (belly, 0.15), (0, 0.15)])
    # Only the far wall is drawn, as if the near one were clear.
    parts.lathe(shaded(glass, 0.75), [(0.8 * belly, 0.205), (0.96 * belly, 0.175), (belly, 0.15)])
    parts.ring(glass, 0.8 * belly, 0.003, (0, 0, 0.205))


@category(On(_MEALS | Use.TABLE | Use.SHELF, 60), stretch=UPWARDS)
def teapot(parts: Parts, dice: Dice) -> None:
    glaze = finishes.ceramic(dice)
    parts.lathe(glaze, [(0, 0), (0.048, 0), (0.074, 0.028), (0.08, 0.06), (0.068, 0.095), (0.04, 0.115)])
    parts.lathe(shaded(glaze, 0.65), [(0.043, 0.113), (0.028, 0.127), (0, 0.132)])
    parts.ball(glaze, 0.012, (0, 0, 0.139))
    spout = [(-0.06, 0, 0.04), (-0.1, 0, 0.058), (-0.115, 0, 0.1), (-0.135, 0, 0.118)]
    parts.tube(glaze, (0.02, 0.015, 0.01, 0.008), spout)
    ear(parts, glaze, 0.014, 0.064, 0.07, 0.03, 0.097)


@category(On(Use.HOB | Use.WORKTOP | Use.SHELF))
def cooking_pot(parts: Parts, dice: Dice) -> None:
    body, height = dice.choice((STEEL, STEEL, finishes.plastic(dice))), dice.uniform(0.09, 0.13)
    parts.vessel(body, [(0.1, 0), (0.108, 0.012), (0.108, height)])
    for side in SIDES:
        grip = [
            (side * x, y, height - 0.02) for x, y in [(0.1, -0.04), (0.15, -0.04), (0.15, 0.04), (0.1, 0.04)]
        ]
        parts.bend(BLACK, 0.007, *grip)
    if dice.chance(0.8):
        parts.lathe(shaded(body, 0.8), [(0.112, 0), (0.07, 0.02), (0, 0.027)], (0, 0, height))
        parts.ring(STEEL, 0.111, 0.008, (0, 0, height))
        parts.ball(BLACK, (0.02, 0.02, 0.012), (0, 0, height + 0.036))


@category(On(Use.HOB | Use.WORKTOP | Use.SHELF), stretch=UPWARDS)
def frying_pan(parts: Parts, dice: Dice) -> None:
    parts.vessel(dice.choice((STEEL, finishes.RED, CHARCOAL)), [(0.095, 0), (0.12, 0.04)], lining=BLACK)
    parts.tube(
        dice.choice((BLACK, finishes.wood(dice))), (0.008, 0.012), [(0.115, 0, 0.032), (0.29, 0, 0.045)]
    )


@category(On(Use.WORKTOP))
def cutting_board(parts: Parts, dice: Dice) -> None:
    wood, length = finishes.wood(dice), dice.uniform(0.26, 0.36)
    parts.box(wood, (length, 0.21, 0.018), soft=0.008)
    parts.box(wood, (0.11, 0.05, 0.018), (length / 2 + 0.04, 0, 0), soft=0.008)
    parts.panel(shaded(wood, 0.8), (length - 0.04, 0.17), (0, 0, 0.0185), FACE_UP)
    parts.panel(BLACK, (0.018, 0.018), (length / 2 + 0.07, 0, 0.0185), FACE_UP, oval=True)


def _cutlery_handle(parts: Parts, material: Material) -> None:
    parts.box(material, (0.095, 0.017, 0.012), (-0.055, 0, 0), soft=0.005)
    parts.box(STEEL, (0.06, 0.008, 0.004), (0.015, 0, 0.005))


@category(On(_MEALS), stretch=SIDEWAYS)
def fork(parts: Parts, dice: Dice) -> None:
    _cutlery_handle(parts, dice.choice((STEEL, BLACK, finishes.plastic(dice))))
    parts.box(STEEL, (0.02, 0.031, 0.004), (0.05, 0, 0.005))
    for y in centers(0.036, 4):
        parts.box(STEEL, (0.05, 0.004, 0.003), (0.083, y, 0.009), (0, -9, 0))


@category(On(_MEALS), stretch=SIDEWAYS)
def spoon(parts: Parts, dice: Dice) -> None:
    _cutlery_handle(parts, dice.choice((STEEL, BLACK, finishes.plastic(dice))))
    parts.vessel(
        STEEL, [(0.008, 0), (0.018, 0.006), (0.023, 0.013)], (0.07, 0, 0), wall=0.002, stretch=(1.5, 1, 1)
    )


@category(On(_MEALS), stretch=SIDEWAYS)
def knife(parts: Parts, dice: Dice) -> None:
    parts.box(dice.choice((BLACK, finishes.wood(dice))), (0.11, 0.024, 0.016), (-0.055, 0.006, 0), soft=0.006)
    blade = [(0, 0), (0.021, 0), (0.02, 0.09), (0.012, 0.15), (0, 0.18)]
    parts.lathe(STEEL, blade, (0, 0, 0.006), (0, 90, 0), stretch=(0.1, 1, 1))
