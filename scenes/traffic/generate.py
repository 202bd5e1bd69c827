"""One seed, one scenario. The logged ego touches nothing, so there is always a safe way through."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from scenes.camera import Floats
from scenes.rooms.dice import Dice
from scenes.traffic.cast import ActorSet, populate
from scenes.traffic.footprints import overlap
from scenes.traffic.hazards import HAZARDS, Hazard, Meeting
from scenes.traffic.kinds import EGO_SIZE_M
from scenes.traffic.line import Line
from scenes.traffic.lookalikes import LOOKALIKES
from scenes.traffic.motion import STEPS, TIMES_S, dip, follow, travelled
from scenes.traffic.scenario import Actor, Scenario
from scenes.traffic.streets import START_M, Layout, build_road, plan_streets


@dataclass(frozen=True)
class ScenarioKind:
    """All that a place in a split fixes. When, where and on which side things happen is left to the seed."""

    layout: Layout
    hazard: str = ""
    lanes: tuple[int, ...] = (1, 1, 2)  # to choose from


KINDS = (
    ScenarioKind("bends"),
    ScenarioKind("bends", "crossing pedestrian"),
    ScenarioKind("T-junction", lanes=(1,)),
    ScenarioKind("bends", "hard braking"),
    ScenarioKind("crossroads"),
    ScenarioKind("crossroads", "crossing car"),
    ScenarioKind("bends"),
    ScenarioKind("bends", "blocked lane", lanes=(2,)),
    ScenarioKind("T-junction", lanes=(1,)),
    ScenarioKind("bends", "cut-in", lanes=(2,)),
    ScenarioKind("bends"),
    ScenarioKind("bends", "pull-out", lanes=(1,)),
)
CLEARANCE_M = 1.0  # that the logged ego keeps from a hazard
LATEST_ARRIVAL_S = 18.0  # of the logged ego, which then stands, so that a driver has time to spare
BRAKING_MPS2, SPEEDING_UP_MPS2 = 3.5, 0.8  # no more than the driving track's SLOW_DOWN and SPEED_UP give
# The ways in which it may yield: how long before the meeting, to what share of its speed, and for how long.
YIELDS = [(0.0, 1.0, 0.0), *product((1.5, 2.5), (0.0, 0.2, 0.4, 0.6), (0.5, 1.5, 3.0))]
PACES = np.linspace(0.6, 1.3, 15)  # of drivers that ordinary traffic keeps clear of, as shares of the log's


def generate_scenario(seed: bytes, kind: ScenarioKind | None = None) -> Scenario:
    """Without a kind, the seed chooses one."""
    dice = Dice(seed)
    kind = kind or dice.choice(KINDS)
    lanes, ego = dice.choice(kind.lanes), None
    while not ego:
        cruise_mps, meet_s, trip_s = _timetable(dice, kind)
        plan = plan_streets(dice, kind.layout, lanes=lanes, junction_m=START_M + cruise_mps * meet_s)
        meeting = Meeting(plan, cruise_mps, meet_s)
        hazard = HAZARDS[kind.hazard](dice, meeting) if kind.hazard else Hazard([])
        ego = _logged_ego(meeting, hazard, trip_m=cruise_mps * trip_s)
    cast = ActorSet(dice, ego, hazard.actors, _kept_free(ego, hazard))
    for lookalike in LOOKALIKES:
        if dice.chance(0.6):
            for extra in lookalike(dice, Meeting(plan, cruise_mps, dice.uniform(2.5, trip_s - 1))):
                cast.admit(*extra)
    populate(dice, cast, plan, cruise_mps)
    # A crossing is painted as often where nobody crosses.
    spare_m = plan.abreast(START_M + cruise_mps * dice.uniform(3, trip_s))
    crossing_m = hazard.crossing_m or (spare_m if not plan.side and dice.chance(0.3) else None)
    road = build_road(dice, plan, [crossing_m] if crossing_m else [])
    actors = tuple(dice.shuffled(cast.actors))
    return Scenario(STEPS, ego, actors, road, bool(kind.hazard), kind.layout, kind.hazard, off_road="road")


def _timetable(dice: Dice, kind: ScenarioKind) -> tuple[float, float, float]:
    """The ego's speed, and the seconds that it would take to the hazard or junction, and to the end."""
    if kind.layout == "T-junction":
        return dice.uniform(6, 7), (meet_s := dice.uniform(7.5, 12)), meet_s + dice.uniform(3.5, 5)
    trip_s = dice.uniform(13, 14.5) if kind.hazard else dice.uniform(14, 16)  # A hazard costs time.
    earliest_s, before_end_s = (4.0, 3.0) if kind.layout == "crossroads" else (3.0, 2.0)
    return dice.uniform(7.5, 8.5), dice.uniform(earliest_s, trip_s - before_end_s), trip_s


def _logged_ego(meeting: Meeting, hazard: Hazard, *, trip_m: float) -> Actor | None:
    """The quickest ego that keeps clear. None if there is none, or if the hazard is no danger."""
    route, cruise_mps = meeting.plan.route, meeting.cruise_mps
    danger = np.array([each.footprints(STEPS) for each in hazard.actors]).reshape(-1, STEPS, 5)
    if hazard.actors and not overlap(_ego(route, np.full(STEPS, cruise_mps)).footprints(STEPS), danger).any():
        return None
    rates = {"down_mps2": BRAKING_MPS2, "up_mps2": SPEEDING_UP_MPS2}
    profiles = [
        dip(cruise_mps, at_s=meeting.at_s - before_s, to_mps=share * cruise_mps, hold_s=hold_s, **rates)
        for before_s, share, hold_s in YIELDS
    ]
    for speeds in sorted(profiles, key=lambda speeds: -speeds.sum()):
        if (arrival_s := float(np.interp(trip_m, travelled(speeds), TIMES_S))) > LATEST_ARRIVAL_S:
            break
        stopping = np.minimum(speeds, BRAKING_MPS2 * (arrival_s + 1 - TIMES_S).clip(0))
        ego = _ego(hazard.way_round or route, stopping)
        if not overlap(ego.footprints(STEPS), danger, margin_m=CLEARANCE_M).any():
            return ego
    return None


def _ego(route: Line, speeds_mps: Floats) -> Actor:
    return Actor.of("sedan", "white", EGO_SIZE_M, follow(route, START_M + travelled(speeds_mps)))


def _kept_free(ego: Actor, hazard: Hazard) -> Floats:
    """Traffic does not react, so it must keep clear of a driver who is earlier or later than the log."""
    steps = np.outer(PACES, np.arange(STEPS)).round().astype(int).clip(0, STEPS - 1)
    drivers = ego.footprints(STEPS)[steps] + (0, 0, 0, 4.0, 1.2)
    if hazard.sight_line is None:
        return np.asarray(drivers)
    return np.concatenate([drivers, np.tile(hazard.sight_line, (1, STEPS, 1))])
