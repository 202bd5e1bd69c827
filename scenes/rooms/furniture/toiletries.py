"""Small things for washing and cleaning."""

from scenes.rooms import finishes, prints, textures
from scenes.rooms.category import EVERY_WAY, SIDEWAYS, UPWARDS, NearWall, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, STEEL, WHITE, shaded, tinted
from scenes.rooms.furniture.joinery import centers, ear, leaf
from scenes.rooms.model import FACE_UP, RIGHTWARD, SIDES, Parts, Use

_WASHING = Use.BASIN | Use.SHELF | Use.SIDE


@category(On(_WASHING | Use.WORKTOP, 40))
def soap_dispenser(parts: Parts, dice: Dice) -> None:
    pump, radius = dice.choice((STEEL, WHITE, BLACK)), dice.uniform(0.036, 0.044)
    outline = [(0, 0), (radius, 0), (radius, 0.09), (0.75 * radius, 0.108), (0, 0.112)]
    parts.lathe(finishes.ceramic(dice), outline, stretch=(1, 0.7, 1), squareness=dice.choice((0.3, 0.6)))
    parts.panel(prints.label(dice, "SOAP"), (1.2 * radius, 0.055), (0, -0.7 * radius - 0.001, 0.048))
    parts.cylinder(pump, 0.015, 0.02, (0, 0, 0.11))
    parts.cylinder(pump, 0.005, 0.032, (0, 0, 0.128))
    parts.cylinder(pump, 0.014, 0.014, (0, 0, 0.158))
    parts.tube(pump, (0.006, 0.005, 0.004), [(0, 0, 0.166), (-0.045, 0, 0.166), (-0.054, 0, 0.156)])


@category(On(_WASHING, 40), stretch=UPWARDS)
def shampoo_bottle(parts: Parts, dice: Dice) -> None:
    outline = [(0, 0), (0.04, 0), (0.043, 0.13), (0.036, 0.165), (0, 0.175)]
    parts.lathe(finishes.plastic(dice), outline, stretch=(1, 0.55, 1), squareness=0.5)
    parts.cylinder(WHITE, 0.019, 0.032, (0, 0, 0.17))
    parts.panel(prints.label(dice, "Shampoo"), (0.062, 0.09), (0, -0.0245, 0.085))


@category(On(_WASHING | Use.WORKTOP, 60, on_floor=0.2), stretch=UPWARDS)
def spray_bottle(parts: Parts, dice: Dice) -> None:
    body, head = finishes.plastic(dice), dice.choice((WHITE, finishes.RED))
    parts.lathe(body, [(0, 0), (0.048, 0), (0.048, 0.11), (0.02, 0.17), (0.018, 0.2)], stretch=(1, 0.6, 1))
    parts.lathe(WHITE, [(0.0495, 0.03), (0.0495, 0.095)], stretch=(1, 0.6, 1))
    parts.cylinder(head, 0.018, 0.025, (0, 0, 0.195))
    parts.box(head, (0.09, 0.028, 0.03), (-0.015, 0, 0.218), soft=0.008)
    parts.box(body, (0.014, 0.02, 0.02), (-0.065, 0, 0.223))
    parts.tube(head, 0.005, [(-0.035, 0, 0.22), (-0.04, 0, 0.195), (-0.055, 0, 0.172)])


@category(On(Use.BASIN | Use.SIDE), stretch=SIDEWAYS)
def toothbrush(parts: Parts, dice: Dice) -> None:
    handle = finishes.plastic(dice)
    parts.box(handle, (0.12, 0.015, 0.01), (-0.04, 0, 0), soft=0.004)
    parts.box(handle, (0.085, 0.008, 0.006), (0.055, 0, 0.002))
    for x in centers(0.032, 4):
        parts.box(WHITE, (0.0065, 0.013, 0.014), (0.081 + x, 0, 0.007))


@category(On(Use.BASIN | Use.SIDE), stretch=SIDEWAYS)
def comb(parts: Parts, dice: Dice) -> None:
    body = dice.choice((BLACK, finishes.plastic(dice)))
    parts.box(body, (0.18, 0.016, 0.007), soft=0.003)
    for x in centers(0.18, 18):
        parts.box(body, (0.005, 0.03, 0.004), (x, -0.02, 0))


@category(On(_WASHING), stretch=SIDEWAYS)
def hair_dryer(parts: Parts, dice: Dice) -> None:
    body, at = dice.choice((BLACK, WHITE, finishes.plastic(dice))), (0, 0, 0.052)
    parts.lathe(
        body, [(0.04, 0.008), (0.052, 0.035), (0.05, 0.08), (0.037, 0.14), (0.034, 0.17)], at, RIGHTWARD
    )
    parts.lathe(finishes.CHARCOAL, [(0, -0.004), (0.028, 0), (0.04, 0.008)], at, RIGHTWARD)
    parts.ring(STEEL, 0.047, 0.008, (0.022, 0, 0.052), RIGHTWARD)
    parts.ring(STEEL, 0.034, 0.008, (0.17, 0, 0.052), RIGHTWARD)
    parts.lathe(BLACK, [(0.03, 0.17), (0.04, 0.22), (0, 0.22)], at, RIGHTWARD, stretch=(0.7, 1, 1))
    parts.tube(body, (0.025, 0.02), [(0.065, -0.03, 0.048), (0.045, -0.16, 0.02)])
    parts.box(finishes.RED, (0.012, 0.026, 0.008), (0.057, -0.085, 0.055))
    parts.bend(
        BLACK, 0.004, (0.045, -0.16, 0.02), (0.04, -0.2, 0.004), (0.12, -0.19, 0.004), (0.14, -0.13, 0.004)
    )


