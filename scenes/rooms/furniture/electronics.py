"""Screens, gadgets and other things with a plug or a battery."""

from scenes.camera import Vector
from scenes.geometry.shapes import Material
from scenes.rooms import finishes, prints, shapes
from scenes.rooms.category import EVERY_WAY, SIDEWAYS, NearWall, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, CHARCOAL, DARK_GLASS, STEEL, WHITE, shaded, tinted
from scenes.rooms.furniture.joinery import around
from scenes.rooms.model import FACE_UP, FORWARD, SIDES, Parts, Use

_TO_HAND = Use.TABLE | Use.SIDE | Use.DESK | Use.BED | Use.SEAT


def _screen(parts: Parts, picture: Material, width: float, z: float) -> None:
    height = width * 9 / 16
    parts.box(BLACK, (width + 0.03, 0.03, height + 0.03), (0, 0, z), soft=0.005)
    parts.panel(picture, (width, height), (0, -0.017, z + 0.015 + height / 2))


def _keys(dice: Dice) -> Material:
    return prints.buttons(14, 5, (dice.choice(("#e4e4e6", "#85878d")),), space_bar=True)


@category(On(Use.MEDIA, 5), spread=0.18)
def television(parts: Parts, dice: Dice) -> None:
    width = dice.uniform(0.85, 1.05)
    _screen(parts, dice.choice((DARK_GLASS, DARK_GLASS, shaded(prints.view(dice), 0.8))), width, 0.07)
    for side in SIDES:
        x = side * 0.36 * width
        parts.tube(CHARCOAL, 0.01, [(x, -0.1, 0), (x, 0, 0.08), (x, 0.1, 0)])


@category(On(Use.DESK, 14, at_back=True), spread=0.18)
def computer_monitor(parts: Parts, dice: Dice) -> None:
    stand = dice.choice((STEEL, CHARCOAL))
    _screen(parts, prints.desktop(dice), 0.5, dice.uniform(0.1, 0.16))
    parts.box(stand, (0.22, 0.16, 0.012), soft=0.005)
    parts.box(stand, (0.05, 0.02, 0.28), (0, 0.025, 0.01))


@category(On(Use.DESK | Use.TABLE | Use.BED | Use.DINING, 35), spread=0.15)
def laptop(parts: Parts, dice: Dice) -> None:
    body, lean = dice.choice((STEEL, CHARCOAL)), dice.uniform(8, 25)
    parts.box(body, (0.33, 0.23, 0.014), soft=0.005)
    parts.panel(_keys(dice), (0.29, 0.11), (0, 0.04, 0.015), FACE_UP)
    parts.panel(shaded(body, 0.6), (0.1, 0.06), (0, -0.07, 0.015), FACE_UP)
    lid = Parts()
    lid.box(body, (0.33, 0.008, 0.22))
    lid.panel(prints.desktop(dice), (0.305, 0.19), (0, -0.0055, 0.113))
    parts.attach(lid, (0, 0.113, 0.012), (-lean, 0, 0))


@category(On(Use.DESK, 12), spread=0.15)
def keyboard(parts: Parts, dice: Dice) -> None:
    width = dice.uniform(0.32, 0.44)
    parts.box(dice.choice((BLACK, STEEL)), (width, 0.14, 0.019), soft=0.005)
    parts.panel(_keys(dice), (width - 0.016, 0.124), (0, 0, 0.02), FACE_UP)


@category(On(Use.DESK, 30), spread=0.15, stretch=SIDEWAYS)
def computer_mouse(parts: Parts, dice: Dice) -> None:
    body = dice.choice((WHITE, STEEL, finishes.plastic(dice)))
    dome = [(0.032, 0.01), (0.029, 0.021), (0.02, 0.031), (0, 0.036)]
    parts.lathe(BLACK, [(0, 0), (0.03, 0), dome[0]], stretch=(1, 1.75, 1))
    parts.lathe(body, dome, stretch=(1, 1.75, 1))
    for x, y in [(-1, 0), (1, 0), (0, 1.75)]:
        parts.tube(BLACK, 0.0014, [(x * radius, y * radius, z) for radius, z in dome])
    parts.ball(BLACK, (0.005, 0.011, 0.008), (0, 0.026, 0.032))
    parts.bend(BLACK, 0.002, (0, 0.05, 0.008), (0, 0.08, 0.002), (0.025, 0.09, 0.002), (0.02, 0.12, 0.002))


