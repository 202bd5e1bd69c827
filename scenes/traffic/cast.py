"""The ordinary life of a generated street: traffic, parked cars, people and road works."""

import math
from collections.abc import Sequence

import numpy as np

from scenes.camera import Floats
from scenes.rooms.dice import Dice
from scenes.traffic.footprints import overlap
from scenes.traffic.kinds import COLORS, LIVERIES, SIZES_M, Kind
from scenes.traffic.motion import STEPS, TIMES_S, follow
from scenes.traffic.scenario import Actor
from scenes.traffic.streets import PAVEMENT_M, START_M, Street, StreetPlan

CARS: tuple[Kind, ...] = ("hatchback", "sedan", "sports car", "SUV", "pickup")
TRAFFIC: tuple[Kind, ...] = (*CARS, *CARS, "truck", "truck", "bus", "police car", "ambulance", "motorcycle")
REACH_M = 90.0  # of the ego's route: nothing is placed that stays farther off
TOUCHING_WITHIN_M = 14.0  # No two footprints whose centres are farther apart are long enough to touch.


def actor(dice: Dice, kind: Kind, states: Floats) -> Actor:
    return Actor.of(kind, dice.choice(LIVERIES.get(kind, COLORS)), SIZES_M[kind], states)


class ActorSet:
    """Admits an actor only if it never touches one that is already there, nor the space that is kept free."""

    def __init__(self, dice: Dice, ego: Actor, staged: Sequence[Actor], kept_free: Floats) -> None:
        """`kept_free` is footprints, as (any, steps, 5)."""
        self.actors, self._dice, self._ego_m = list(staged), dice, ego.states(STEPS)[:, :2]
        self._taken = np.concatenate([kept_free, [each.footprints(STEPS) for each in (ego, *staged)]])

    def admit(self, kind: Kind, states: Floats) -> None:
        if not (np.hypot(*(states[:, :2] - self._ego_m).T) < REACH_M).any() or self._vanishes_in_view(states):
            return
        footprints = (new := actor(self._dice, kind, states)).footprints(STEPS)
        dx, dy = (self._taken[..., axis] - footprints[:, axis] for axis in (0, 1))
        near = np.nonzero(dx * dx + dy * dy < TOUCHING_WITHIN_M**2)
        if not overlap(self._taken[near], footprints[near[1]], margin_m=0.25).any():
            self.actors.append(new)
            self._taken = np.concatenate([self._taken, [footprints]])

    def _vanishes_in_view(self, states: Floats) -> bool:
        there = states[~np.isnan(states[:, 0]), :2]
        return len(there) < STEPS and bool(np.hypot(*(self._ego_m - there[-1]).T).min() < 0.75 * START_M)


def populate(dice: Dice, cast: ActorSet, plan: StreetPlan, cruise_mps: float) -> None:
    busy = dice.uniform(0.8, 1.3)
    if dice.chance(0.6):
        _road_works(dice, cast, plan.main, START_M + dice.uniform(15, 110))
    for street in plan.streets:
        # A driver has no mirror, so nothing comes up from behind it.
        from_m, paces = (START_M + 22, (1.15, 1.45)) if street is plan.main else (0.0, (0.9, 1.35))
        spacing_m = (30 if street is plan.main else 22) / busy
        for lane in range(street.lanes):
            speed_mps = cruise_mps * dice.uniform(*paces)
            for along_m in _spots(dice, from_m, street.middle.length_m, spacing_m):
                moving = follow(street.middle, along_m + speed_mps * TIMES_S, street.lane(lane))
                cast.admit(dice.choice(TRAFFIC), moving)
        for start_m, stop_m in street.stretches_m(8):
            _roadside(dice, cast, street, (start_m, stop_m), busy)


def _roadside(dice: Dice, cast: ActorSet, street: Street, span_m: tuple[float, float], busy: float) -> None:
    line, kerb_m = street.middle, -street.half_width_m
    for along_m in _spots(dice, *span_m, 110 / busy):
        cast.admit("bike", follow(line, along_m + dice.uniform(2, 4) * TIMES_S, street.parking))
    for along_m in _spots(dice, *span_m, 18 / busy):
        if dice.chance(0.25):  # nose in or out, in a drive
            states = follow(line, along_m, kerb_m - 2.4, turned_rad=dice.choice([-1, 1]) * math.pi / 2)
        elif dice.chance(0.25):  # aslant, half on the pavement
            states = follow(line, along_m, kerb_m - 0.6, turned_rad=dice.choice([-3, -1, 1, 3]) * math.pi / 4)
        else:
            states = follow(line, along_m, street.parking)
        cast.admit(dice.choice(CARS), states)
    for along_m in _spots(dice, *span_m, 34 / busy):
        pace_mps = dice.choice([-1, 0, 1]) * dice.uniform(1.0, 1.6)
        left_m, turned_rad = kerb_m - dice.uniform(0.5, PAVEMENT_M - 0.5), dice.within(math.pi)
        walk = follow(line, along_m + pace_mps * TIMES_S, left_m, turned_rad=0 if pace_mps else turned_rad)
        cast.admit("pedestrian", walk)


def _road_works(dice: Dice, cast: ActorSet, street: Street, along_m: float) -> None:
    if street.gap_m and street.gap_m[0] - 22 < along_m < street.gap_m[1] + 6:
        along_m = street.gap_m[1] + 8
    cast.admit("warning sign", follow(street.middle, along_m, street.parking))
    for place in range(dice.randint(2, 4)):
        cast.admit("traffic cone", follow(street.middle, along_m + 3 + 2.5 * place, street.parking + 0.8))
    cast.admit("traffic barrier", follow(street.middle, along_m + 14, street.parking))


def _spots(dice: Dice, start_m: float, stop_m: float, spacing_m: float) -> list[float]:
    return [dice.uniform(start_m, stop_m) for _ in range(round((stop_m - start_m) / spacing_m))]