@category(On(_WASHING | Use.TABLE | Use.DESK))
def tissue_box(parts: Parts, dice: Dice) -> None:
    width = dice.choice((0.13, 0.22))
    height = 0.016 / width
    parts.box(finishes.cloth(dice), (width, 0.12, height))
    parts.panel(BLACK, (0.7 * width, 0.045), (0, 0, height + 0.001), FACE_UP, oval=True)
    for side in SIDES:
        leaf(parts, WHITE, 0.1, 0.075, (0, 0, height - 0.03), (0, side * 14, 90 + side * 80))


@category(On(_WASHING, on_floor=0.2), stretch=EVERY_WAY)
def rubber_duck(parts: Parts, dice: Dice) -> None:
    rubber = tinted(dice.choice(("#f7d21e", "#f9c513")), roughness=0.4)
    parts.ball(rubber, (0.052, 0.038, 0.03), (0, 0, 0.03))
    parts.ball(rubber, (0.024, 0.016, 0.012), (0.046, 0, 0.047), (0, -45, 0))
    parts.ball(rubber, 0.026, (-0.024, 0, 0.073))
    parts.ball(tinted("#ee6a1a"), (0.018, 0.014, 0.006), (-0.052, 0, 0.068))
    for side in SIDES:
        parts.ball(BLACK, 0.0045, (-0.039, side * 0.017, 0.082))


@category(NearWall())
def plunger(parts: Parts, dice: Dice) -> None:
    parts.lathe(
        tinted("#a3291f"), [(0, 0), (0.07, 0), (0.066, 0.035), (0.045, 0.066), (0.018, 0.08), (0.016, 0.1)]
    )
    parts.cylinder(finishes.wood(dice), 0.012, dice.uniform(0.36, 0.46), (0, 0, 0.08))


@category(NearWall(), stretch=UPWARDS)
def bucket(parts: Parts, dice: Dice) -> None:
    body = finishes.plastic(dice)
    parts.vessel(body, [(0.1, 0), (0.135, 0.25)])
    parts.ring(body, 0.136, 0.014, (0, 0, 0.25))
    parts.bend(STEEL, 0.005, (-0.138, 0, 0.23), (-0.14, -0.06, 0.38), (0.14, -0.06, 0.38), (0.138, 0, 0.23))


@category(NearWall(25), spread=0.15, stretch=EVERY_WAY)
def scale(parts: Parts, dice: Dice) -> None:
    """A platform to stand on, and a large dial beyond it that leans towards whoever does."""
    body = dice.choice((WHITE, WHITE, STEEL, finishes.paint(dice)))
    parts.box(body, (0.29, dice.uniform(0.28, 0.33), 0.07), soft=0.03)
    dial = Parts()
    dial.cylinder(STEEL, 0.11, 0.04)
    dial.panel(prints.gauge(), (0.2, 0.2), (0, 0, 0.041), FACE_UP, oval=True)
    parts.attach(dial, (0, 0.16, 0.08), (25, 0, 0))


@category(On(Use.SHELF | Use.BASIN | Use.SIDE | Use.BED, 25), spread=0.15)
def folded_towels(parts: Parts, dice: Dice) -> None:
    width = dice.uniform(0.22, 0.3)
    for layer in range(dice.randint(2, 3)):
        cloth, z = tinted(dice.choice((*finishes.BRIGHT_COLORS, "#f6f5f1")), textures.weave()), 0.05 * layer
        for fold in (0, 0.024):
            parts.box(cloth, (width, 0.19, 0.026), (0, 0, z + fold), soft=0.012)
        parts.cylinder(cloth, 0.025, width - 0.01, (0.005 - width / 2, -0.078, z + 0.025), RIGHTWARD)
        parts.cylinder(WHITE, 0.0255, 0.015, (width / 4, -0.078, z + 0.0255), RIGHTWARD)


@category(On(Use.SHELF | Use.WORKTOP, 40, on_floor=0.6), stretch=UPWARDS)
def watering_can(parts: Parts, dice: Dice) -> None:
    body = dice.choice((STEEL, finishes.LEAF, finishes.plastic(dice)))
    parts.vessel(body, [(0.08, 0), (0.075, 0.17)])
    parts.tube(body, (0.02, 0.011), [(-0.06, 0, 0.04), (-0.21, 0, 0.18)])
    parts.lathe(shaded(body, 0.7), [(0.011, 0), (0.033, 0.03), (0, 0.036)], (-0.205, 0, 0.175), (0, -47, 0))
    ear(parts, body, 0.014, 0.074, 0.08, 0.03, 0.155)
    parts.bend(body, 0.007, (-0.07, 0, 0.16), (-0.06, 0, 0.25), (0.06, 0, 0.25), (0.07, 0, 0.16))