@category(On(_TO_HAND | Use.DINING), spread=0.15)
def cell_phone(parts: Parts, dice: Dice) -> None:
    width = dice.uniform(0.072, 0.082)
    parts.box(dice.choice((BLACK, STEEL, finishes.plastic(dice))), (width, 0.158, 0.01), soft=0.005)
    parts.panel(BLACK, (width - 0.006, 0.15), (0, 0, 0.0105), FACE_UP)
    parts.panel(prints.lock_screen(dice), (width - 0.011, 0.13), (0, 0.005, 0.0115), FACE_UP)
    parts.panel(STEEL, (0.01, 0.01), (0, -0.068, 0.0115), FACE_UP, oval=True)


@category(On(Use.TABLE | Use.SEAT | Use.MEDIA | Use.SIDE), stretch=SIDEWAYS)
def remote_control(parts: Parts, dice: Dice) -> None:
    parts.box(dice.choice((BLACK, CHARCOAL)), (0.05, 0.19, 0.018), soft=0.007)
    parts.panel(prints.buttons(3, 5, ("#d5d7da",)), (0.036, 0.085), (0, -0.038, 0.019), FACE_UP)
    parts.ring(STEEL, 0.013, 0.007, (0, 0.035, 0.018))
    parts.cylinder(finishes.RED, 0.006, 0.004, (-0.01, 0.075, 0.017))


@category(On(Use.DESK | Use.DINING), stretch=SIDEWAYS)
def calculator(parts: Parts, dice: Dice) -> None:
    parts.box(dice.choice((CHARCOAL, STEEL)), (0.105, 0.155, 0.015), soft=0.005)
    parts.panel(
        prints.buttons(4, 4, ("#e4e4e6",) * 3 + ("#e0802b",)), (0.09, 0.095), (0, -0.022, 0.016), FACE_UP
    )
    parts.panel(prints.readout(str(dice.randint(100, 9999))), (0.086, 0.032), (0, 0.052, 0.016), FACE_UP)


@category(On(Use.DESK | Use.SIDE, 15, at_back=True), spread=0.15, stretch=EVERY_WAY)
def printer(parts: Parts, dice: Dice) -> None:
    body = dice.choice((WHITE, CHARCOAL, STEEL))
    parts.box(body, (0.39, 0.26, 0.16), soft=0.015)
    parts.box(BLACK, (0.37, 0.2, 0.012), (0, 0.01, 0.16))
    parts.panel(BLACK, (0.28, 0.06), (0, -0.132, 0.06))
    parts.box(shaded(body, 0.5), (0.25, 0.1, 0.008), (0, -0.17, 0.03))
    parts.box(WHITE, (0.21, 0.12, 0.003), (0, -0.17, 0.04))
    parts.box(WHITE, (0.21, 0.004, 0.15), (0, 0.1, 0.15), (-15, 0, 0))
    parts.panel(prints.buttons(3, 1, ("#5ab0e8", "#dddddd", "#6ad08a")), (0.1, 0.028), (0.11, -0.132, 0.122))


def _driver(parts: Parts, cone: Material, radius: float, at: Vector, turn: Vector) -> None:
    parts.ring(STEEL, radius, 0.005, at, turn)
    parts.lathe(BLACK, [(radius, 0), (0.9 * radius, 0.008), (0.8 * radius, 0.005)], at, turn)
    parts.lathe(cone, [(0.8 * radius, 0.005), (0.55 * radius, 0.003)], at, turn)
    parts.lathe(shaded(cone, 0.45), [(0.55 * radius, 0.003), (0, 0.001)], at, turn)
    parts.lathe(BLACK, [(0.3 * radius, 0.002), (0.2 * radius, 0.008), (0, 0.01)], at, turn)


