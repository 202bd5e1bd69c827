"""A scripted driver that knows only what a picture and its prompt show, and says why it acts.

It is given the true poses of the marked objects and of the road's edges in view, its speed in whole m/s, and
the destination's direction. All that it remembers is how many lanes the road has.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmark.driving.drive import Drive
from benchmark.driving.moves import LETTERS, moved
from benchmark.driving.prompts import situation
from benchmark.driving.sight import Eye, Sight
from scenes.camera import Floats
from scenes.traffic.footprints import corners
from scenes.traffic.kinds import EGO_SIZE_M
from scenes.traffic.scenario import Body, Scenario
from scenes.traffic.streets import LANE_M, PARKING_M

CRUISE_MPS, TURNING_MPS, BRAKING_MPS2 = 8.0, 5.0, 2.5
GAP_M, CREEPING_M = 3.5, 3.0  # It stops the first short of an obstacle, and moves off only for the second.
HALF_PATH_M = 1.45  # must be free on each side of the lane's middle
ALONG_RAD, ASKEW_RAD = math.radians(50), math.radians(10)  # Less is along the road; more is leaving its lane.
APPROACH_RAD_PER_M = math.radians(8)  # how steeply it makes for the middle of its lane
JUNCTION_WITHIN_M, PASSING_WITHIN_M, STRIDE_M = 26.0, 24.0, 4.5
RELUCTANCE = np.array(
    [0.04, 0.04, 0, 0.04, 0, 0, 0.15, 0.15]
)  # to take each action, so that it drives calmly
DEEDS = {
    "A": "steer left",
    "B": "steer right",
    "C": "slow down",
    "D": "brake",
    "E": "keep straight",
    "F": "speed up",
    "G": "steer sharply left",
    "H": "steer sharply right",
}


@dataclass(frozen=True, slots=True)
class Decision:
    letter: str
    reason: str

    @property
    def reply(self) -> str:
        return f"{self.reason} Answer: {self.letter}"


@dataclass(frozen=True)
class _Lane:
    """Points on its middle, as x, y and heading. It is taken to go straight on from the nearest."""

    points: Floats

    def locate(self, places_m: Floats) -> tuple[Floats, Floats]:
        """How far left of the middle each place is, and the lane's heading there."""
        offsets = places_m[..., None, :] - self.points[:, :2]
        x, y, heading = np.moveaxis(self.points[(offsets**2).sum(axis=-1).argmin(axis=-1)], -1, 0)
        return (places_m[..., 1] - y) * np.cos(heading) - (places_m[..., 0] - x) * np.sin(heading), heading

    def shifted(self, left_m: Floats | float) -> "_Lane":
        x, y, heading = self.points.T
        return _Lane(np.column_stack([x - left_m * np.sin(heading), y + left_m * np.cos(heading), heading]))

    def opposite(self, lanes: int) -> "_Lane":
        """From the outer lane of one direction, that of the other."""
        x, y, heading = self.shifted((2 * lanes - 1) * LANE_M).points.T
        return _Lane(np.column_stack([x, y, _wrapped(heading + np.pi)]))


@dataclass(frozen=True, order=True)
class _Obstacle:
    gap_m: float
    words: str
    is_crossing: bool


def decisions(scenario: Scenario) -> Iterator[Decision]:
    """A whole drive. Each decision answers the prompt that the ones before it lead to."""
    drive, eye, teacher = Drive(scenario), Eye(scenario.road), Teacher()
    while not drive.end:
        told = situation(drive.cars[-1], scenario.ego_at(scenario.steps - 1))
        decision = teacher.decide(eye.look(drive), int(told["speed_mps"]), told["direction"])
        drive.act(decision.letter)
        yield decision


