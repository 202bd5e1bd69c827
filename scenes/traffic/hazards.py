"""Dangers, each timed to meet an ego that holds its speed, and to be in view well before."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scenes.camera import Floats
from scenes.rooms.dice import Dice
from scenes.traffic.cast import CARS, actor
from scenes.traffic.motion import TIMES_S, dip, follow, travelled
from scenes.traffic.scenario import Actor
from scenes.traffic.streets import CROSSING_M, LANE_M, START_M, StreetPlan


@dataclass(frozen=True)
class Hazard:
    actor: Actor
    crossing_m: float | None = None  # along the main street, if it needs one painted


def hard_braking(dice: Dice, plan: StreetPlan, cruise_mps: float) -> Hazard:
    at_s, hold_s = dice.uniform(1, 3), dice.uniform(1.5, 3)
    speeds = dip(cruise_mps, at_s=at_s, to_mps=0, hold_s=hold_s, down_mps2=6.5, up_mps2=2)
    along_m = START_M + 6 + cruise_mps * dice.uniform(1.0, 1.5) + travelled(speeds)
    return Hazard(actor(dice, dice.choice([*CARS, "truck"]), follow(plan.route, along_m)))


def cut_in(dice: Dice, plan: StreetPlan, cruise_mps: float) -> Hazard:
    """From the next lane, or from the parking strip."""
    meet_s, slow_mps = dice.uniform(3.5, 5), cruise_mps * dice.uniform(0.3, 0.45)
    speeds = np.interp(TIMES_S, [meet_s + 1.5, meet_s + 5], [slow_mps, cruise_mps])
    along_m = START_M + (cruise_mps - slow_mps) * meet_s + 4 + travelled(speeds)
    from_m = plan.main.parking - plan.main.lane(0) if plan.main.lanes == 1 else LANE_M * (2 * plan.lane - 1)
    left_m = from_m * (1 - _eased((TIMES_S - meet_s + 3.2) / 3))
    return Hazard(actor(dice, dice.choice(CARS), follow(plan.route, along_m, left_m)))


def crossing_pedestrian(dice: Dice, plan: StreetPlan, cruise_mps: float) -> Hazard:
    gap_m = plan.main.gap_m
    along_m = gap_m[0] - CROSSING_M / 2 - 0.5 if gap_m else START_M + cruise_mps * dice.uniform(3.5, 5.5)
    meet_s = (along_m - START_M - 2) / cruise_mps
    left_m = dice.choice([-1, 1]) * dice.uniform(1.1, 1.6) * (TIMES_S - meet_s)
    walker = actor(dice, "pedestrian", follow(plan.route, along_m, left_m))
    painted = not gap_m and dice.chance(0.6)
    return Hazard(walker, _abreast(plan, along_m) if painted else None)


def crossing_car(dice: Dice, plan: StreetPlan, cruise_mps: float) -> Hazard:
    """A car that creeps over the junction.

    A faster one on a collision course would stay out of the picture.
    """
    assert plan.side
    street = dice.choice([plan.side, plan.side.reversed()])
    x_m, start_y_m = street.middle.at(0, street.lane(0))
    meet_s, there_m = (x_m - START_M - 2) / cruise_mps, abs(plan.main.lane(plan.lane) - start_y_m)
    along_m = there_m + cruise_mps * dice.uniform(0.3, 0.4) * (TIMES_S - meet_s)
    return Hazard(actor(dice, dice.choice(CARS), follow(street.middle, along_m, street.lane(0))))


HAZARDS: dict[str, Callable[[Dice, StreetPlan, float], Hazard]] = {
    "hard braking": hard_braking,
    "cut-in": cut_in,
    "crossing pedestrian": crossing_pedestrian,
    "crossing car": crossing_car,
}


def hazards_of(layout: str) -> list[str]:
    return [name for name in HAZARDS if name != ("cut-in" if layout == "junction" else "crossing car")]


def _eased(share: Floats) -> Floats:
    return np.asarray((1 - np.cos(np.pi * share.clip(0, 1))) / 2)


def _abreast(plan: StreetPlan, along_route_m: float) -> float:
    """A lane is longer or shorter than the middle of a bend, but has the same points."""
    return float(np.interp(along_route_m, plan.route.distances_m, plan.main.middle.distances_m))