@category(On(Use.MEDIA | Use.SHELF | Use.SIDE, 20, on_floor=0.2), spread=0.3)
def speaker(parts: Parts, dice: Dice) -> None:
    """A woofer and a tweeter on a black baffle, in a shallow case."""
    width, depth = dice.uniform(0.18, 0.21), dice.uniform(0.11, 0.13)
    height, cone = width * dice.uniform(1.5, 1.7), dice.choice((CHARCOAL, STEEL, tinted("#8b8d90")))
    parts.box(dice.choice((BLACK, BLACK, CHARCOAL)), (width, depth, height), soft=0.004)
    parts.box(BLACK, (width - 0.012, 0.008, height - 0.012), (0, -depth / 2, 0.006))
    for radius, z in [(0.41 * width, 0.53 * width), (0.17 * width, height - 0.3 * width)]:
        _driver(parts, cone, radius, (0, -depth / 2 - 0.005, z), FORWARD)


@category(On(Use.DESK | Use.SIDE | Use.BED | Use.SHELF), stretch=EVERY_WAY)
def headphones(parts: Parts, dice: Dice) -> None:
    shell = finishes.casing(dice)
    parts.bend(BLACK, 0.01, (-0.075, 0, 0.04), (-0.11, 0.16, 0.06), (0.11, 0.16, 0.06), (0.075, 0, 0.04))
    for side in SIDES:
        parts.ball(shell, (0.022, 0.044, 0.042), (side * 0.066, -0.015, 0.044))
        parts.ring(BLACK, 0.032, 0.024, (side * 0.046, -0.015, 0.044), (0, 90, 0))


@category(On(Use.SIDE | Use.SHELF, 35))
def alarm_clock(parts: Parts, dice: Dice) -> None:
    body = finishes.plastic(dice)
    parts.cylinder(body, 0.055, 0.042, (0, 0.021, 0.066), FORWARD)
    parts.panel(prints.dial(dice), (0.096, 0.096), (0, -0.022, 0.066), oval=True)
    parts.bend(STEEL, 0.003, (-0.035, 0, 0.125), (-0.025, 0, 0.165), (0.025, 0, 0.165), (0.035, 0, 0.125))
    for side in SIDES:
        parts.ball(finishes.BRASS, (0.025, 0.025, 0.014), (side * 0.035, 0, 0.123), (0, side * 32, 0))
        parts.tube(STEEL, 0.005, [(side * 0.042, 0, 0), (side * 0.025, 0, 0.025)])


@category(NearWall(30), spread=0.15)
def electric_fan(parts: Parts, dice: Dice) -> None:
    body, height = dice.choice((WHITE, CHARCOAL, BLACK)), dice.uniform(0.45, 1.0)
    blades = dice.choice((STEEL, finishes.GLASS, tinted("#4d8fd1")))
    parts.lathe(body, [(0, 0), (0.17, 0), (0.16, 0.02), (0.022, 0.05), (0.02, height)], (0, 0.08, 0))
    parts.ball(body, (0.055, 0.1, 0.055), (0, 0.055, height))
    for index in range(count := dice.randint(3, 5)):
        blade = Parts()
        blade.ball(blades, (0.065, 0.005, 0.085), (0.015, 0, 0.105))
        parts.attach(blade, (0, -0.02, height), (0, 15 + 360 * index / count, 0))
    parts.ring(body, 0.215, 0.016, (0, -0.02, height), FORWARD)
    parts.ring(body, 0.14, 0.005, (0, -0.066, height), FORWARD)
    parts.cylinder(body, 0.045, 0.01, (0, -0.066, height), FORWARD)
    for x, z in around(24, 0.215):
        wire = [(0, -0.07, height), (0.7 * x, -0.065, height + 0.7 * z), (x, -0.02, height + z)]
        parts.add(body, shapes.tube([*wire, (0.25 * x, 0.04, height + 0.25 * z)], 0.0022, sides=3), (0, 0, 0))
