"""Fitted units and appliances."""

from scenes.geometry.shapes import Material
from scenes.rooms import finishes, prints
from scenes.rooms.category import EVERY_WAY, UPWARDS, AgainstWall, Hung, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, CHARCOAL, GLASS, STEEL, shaded, tinted
from scenes.rooms.furniture.joinery import carcass, centers, doors, drawers, ear, knobs, pull, tap
from scenes.rooms.model import FACE_UP, FORWARD, SIDES, Parts, Use

_FRONT = -0.29
_UNDER_WORKTOP = 0.86


def _base_unit(parts: Parts, dice: Dice, width: float, *, has_drawers: bool = True) -> Material:
    """Cupboards with no top. Returns the material of their body."""
    body, handle = finishes.joinery(dice), finishes.metal(dice)
    parts.box(shaded(body, 0.3), (width, 0.5, 0.1), (0, 0.04, 0))
    carcass(parts, shaded(body, 0.85), (width, 0.58, 0.76 if has_drawers else 0.6), 0.1)
    bays = max(1, round(width / 0.8))
    for x in centers(width, bays):
        if has_drawers:
            drawers(parts, body, handle, (width / bays, 0.17), (x, _FRONT, 0.69), 1)
        doors(parts, body, handle, (width / bays, 0.59), (x, _FRONT, 0.1), grip=0.78)
    return body


@category(AgainstWall(0.8), spread=0.05)
def cabinet_2(parts: Parts, dice: Dice) -> None:
    """The cupboards under a counter. Its number puts it in the group of any other cabinet."""
    width = dice.uniform(0.9, 1.8)
    _base_unit(parts, dice, width)
    parts.ledge(Use.UNIT, (width, 0.64), (0, -0.03, _UNDER_WORKTOP))


@category(On(Use.UNIT, 0), spread=0.05)
def kitchen_counter(parts: Parts, dice: Dice) -> None:
    """The worktop and its splashback, without the cupboards. It is cut to fit them."""
    parts.box(finishes.granite(dice), (1.3, 0.64, 0.05))
    parts.box(finishes.splashback(dice), (1.3, 0.015, dice.uniform(0.3, 0.42)), (0, 0.3125, 0.05))
    parts.ledge(Use.WORKTOP, (1.26, 0.58), (0, 0, 0.05))


@category(AgainstWall(0.7), spread=0.05)
def kitchen_island(parts: Parts, dice: Dice) -> None:
    """Cupboards at its front, and open shelves at its back."""
    width = dice.uniform(1.1, 1.5)
    body = _base_unit(parts, dice, width)
    parts.box(finishes.granite(dice), (width + 0.04, 0.95, 0.05), (0, 0.125, _UNDER_WORKTOP))
    parts.ledge(Use.WORKTOP, (width, 0.9), (0, 0.125, 0.91))
    for side in SIDES:
        parts.box(shaded(body, 0.85), (0.025, 0.29, _UNDER_WORKTOP), (side * (width - 0.025) / 2, 0.435, 0))
    parts.box(shaded(body, 0.25), (width - 0.05, 0.004, _UNDER_WORKTOP), (0, 0.292, 0))
    for z in (0.08, 0.46):
        parts.box(body, (width - 0.05, 0.29, 0.025), (0, 0.435, z))
        parts.ledge(Use.SHELF, (width - 0.07, 0.27), (0, 0.44, z + 0.025), 0.35)


@category(AgainstWall(0.8), spread=0.05)
def sink_cabinet(parts: Parts, dice: Dice) -> None:
    width = dice.uniform(0.84, 0.95)
    _base_unit(parts, dice, width, has_drawers=False)
    parts.ledge(Use.SINK, (width, 0.58), (0, 0, 0.7))


