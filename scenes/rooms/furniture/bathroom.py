"""Plumbing and laundry."""

import numpy as np

from scenes.rooms import finishes, shapes, textures
from scenes.rooms.category import EVERY_WAY, SIDEWAYS, AgainstWall, Hung, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, CHARCOAL, DARK_GLASS, PORCELAIN, STEEL, WHITE, shaded, tinted
from scenes.rooms.furniture.joinery import around, carcass, centers, doors, tap
from scenes.rooms.model import CORNERS, FORWARD, RIGHTWARD, SIDES, Parts, Use

_WATER = tinted("#9fd0e4", roughness=0.3)


@category(AgainstWall(), spread=0.1, stretch=EVERY_WAY)
def toilet(parts: Parts, dice: Dice) -> None:
    oval = (1, 1.3, 1)
    seat = dice.choice((PORCELAIN, PORCELAIN, finishes.wood(dice)))
    parts.lathe(
        shaded(PORCELAIN, 0.85),
        [(0, 0), (0.13, 0), (0.105, 0.08), (0.11, 0.22)],
        (0, 0.05, 0),
        stretch=(1, 1.8, 1),
    )
    parts.vessel(PORCELAIN, [(0.1, 0.2), (0.16, 0.29), (0.18, 0.39)], wall=0.03, stretch=oval)
    parts.lathe(_WATER, [(0.125, 0.29), (0, 0.29)], stretch=oval)
    parts.lathe(
        seat, [(0.125, 0.39), (0.19, 0.39), (0.185, 0.415), (0.13, 0.415), (0.125, 0.39)], stretch=oval
    )
    parts.ball(shaded(seat, 0.85), (0.18, 0.014, 0.21), (0, 0.225, 0.61))
    parts.box(PORCELAIN, (0.22, 0.24, 0.16), (0, 0.29, 0.23), soft=0.02)
    parts.box(PORCELAIN, (0.42, 0.18, 0.38), (0, 0.335, 0.38), soft=0.03)
    parts.box(PORCELAIN, (0.44, 0.2, 0.03), (0, 0.335, 0.755), soft=0.012)
    parts.box(STEEL, (0.05, 0.02, 0.015), (-0.175, 0.238, 0.71))


@category(AgainstWall(), spread=0.08)
def bathtub(parts: Parts, dice: Dice) -> None:
    stretch, squareness = (dice.uniform(2.05, 2.4), 1, 1), dice.choice((0.25, 0.7))
    if squareness < 0.5:
        outside = [(0.25, 0.1), (0.32, 0.2), (0.35, 0.54), (0.375, 0.58)]
        for x, y in CORNERS:
            parts.ball(finishes.BRASS, (0.04, 0.04, 0.075), (x * 0.4, y * 0.17, 0.075))
    else:
        outside = [(0.35, 0), (0.35, 0.3), (0.35, 0.54), (0.375, 0.58)]
    parts.vessel(PORCELAIN, outside, wall=0.045, stretch=stretch, squareness=squareness)
    if dice.chance(0.4):
        parts.lathe(_WATER, [(0.31, 0.44), (0, 0.44)], stretch=stretch, squareness=squareness)
        for _ in range(14):
            parts.ball(WHITE, dice.uniform(0.04, 0.069), (dice.within(0.45), dice.within(0.16), 0.45))
    tap(parts, finishes.metal(dice), (0, 0.35, 0.575), 0.17)


@category(AgainstWall(), spread=0.1, stretch=EVERY_WAY)
def pedestal_sink(parts: Parts, dice: Dice) -> None:
    parts.lathe(
        shaded(PORCELAIN, 0.85), [(0, 0), (0.13, 0), (0.08, 0.08), (0.07, 0.5), (0.1, 0.7)], (0, 0.05, 0)
    )
    outside = [(0.1, 0.68), (0.18, 0.74), (0.21, 0.85)]
    parts.vessel(PORCELAIN, outside, wall=0.022, stretch=(1.35, 1, 1), squareness=dice.uniform(0.1, 0.6))
    parts.box(PORCELAIN, (0.5, 0.11, 0.06), (0, 0.205, 0.795), soft=0.015)
    parts.cylinder(CHARCOAL, 0.022, 0.004, (0, 0, 0.703))
    tap(parts, finishes.metal(dice), (0, 0.21, 0.855), 0.15)


@category(AgainstWall(0.7), spread=0.08)
def bathroom_vanity(parts: Parts, dice: Dice) -> None:
    body, fittings, width = finishes.joinery(dice), finishes.metal(dice), dice.uniform(1.1, 1.6)
    parts.box(shaded(body, 0.3), (width - 0.04, 0.42, 0.08))
    carcass(parts, shaded(body, 0.85), (width, 0.5, 0.68), 0.08)
    doors(parts, body, fittings, (width, 0.68), (0, -0.25, 0.08), grip=0.75)
    parts.box(finishes.stone(dice), (width + 0.03, 0.54, 0.035), (0, -0.02, 0.76))
    outside = [(0.09, 0), (0.15, 0.04), (0.175, 0.11)]
    parts.vessel(PORCELAIN, outside, (0, -0.05, 0.795), wall=0.012, stretch=(1.25, 1, 1), squareness=0.3)
    tap(parts, fittings, (0, 0.19, 0.795), 0.24)
    for side in SIDES:
        parts.ledge(Use.BASIN, (width / 2 - 0.23, 0.48), (side * (width / 4 + 0.115), -0.02, 0.795))


