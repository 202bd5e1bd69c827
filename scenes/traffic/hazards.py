"""Dangers. Each is timed to meet an ego that keeps its lane and speed, and one picture shows it coming."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scenes.camera import Floats
from scenes.rooms.dice import Dice
from scenes.traffic.cast import CARS, actor
from scenes.traffic.line import Line
from scenes.traffic.motion import TIMES_S, dip, follow, travelled
from scenes.traffic.scenario import Actor
from scenes.traffic.streets import PARKING_M, START_M, Street, StreetPlan

CAR_M = 4.5  # between the centres of two cars that touch, nose to tail
LANE_CHANGE_M = 26.0


@dataclass(frozen=True)
class Meeting:
    """When and where the ego comes upon something, if it holds its speed."""

    plan: StreetPlan
    cruise_mps: float
    at_s: float

    @property
    def at_m(self) -> float:
        return START_M + self.cruise_mps * self.at_s

    def reached_by(self, speeds_mps: Floats) -> Floats:
        """Distances along the route, of a car at these speeds whose tail the ego then touches."""
        along_m = travelled(speeds_mps)
        return along_m - float(np.interp(self.at_s, TIMES_S, along_m)) + self.at_m + CAR_M


@dataclass(frozen=True)
class Hazard:
    actors: list[Actor]
    crossing_m: float | None = None  # along the main street, if it needs one painted
    way_round: Line | None = None  # if the ego must leave its lane
    sight_line: Floats | None = None  # a footprint in which nothing may stand, lest it hide the danger


def hard_braking(dice: Dice, meeting: Meeting) -> Hazard:
    cruise_mps, headway_s = meeting.cruise_mps, dice.uniform(1.6, 2.2)
    at_s, hold_s = meeting.at_s - headway_s - 0.6, dice.uniform(1.5, 3)
    speeds = dip(cruise_mps, at_s=at_s, to_mps=0, hold_s=hold_s, down_mps2=6.5, up_mps2=2)
    states = follow(meeting.plan.route, meeting.reached_by(speeds))
    return Hazard([actor(dice, dice.choice([*CARS, "truck"]), states)])


def cut_in(dice: Dice, meeting: Meeting) -> Hazard:
    slow_mps = meeting.cruise_mps * dice.uniform(0.3, 0.45)
    speeds = np.interp(TIMES_S - meeting.at_s, [1.5, 5], [slow_mps, meeting.cruise_mps])
    return _merging(dice, meeting, speeds, from_m=meeting.plan.next_lane_m)


def pull_out(dice: Dice, meeting: Meeting) -> Hazard:
    plan, slow_mps = meeting.plan, dice.uniform(2.3, 2.9)
    speeds = np.interp(
        TIMES_S - meeting.at_s, [-4.5, -3, 1.5, 5], [0, slow_mps, slow_mps, meeting.cruise_mps]
    )
    return _merging(dice, meeting, speeds, from_m=plan.main.parking - plan.main.lane(plan.lane))


def _merging(dice: Dice, meeting: Meeting, speeds_mps: Floats, *, from_m: float) -> Hazard:
    along_m = meeting.reached_by(speeds_mps)
    left_m = from_m * _eased((meeting.at_m + CAR_M + 1.5 - along_m) / 10)
    return Hazard([actor(dice, dice.choice(CARS), follow(meeting.plan.route, along_m, left_m))])


def crossing_pedestrians(dice: Dice, meeting: Meeting) -> Hazard:
    """They wait at the kerb until it is time, as their look-alikes do for good."""
    main, along_m = meeting.plan.main, meeting.plan.abreast(meeting.at_m + CAR_M / 2)
    pace_mps, count = dice.choice([-1, 1]) * dice.uniform(1.1, 1.5), dice.randint(1, 3)
    lane_m, walkers = main.lane(meeting.plan.lane), []
    for place in (np.arange(count) - (count - 1) / 2).tolist():
        left_m = lane_m + pace_mps * (TIMES_S - meeting.at_s - 0.9 * place)
        walkers.append(
            actor(dice, "pedestrian", walking_across(main, along_m + 1.1 * place, left_m, pace_mps))
        )
    before_m = along_m - 9
    strip = np.array([*main.middle.at(before_m, main.parking), main.middle.headings(before_m), 14, PARKING_M])
    return Hazard(walkers, along_m if dice.chance(0.5) else None, sight_line=strip)


def walking_across(street: Street, along_m: float, left_m: Floats | float, leftwards: float) -> Floats:
    """The states of someone who faces across the street, and goes no farther than either pavement."""
    kerb_m = street.half_width_m + 0.6
    states = follow(street.middle, along_m, np.clip(left_m, -kerb_m, kerb_m))
    states[:, 2] = street.middle.headings(along_m) + math.copysign(math.pi / 2, leftwards)
    return states


def crossing_car(dice: Dice, meeting: Meeting) -> Hazard:
    """A car that creeps over the junction.

    A faster one on a collision course would stay out of the picture.
    """
    plan = meeting.plan
    street = dice.choice(plan.streets[2:])
    lane_m = street.middle.at(np.arange(0, street.middle.length_m, 1.0), street.lane(0))
    gaps_m = np.linalg.norm(lane_m[:, None] - plan.route.points_m, axis=2)
    there_m, point = np.unravel_index(gaps_m.argmin(), gaps_m.shape)
    at_s = (plan.route.distances_m[point] - START_M - CAR_M / 2) / meeting.cruise_mps
    along_m = there_m + meeting.cruise_mps * dice.uniform(0.25, 0.35) * (TIMES_S - at_s)
    return Hazard([actor(dice, dice.choice(CARS), follow(street.middle, along_m, street.lane(0)))])


def blocked_lane(dice: Dice, meeting: Meeting) -> Hazard:
    route, at_m = meeting.plan.route, max(meeting.at_m, START_M + LANE_CHANGE_M + 6)
    share = _eased((route.distances_m - at_m + LANE_CHANGE_M + 4) / LANE_CHANGE_M)
    way_round = Line(route.at(route.distances_m, meeting.plan.next_lane_m * share))
    blocks = [
        actor(dice, dice.choice(["warning sign", "traffic barrier"]), follow(route, at_m + 2)),
        actor(dice, dice.choice([*CARS, "truck", "truck"]), follow(route, at_m + 8)),
    ]
    return Hazard(blocks, way_round=way_round)


HAZARDS: dict[str, Callable[[Dice, Meeting], Hazard]] = {
    "hard braking": hard_braking,
    "cut-in": cut_in,
    "pull-out": pull_out,
    "crossing pedestrian": crossing_pedestrians,
    "crossing car": crossing_car,
    "blocked lane": blocked_lane,
}


def _eased(share: Floats) -> Floats:
    return np.asarray((1 - np.cos(np.pi * share.clip(0, 1))) / 2)