@category(On(Use.SINK, 0, at_back=True), spread=0.02)
def kitchen_sink(parts: Parts, dice: Dice) -> None:
    """A deep sink that sits on a low cupboard, level with the worktop."""
    body, bowls = dice.choice((STEEL, STEEL, finishes.PORCELAIN)), dice.randint(1, 2)
    width = dice.uniform(0.72, 0.78)
    parts.box(body, (width, 0.11, 0.2), (0, 0.215, 0), soft=0.008)
    for x in centers(width, bowls):
        stretch = (width / bowls / 0.44, 1, 1)
        outside = [(0.205, 0), (0.22, 0.17), (0.22, 0.2)]
        parts.vessel(body, outside, (x, -0.05, 0), wall=0.022, stretch=stretch, squareness=0.78)
        parts.cylinder(STEEL, 0.045, 0.003, (x, 0.03, 0.023))
        parts.cylinder(BLACK, 0.03, 0.005, (x, 0.03, 0.023))
    tap(parts, finishes.metal(dice), (0, 0.22, 0.2), dice.uniform(0.24, 0.32))


@category(AgainstWall(0.8), spread=0.05)
def stove(parts: Parts, dice: Dice) -> None:
    body, width = finishes.enamel(dice), dice.uniform(0.58, 0.8)
    parts.box(body, (width, 0.58, 0.88))
    parts.box(CHARCOAL, (width - 0.02, 0.56, 0.012), (0, 0, 0.88))
    parts.box(body, (width, 0.04, 0.12), (0, 0.27, 0.88))
    parts.box(BLACK, (width - 0.04, 0.016, 0.54), (0, _FRONT, 0.17))
    parts.panel(tinted("#57524c"), (width - 0.2, 0.28), (0, _FRONT - 0.01, 0.42))
    pull(parts, STEEL, (0.07 - width / 2, _FRONT, 0.66), (width / 2 - 0.07, _FRONT, 0.66))
    knobs(parts, BLACK, 5, width - 0.08, (0, _FRONT, 0.8))
    parts.panel(prints.burners(), (width - 0.04, 0.52), (0, -0.015, 0.895), FACE_UP)
    parts.ledge(Use.HOB, (width - 0.04, 0.48), (0, -0.02, 0.895))


@category(AgainstWall(0.8), spread=0.1)
def fridge(parts: Parts, dice: Dice) -> None:
    body, width, height = finishes.enamel(dice), dice.uniform(0.58, 0.8), dice.uniform(1.5, 1.9)
    split, x = height * dice.choice((0.38, 0.68)), dice.choice(SIDES) * (width / 2 - 0.06)
    carcass(parts, shaded(body, 0.8), (width, 0.58, height), 0)
    for low, high, grip in [(0.06, split - 0.008, split - 0.38), (split + 0.008, height, split + 0.06)]:
        parts.box(body, (width, 0.06, high - low), (0, _FRONT - 0.034, low), soft=0.02)
        pull(parts, CHARCOAL, (x, _FRONT - 0.064, grip), (x, _FRONT - 0.064, grip + 0.32))
    for _ in range(dice.randint(0, 3)):
        at = (dice.within(width / 5), _FRONT - 0.06, height - dice.uniform(0.1, 0.35))
        parts.cylinder(finishes.plastic(dice), 0.02, 0.012, at, FORWARD)


@category(Hung(1.52, 1.6), spread=0.08)
def range_hood(parts: Parts, dice: Dice) -> None:
    body, width = dice.choice((STEEL, STEEL, finishes.PORCELAIN)), dice.uniform(0.6, 0.72)
    parts.box(body, (width, 0.44, 0.05))
    parts.lathe(body, [(0.22, 0.05), (0.1, 0.24)], stretch=(width / 0.44, 1, 1), squareness=0.9)
    parts.box(body, (0.28, 0.3, dice.uniform(0.5, 0.62)), (0, 0.07, 0.05))
    parts.panel(prints.buttons(4, 1, ("#dddddd",)), (0.18, 0.028), (0, -0.222, 0.025))
    parts.panel(prints.buttons(14, 2, ("#9a9ea3",)), (width - 0.08, 0.34), (0, 0, -0.001), FORWARD)


@category(On(Use.WORKTOP, 8, at_back=True), spread=0.15, stretch=EVERY_WAY)
def microwave(parts: Parts, dice: Dice) -> None:
    parts.box(finishes.casing(dice), (0.5, 0.34, 0.28), soft=0.01)
    parts.box(BLACK, (0.35, 0.01, 0.23), (-0.06, -0.17, 0.025))
    parts.panel(tinted("#59626b"), (0.26, 0.16), (-0.075, -0.177, 0.14))
    parts.panel(prints.buttons(3, 4, ("#cfd3d8",)), (0.09, 0.14), (0.182, -0.172, 0.11))
    parts.panel(tinted("#38b56a"), (0.09, 0.035), (0.182, -0.172, 0.225))
    pull(parts, STEEL, (0.092, -0.17, 0.05), (0.092, -0.17, 0.23))


