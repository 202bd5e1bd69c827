"""Fruit, bread and groceries."""

import math
from dataclasses import replace

import numpy as np

from scenes.rooms import finishes, prints, shapes, textures
from scenes.rooms.category import EVERY_WAY, UPWARDS, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BARK, GLASS, LEAF, shaded, tinted
from scenes.rooms.furniture.joinery import around, centers, leaf
from scenes.rooms.model import FORWARD, SIDES, Parts, Use

_MEALS = Use.DINING | Use.WORKTOP
_SNACKS = _MEALS | Use.TABLE | Use.DESK


@category(On(_SNACKS | Use.SHELF), stretch=UPWARDS)
def apple(parts: Parts, dice: Dice) -> None:
    skin = tinted(dice.choice(("#c22626", "#c22626", "#8fbf3a")), roughness=0.4)
    outline = [
        (0, 0.005),
        (0.018, 0),
        (0.034, 0.014),
        (0.044, 0.042),
        (0.04, 0.066),
        (0.024, 0.079),
        (0, 0.07),
    ]
    parts.lathe(skin, outline)
    parts.tube(BARK, 0.0025, [(0, 0, 0.068), (0.004, 0, 0.097)])
    leaf(parts, LEAF, 0.035, 0.02, (0, 0, 0.083), (50, 0, 0))


@category(On(_SNACKS))
def banana(parts: Parts, dice: Dice) -> None:
    sweep = dice.uniform(0.7, 0.95)
    path = [(0.12 * math.sin(a), 0.12 * math.cos(a), 0.018) for a in np.linspace(-sweep, sweep, 9)]
    parts.tube(
        tinted(dice.choice(("#f0cf35", "#dcd043", "#e8b92e"))),
        (0.005, 0.013, 0.017, 0.018, 0.018, 0.018, 0.016, 0.008, 0.005),
        path,
    )
    for end in (path[0], path[-1]):
        parts.ball(BARK, 0.0065, end)


@category(On(_MEALS))
def pineapple(parts: Parts, dice: Dice) -> None:
    scales = tinted(dice.choice(("#dca632", "#c98a2a", "#b5a838")))
    parts.ball(tinted("#8a6420"), (0.062, 0.062, 0.088), (0, 0, 0.088))
    for row, z in enumerate(centers(0.15, 6)):
        radius = 0.06 * math.sqrt(1 - (z / 0.088) ** 2)
        for x, y in list(around(18, radius))[row % 2 :: 2]:
            parts.box(
                scales,
                (0.019, 0.012, 0.019),
                (x, y, 0.08 + z),
                (0, 0, -math.degrees(math.atan2(x, y))),
            )
    for index in range(14):
        leaf(parts, LEAF, dice.uniform(0.08, 0.13), 0.024, (0, 0, 0.165), (2.5 * index, 0, 137 * index))


@category(On(_MEALS | Use.SHELF, 70))
def bread(parts: Parts, dice: Dice) -> None:
    crust = tinted(dice.choice(("#b9752f", "#8f5524", "#c98a3c")), textures.stone())
    crumb, length = tinted("#fff0c8", textures.granite()), dice.uniform(0.13, 0.2)

    def piece(thickness: float) -> Parts:
        """Cut at its front."""
        cut = Parts()
        cut.box(crust, (0.105, thickness, 0.075), soft=0.005)
        dome = [(0, 0), (1, 0), (1, thickness), (0, thickness)]
        cut.lathe(crust, dome, (0, thickness / 2 + 0.0005, 0.078), FORWARD, stretch=(0.062, 0.034, 1))
        cut.panel(crumb, (0.093, 0.07), (0, -thickness / 2 - 0.001, 0.041))
        cut.panel(crumb, (0.112, 0.056), (0, -thickness / 2 - 0.002, 0.078), oval=True)
        return cut

    parts.attach(piece(length), (0, length / 2, 0), (0, 0, 0))
    parts.attach(piece(0.014), (0, -0.045, 0.003), (-18, 0, 0))
    parts.attach(piece(0.014), (0.01, -0.175, 0.007), (-90, 0, dice.within(15)))


@category(On(_MEALS | Use.TABLE | Use.SHELF, on_floor=0.15), spread=0.15, stretch=UPWARDS)
def wine_bottle(parts: Parts, dice: Dice) -> None:
    glass = tinted(dice.choice(("#1f4a26", "#3b1820", "#5d7429")), roughness=0.25)
    parts.lathe(glass, [(0, 0), (0.038, 0), (0.038, 0.18), (0.031, 0.205), (0.015, 0.23), (0.013, 0.3)])
    parts.cylinder(tinted("#efe6cf"), 0.039, 0.085, (0, 0, 0.055))
    parts.cylinder(tinted("#7c1d2c"), 0.0395, 0.016, (0, 0, 0.09))
    parts.cylinder(dice.choice((finishes.RED, finishes.BRASS)), 0.0155, 0.05, (0, 0, 0.258))


@category(On(_SNACKS | Use.SIDE | Use.SHELF, on_floor=0.2), stretch=UPWARDS)
def water_bottle(parts: Parts, dice: Dice) -> None:
    blue = tinted(dice.choice(("#2c72c9", "#23a3c4")))
    parts.lathe(GLASS, [(0, 0), (0.032, 0), (0.03, 0.05), (0.033, 0.14), (0.027, 0.175), (0.013, 0.2)])
    parts.cylinder(blue, 0.0335, 0.05, (0, 0, 0.08))
    parts.cylinder(blue, 0.016, 0.018, (0, 0, 0.198))


@category(On(_MEALS | Use.SHELF, 60), stretch=EVERY_WAY)
def cereal_box(parts: Parts, dice: Dice) -> None:
    parts.box(finishes.plastic(dice), (0.19, 0.055, 0.28))
    front = prints.label(dice, "CEREAL")
    for side in SIDES:
        parts.panel(front, (0.19, 0.28), (0, side * 0.0285, 0.14), (0, 0, 90 + side * 90))


@category(On(_MEALS | Use.SHELF, 60), stretch=UPWARDS)
def jar(parts: Parts, dice: Dice) -> None:
    filling = tinted(dice.choice(("#8f1d2c", "#d9922a", "#6f8a35", "#5a2a52")), roughness=0.25)
    parts.lathe(filling, [(0, 0), (0.04, 0), (0.046, 0.008), (0.046, 0.085)])
    parts.lathe(GLASS, [(0.046, 0.085), (0.044, 0.097), (0.036, 0.106), (0.036, 0.112)])
    parts.lathe(tinted("#f7f4ec"), [(0.0465, 0.025), (0.0465, 0.065)])
    parts.cylinder(dice.choice((finishes.BRASS, finishes.STEEL, finishes.RED)), 0.04, 0.016, (0, 0, 0.11))


@category(On(Use.WORKTOP | Use.SHELF), stretch=UPWARDS)
def tin_can(parts: Parts, dice: Dice) -> None:
    parts.cylinder(finishes.STEEL, 0.038, 0.112)
    wrapper = shapes.lathe([(0.0385, 0.008), (0.0385, 0.104)], 16)
    uvs = (wrapper.uvs / (0.0385 * math.pi, -0.096) + (0, 0.104 / 0.096)).astype(np.float32)
    parts.add(prints.label(dice, dice.choice(("BEANS", "SOUP"))), replace(wrapper, uvs=uvs), (0, 0, 0))
    parts.ring(shaded(finishes.STEEL, 0.6), 0.037, 0.004, (0, 0, 0.112))