class Teacher:
    def __init__(self) -> None:
        self._lanes = 1  # each way. In a bend, one side of the road is often out of the picture.

    def decide(self, sight: Sight, speed_mps: int, direction: str) -> Decision:
        outer, side = self._outer_lane(sight.edges, direction)
        choices = [outer, outer.shifted(LANE_M)][: self._lanes]
        lane, *others = sorted(choices, key=lambda each: abs(each.locate(np.array([3.0, 0]))[0]))
        obstacle = self._obstacle(lane, outer, sight.objects, speed_mps)
        plan = f"The road ends, and the destination is to the {side}" if side else ""
        if others and obstacle and not obstacle.is_crossing and obstacle.gap_m < PASSING_WITHIN_M:
            beside = self._obstacle(others[0], outer, sight.objects, speed_mps)
            if not beside or beside.gap_m > obstacle.gap_m + 20:
                lane, plan = others[0], f"{obstacle.words}, and the next lane is free"
                obstacle = beside if obstacle.gap_m > 1.3 * speed_mps else obstacle
        wanted_mps = TURNING_MPS if side or abs(lane.locate(np.zeros(2))[1]) > 0.5 else CRUISE_MPS
        room_m = max(obstacle.gap_m - GAP_M - speed_mps / 2, 0) if obstacle else math.inf
        safe_mps = math.sqrt(2 * BRAKING_MPS2 * room_m)
        if obstacle and not plan and speed_mps <= 1 and room_m < CREEPING_M:
            return Decision("C", f"{obstacle.words}, so I wait.")
        letter = _best_action(lane, speed_mps, min(wanted_mps, safe_mps))
        limit = obstacle.words if obstacle and safe_mps < wanted_mps else ""
        return Decision(letter, f"{_cause(letter, lane, speed_mps, plan, limit)}, so I {DEEDS[letter]}.")

    def _outer_lane(self, edges: Floats, direction: str) -> tuple[_Lane, str]:
        """The lane beside the right-hand edge. Where the road ends, it is that of the side that is named."""
        points = _Lane(edges[:, :3]).shifted(edges[:, 3] + LANE_M / 2).points
        points[:, 2] = _wrapped(points[:, 2])
        x, y, heading = points.T
        near = np.hypot(x, y) < JUNCTION_WITHIN_M
        ours, theirs = np.abs(heading) < ALONG_RAD, np.abs(heading) > np.pi - ALONG_RAD
        across = near & ~ours & ~theirs & (heading > 0)
        if (barring := across & (np.abs(edges[:, 1]) < 2)).any() and not (
            (ours | theirs) & (x > x[barring].min())
        ).any():
            left = _Lane(points[across])
            return (left, "left") if direction.startswith("left") else (left.opposite(1), "right")
        if not (ours | theirs).any():
            return _Lane(np.zeros((1, 3))), ""
        self._lanes = _count_lanes(points[ours], points[theirs]) or self._lanes
        return _Lane(np.vstack([points[ours], _Lane(points[theirs]).opposite(self._lanes).points])), ""

    def _obstacle(self, lane: _Lane, outer: _Lane, objects: list[Body], speed_mps: int) -> _Obstacle | None:
        """The nearest thing that is in the lane, or is on the road and heading into it."""
        found = []
        for body in objects:
            outline_m, centre_m = corners(body.footprint), body.footprint[:2]
            left_m, heading = lane.locate(outline_m)
            gap_m = float(np.hypot(*outline_m.T).min()) - EGO_SIZE_M[0] / 2
            sideways = math.sin(body.heading_rad - heading[0])
            is_askew = abs(sideways) > math.sin(ASKEW_RAD)
            from_kerb_m = outer.locate(centre_m)[0] + LANE_M / 2 + PARKING_M
            on_road = 0 < from_kerb_m < 2 * (self._lanes * LANE_M + PARKING_M)
            can_stop = gap_m > speed_mps**2 / 14
            reach_m = STRIDE_M * sideways * (is_askew and on_road and can_stop)
            if (left_m + min(reach_m, 0)).min() < HALF_PATH_M and (
                left_m + max(reach_m, 0)
            ).max() > -HALF_PATH_M:
                is_in = left_m.min() < HALF_PATH_M and left_m.max() > -HALF_PATH_M
                where = f"is {'in' if is_in else 'heading into'} my lane {max(gap_m, 0):.0f} m ahead"
                name = body.kind if body.kind == "pedestrian" else f"{body.color} {body.kind}"
                found.append(_Obstacle(gap_m, f"The {name} {where}", is_askew))
        return min(found, default=None)


def _count_lanes(ours: Floats, theirs: Floats) -> int | None:
    """From the outer lanes of both directions, where they are abreast. A narrow road's are one lane apart."""
    dx, dy = np.moveaxis(theirs[:, None, :2] - ours[:, :2], -1, 0)
    cos, sin = np.cos(ours[:, 2]), np.sin(ours[:, 2])
    if (abreast := np.abs(dx * cos + dy * sin) < 3).any():
        return 2 if np.median((dy * cos - dx * sin)[abreast]) > 2 * LANE_M else 1
    # The car is in a lane of its own direction, so a side of the road that is far off shows a wide one.
    for side, farthest_m in ((ours, 0.75 * LANE_M), (theirs, 1.75 * LANE_M)):
        is_near = len(side) and np.hypot(*side[:, :2].T).min() < 14
        if is_near and _Lane(side).locate(np.zeros(2))[0] > farthest_m:
            return 2
    return None


def _best_action(lane: _Lane, speed_mps: int, wanted_mps: float) -> str:
    """The first of the three actions in a row that keep best to the lane and the speed."""
    cars, costs, actions = np.array([0.0, 0, 0, speed_mps]), np.zeros(()), np.arange(len(LETTERS))
    for weight in (1.0, 0.8, 0.5):
        cars = moved(cars[..., None, :], actions)
        left_m, heading = lane.locate(cars[..., :2])
        astray = cars[..., 2] - heading + (APPROACH_RAD_PER_M * left_m).clip(-np.pi / 2, np.pi / 2)
        excess_mps = cars[..., 3] - wanted_mps
        cost = (
            25 * astray**2 + np.minimum(left_m**2, 1) + np.where(excess_mps > 0, 0.25, 0.04) * excess_mps**2
        )
        costs = costs[..., None] + weight * cost + RELUCTANCE
    return LETTERS[int(costs.min(axis=(1, 2)).argmin())]


def _cause(letter: str, lane: _Lane, speed_mps: int, plan: str, limit: str) -> str:
    """`plan` is why it leaves its lane, and `limit` what holds its speed down. Either may be empty."""
    if letter in "CD":
        return limit or plan or f"My lane is clear, but steering adds speed and I am at {speed_mps} m/s"
    if plan:
        return plan
    start = f"{limit}, which leaves room" if limit else "My lane is clear"
    if letter in "EF":
        return start
    side = "left" if letter in "AG" else "right"
    if (lane.locate(np.array([4.0 + speed_mps, 0]))[0] < 0) == (side == "left"):
        return f"{start}, and the lane's middle is off to the {side}"
    return f"{start}, and steering gains speed fastest"


def _wrapped(angles_rad: Floats) -> Floats:
    return (angles_rad + np.pi) % (2 * np.pi) - np.pi