@category(On(Use.WORKTOP | Use.SHELF, 40))
def toaster(parts: Parts, dice: Dice) -> None:
    parts.box(BLACK, (0.27, 0.16, 0.02), soft=0.008)
    parts.box(finishes.casing(dice), (0.27, 0.16, 0.165), (0, 0, 0.012), soft=0.03)
    toasting = dice.chance(0.7)
    for side in SIDES:
        parts.panel(BLACK, (0.19, 0.03), (0, side * 0.03, 0.179), FACE_UP)
        if toasting:
            parts.box(tinted("#d9a55a"), (0.12, 0.014, 0.07), (0, side * 0.03, 0.16), soft=0.007)
    parts.box(BLACK, (0.035, 0.04, 0.014), (0.145, 0, 0.115))
    knobs(parts, BLACK, 1, 0, (0.06, -0.075, 0.06))


@category(On(Use.WORKTOP | Use.HOB | Use.SHELF, 60), stretch=UPWARDS)
def kettle(parts: Parts, dice: Dice) -> None:
    body = finishes.casing(dice)
    parts.lathe(body, [(0, 0), (0.095, 0), (0.102, 0.03), (0.09, 0.09), (0.058, 0.135), (0, 0.15)])
    parts.ball(BLACK, 0.015, (0, 0, 0.158))
    parts.tube(body, (0.025, 0.017, 0.011), [(-0.075, 0, 0.055), (-0.12, 0, 0.09), (-0.145, 0, 0.14)])
    parts.bend(BLACK, 0.01, (-0.06, 0, 0.125), (-0.075, 0, 0.235), (0.075, 0, 0.235), (0.06, 0, 0.125))


@category(On(Use.WORKTOP, 20, at_back=True), stretch=EVERY_WAY)
def coffee_machine(parts: Parts, dice: Dice) -> None:
    body = dice.choice((CHARCOAL, BLACK, finishes.RED, STEEL))
    parts.box(body, (0.2, 0.25, 0.035), soft=0.012)
    parts.box(shaded(body, 0.6), (0.2, 0.08, 0.25), (0, 0.085, 0.02))
    parts.box(body, (0.205, 0.25, 0.1), (0, 0, 0.235), soft=0.02)
    parts.panel(prints.buttons(3, 1, ("#6ad08a", "#dddddd", "#dddddd")), (0.11, 0.03), (0, -0.127, 0.285))
    at = (0, -0.04, 0.035)
    parts.lathe(tinted("#3d2213", roughness=0.3), [(0, 0), (0.062, 0), (0.076, 0.04), (0.072, 0.085)], at)
    parts.lathe(GLASS, [(0.072, 0.085), (0.05, 0.14)], at)
    parts.cylinder(BLACK, 0.054, 0.025, (0, -0.04, 0.175))
    parts.bend(BLACK, 0.009, (0.05, -0.05, 0.185), (0.135, -0.08, 0.185), (0.12, -0.08, 0.07))


@category(On(Use.WORKTOP, 40), stretch=UPWARDS)
def blender(parts: Parts, dice: Dice) -> None:
    parts.lathe(finishes.casing(dice), [(0, 0), (0.085, 0), (0.062, 0.13), (0, 0.13)], squareness=0.5)
    knobs(parts, BLACK, 1, 0, (0, -0.07, 0.055))
    parts.cylinder(BLACK, 0.05, 0.02, (0, 0, 0.13))
    parts.lathe(tinted(dice.choice(("#e58aa0", "#9cc45a", "#f0b04a"))), [(0.047, 0.15), (0.06, 0.25)])
    parts.lathe(GLASS, [(0.06, 0.25), (0.072, 0.35)])
    parts.cylinder(BLACK, 0.075, 0.018, (0, 0, 0.35))
    parts.cylinder(BLACK, 0.025, 0.015, (0, 0, 0.368))
    ear(parts, GLASS, 0.018, 0.052, 0.075, 0.2, 0.325)
