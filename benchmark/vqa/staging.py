"""A moment of generated traffic, with a few things added.

Orderly traffic has nothing close ahead, nothing that faces us and nothing on course to hit us, so few
questions about those could be asked.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scenes.rooms.dice import Dice
from scenes.traffic.cast import CARS
from scenes.traffic.footprints import overlap
from scenes.traffic.generate import KINDS, generate_scenario
from scenes.traffic.kinds import COLORS, LIVERIES, SIZES_M, Kind
from scenes.traffic.scenario import Body, Road

SMALL: tuple[Kind, ...] = ("pedestrian", "pedestrian", "bike", "traffic cone")
MOBILE: tuple[Kind, ...] = (*CARS, "motorcycle", "bike")
STREETS = list(dict.fromkeys(kind for kind in KINDS if not kind.hazard))
CLEARANCE_M = 0.3
TRIES = 8


@dataclass(frozen=True)
class Moment:
    road: Road
    ego: Body
    bodies: list[Body]


@dataclass(frozen=True, slots=True)
class _Extra:
    kind: Kind
    ahead_m: float
    left_m: float
    yaw_rad: float


def stage(dice: Dice, place: int) -> Moment:
    """The place in a split sets the kind of street, so that every seed gives the same mix."""
    scenario = generate_scenario(dice.randbytes(32), STREETS[place % len(STREETS)])
    step = dice.randrange(scenario.steps * 2 // 3)
    ego, bodies = scenario.ego_at(step), scenario.bodies_at(step)
    for propose in (_in_our_way, _close_pair, _facing_us, _on_course_to_meet_us, _askew, _askew):
        for _ in range(TRIES):
            new = [_body(extra, ego, dice) for extra in propose(dice)]
            taken = np.array([body.footprint for body in (ego, *bodies)])
            if not any(overlap(taken, body.footprint, margin_m=CLEARANCE_M).any() for body in new):
                bodies += new
                break
    return Moment(scenario.road, ego, dice.shuffled(bodies))


def _in_our_way(dice: Dice) -> Iterator[_Extra]:
    yield _Extra(dice.choice(SMALL), dice.uniform(7, 20), dice.within(0.6), _any_class(dice))


def _close_pair(dice: Dice) -> Iterator[_Extra]:
    ahead_m, left_m = dice.uniform(6.5, 8), dice.choice([-1, 1]) * dice.uniform(2.4, 2.7)
    for shift_m in (0.0, math.copysign(1.2, left_m)):
        kind: Kind = dice.choice(["pedestrian", "traffic cone"])
        yield _Extra(kind, ahead_m + dice.within(0.3), left_m + shift_m, _any_class(dice))


def _facing_us(dice: Dice) -> Iterator[_Extra]:
    range_m, bearing_rad = dice.uniform(11, 20), math.radians(dice.within(24))
    ahead_m, left_m = range_m * math.cos(bearing_rad), range_m * math.sin(bearing_rad)
    yield _Extra(dice.choice(MOBILE), ahead_m, left_m, bearing_rad + math.pi)


def _on_course_to_meet_us(dice: Dice) -> Iterator[_Extra]:
    run_m, angle_rad = dice.uniform(8, 14), dice.choice([-1, 1]) * math.radians(dice.uniform(25, 45))
    ahead_m, left_m = run_m * (1 + math.cos(angle_rad)), run_m * math.sin(angle_rad)
    yield _Extra(dice.choice(MOBILE), ahead_m, left_m, angle_rad + math.pi)


def _askew(dice: Dice) -> Iterator[_Extra]:
    """A random heading, so that standing across the lanes is no sign of a crash."""
    yield _Extra(dice.choice(MOBILE), dice.uniform(14, 38), dice.within(8), _any_class(dice))


def _any_class(dice: Dice) -> float:
    return math.radians(45 * dice.randrange(8) + dice.within(5))


def _body(extra: _Extra, ego: Body, dice: Dice) -> Body:
    cos, sin = math.cos(ego.heading_rad), math.sin(ego.heading_rad)
    x_m = ego.x_m + extra.ahead_m * cos - extra.left_m * sin
    y_m = ego.y_m + extra.ahead_m * sin + extra.left_m * cos
    color = dice.choice(LIVERIES.get(extra.kind, COLORS))
    return Body(extra.kind, color, SIZES_M[extra.kind], x_m, y_m, ego.heading_rad + extra.yaw_rad)