@category(Hung(0.9, 1.0), spread=0.1)
def shower_head(parts: Parts, dice: Dice) -> None:
    metal = finishes.metal(dice)
    parts.cylinder(metal, 0.028, 0.26, (-0.13, -0.03, 0.03), RIGHTWARD)
    parts.bend(
        metal, 0.012, (0, -0.03, 0.03), (0, -0.03, 0.8), (0, -0.03, 1.02), (0, -0.27, 1.0), (0, -0.3, 0.92)
    )
    at, tilt = (0, -0.31, 0.9), (-42, 0, 0)
    rose, radius = Parts(), dice.uniform(0.1, 0.14)
    rose.lathe(metal, [(0.88 * radius, 0), (radius, 0), (radius, 0.015), (0, 0.055)])
    rose.lathe(WHITE, [(0, 0), (0.88 * radius, 0)])
    for count in (6, 12, 18):
        for x, y in around(count, radius * count / 24):
            rose.panel(BLACK, (0.012, 0.012), (x, y, -0.001), FORWARD)
    parts.attach(rose, at, tilt)
    parts.bend(
        STEEL, 0.008, (0.06, -0.03, 0.03), (0.12, -0.05, -0.15), (0.22, -0.05, 0.1), (0.03, -0.04, 0.7)
    )
    parts.cylinder(metal, 0.025, 0.04, (0, 0, 0.7), FORWARD)


@category(AgainstWall(), spread=0.1)
def washing_machine(parts: Parts, dice: Dice) -> None:
    body, depth, door = (
        dice.choice((PORCELAIN, PORCELAIN, STEEL)),
        dice.uniform(0.46, 0.58),
        dice.uniform(0.19, 0.22),
    )
    front = -depth / 2
    parts.box(body, (0.6, depth, 0.85), soft=0.015)
    parts.panel(shaded(body, 0.35), (0.58, 0.135), (0, front - 0.001, 0.77))
    parts.box(body, (0.57, 0.01, 0.12), (0, front, 0.712))
    parts.panel(DARK_GLASS, (0.16, 0.07), (0.185, front - 0.007, 0.775))
    parts.panel(shaded(body, 0.6), (0.16, 0.07), (-0.19, front - 0.007, 0.775))
    parts.cylinder(CHARCOAL, 0.04, 0.025, (0, front, 0.773), FORWARD)
    parts.panel(shaded(body, 0.4), (0.57, 0.008), (0, front - 0.001, 0.1))
    parts.ring(STEEL, door, 0.05, (0, front - 0.005, 0.41), FORWARD)
    parts.ring(BLACK, door - 0.035, 0.045, (0, front - 0.012, 0.41), FORWARD)
    parts.ball(tinted("#39485a", roughness=0.25), (door - 0.04, 0.035, door - 0.04), (0, front, 0.41))
    parts.ledge(Use.BASIN, (0.55, depth - 0.06), (0, 0, 0.85))


@category(Hung(0.7, 1.1))
def towel(parts: Parts, dice: Dice) -> None:
    cloth, rail = tinted(dice.choice(finishes.BRIGHT_COLORS), textures.weave()), finishes.metal(dice)
    width, drop = dice.uniform(0.28, 0.5), dice.uniform(0.4, 0.7)
    end = width / 2 + 0.06
    parts.tube(rail, 0.007, [(-end, 0, drop), (-end, -0.03, drop), (end, -0.03, drop), (end, 0, drop)])
    x, z = np.meshgrid(np.linspace(-width / 2, width / 2, 17), (0, 0.05, 0.08, drop / 2, drop))
    hanging = np.dstack([x, -0.043 + 0.007 * np.sin(x * 45) * (1 - z / drop), z + 0.07 * (1 - z / drop)])
    for material, rows in [(cloth, hanging[:2]), (WHITE, hanging[1:3]), (cloth, hanging[2:])]:
        parts.add(material, shapes.sheet(rows), (0, 0, 0))
    parts.cylinder(cloth, 0.013, width, (-width / 2, -0.03, drop), RIGHTWARD)
    parts.box(shaded(cloth, 0.6), (width, 0.008, drop), (0, -0.02, 0))


@category(Hung(0.55, 0.75), spread=0.15, stretch=SIDEWAYS)
def toilet_paper(parts: Parts, dice: Dice) -> None:
    holder = finishes.metal(dice)
    parts.cylinder(WHITE, 0.056, 0.105, (-0.0525, -0.07, 0), RIGHTWARD)
    parts.cylinder(tinted("#8a6a45"), 0.021, 0.107, (-0.0535, -0.07, 0), RIGHTWARD)
    parts.box(WHITE, (0.105, 0.002, 0.12), (0, -0.125, -0.12))
    parts.tube(holder, 0.006, [(-0.075, 0, 0), (-0.075, -0.07, 0), (0.075, -0.07, 0), (0.075, 0, 0)])
    parts.box(holder, (0.19, 0.006, 0.04), (0, -0.003, -0.02))


@category(Hung(0.16, 0.25), spread=0.15)
def radiator(parts: Parts, dice: Dice) -> None:
    fins, height = dice.randint(7, 13), dice.uniform(0.45, 0.62)
    width, paint = 0.07 * fins, dice.choice((WHITE, WHITE, STEEL, tinted("#eadfc3")))
    parts.box(CHARCOAL, (width - 0.06, 0.02, height - 0.08), (0, -0.01, 0.04))
    for x in centers(width, fins):
        parts.box(paint, (0.048, 0.085, height), (x, -0.06, 0), soft=0.02)
    for z in (0.05, height - 0.05):
        parts.cylinder(paint, 0.018, width + 0.03, (-width / 2, -0.06, z), RIGHTWARD)
    parts.cylinder(BLACK, 0.024, 0.05, (width / 2 + 0.03, -0.06, height - 0.05), RIGHTWARD)
