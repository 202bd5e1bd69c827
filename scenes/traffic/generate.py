"""One seed, one scenario. The logged ego touches nothing, so there is always a safe way through."""

from itertools import product

import numpy as np

from scenes.camera import Floats
from scenes.rooms.dice import Dice
from scenes.traffic.cast import CARS, ActorSet, populate
from scenes.traffic.footprints import overlap
from scenes.traffic.hazards import HAZARDS, hazards_of
from scenes.traffic.kinds import EGO_SIZE_M
from scenes.traffic.line import Line
from scenes.traffic.motion import STEPS, TIMES_S, dip, follow, travelled
from scenes.traffic.scenario import Actor, Scenario
from scenes.traffic.streets import LAYOUTS, START_M, build_road, plan_streets

CLEARANCE_M = 1.5  # that the logged ego keeps from a hazard
# The ways in which it may yield: when, to what share of its speed, and for how long.
YIELDS = list(product((1.0, 2.0, 3.0, 4.0), (0.0, 0.2, 0.4, 0.6), (0.5, 1.5, 3.0)))


def generate_scenario(
    seed: bytes, *, layout: str | None = None, safety_critical: bool | None = None
) -> Scenario:
    """What is not given is drawn from the seed."""
    dice = Dice(seed)
    layout = layout or dice.choice(LAYOUTS)
    critical = dice.chance(0.5) if safety_critical is None else safety_critical
    name = dice.choice(hazards_of(layout)) if critical else ""
    while True:
        plan = plan_streets(dice, layout, may_turn=not critical)
        cruise_mps = dice.uniform(5.5, 7) if plan.turns else dice.uniform(7, 11.5)
        hazard = HAZARDS[name](dice, plan, cruise_mps) if name else None
        steady = _ego(plan.route, np.full(STEPS, cruise_mps))
        if ego := _yielding(plan.route, cruise_mps, steady, hazard.actor) if hazard else steady:
            break
    cast = ActorSet(dice, ego, [hazard.actor] if hazard else [])
    if dice.chance(0.4):  # A follower, so that stopping for good is not safe.
        behind_m = START_M - 2.5 * cruise_mps - 8
        speeds = np.interp(TIMES_S - 1, TIMES_S, ego.states(STEPS)[:, 3])
        cast.admit(dice.choice(CARS), follow(plan.route, behind_m + travelled(speeds)))
    populate(dice, cast, plan, cruise_mps)
    road = build_road(dice, plan, [hazard.crossing_m] if hazard and hazard.crossing_m else [])
    return Scenario(STEPS, ego, tuple(dice.shuffled(cast.actors)), road, critical, layout, name)


def _ego(route: Line, speeds_mps: Floats) -> Actor:
    return Actor.of("sedan", "white", EGO_SIZE_M, follow(route, START_M + travelled(speeds_mps)))


def _yielding(route: Line, cruise_mps: float, steady: Actor, hazard: Actor) -> Actor | None:
    """The ego that gets farthest and keeps clear. None if there is none, or if it need not yield at all."""
    danger = hazard.footprints(STEPS)
    if not overlap(steady.footprints(STEPS), danger).any():
        return None
    # It regains speed no faster than the driving track's SPEED_UP does.
    profiles = [
        dip(cruise_mps, at_s=at_s, to_mps=share * cruise_mps, hold_s=hold_s, down_mps2=3.5, up_mps2=0.8)
        for at_s, share, hold_s in YIELDS
    ]
    for speeds in sorted(profiles, key=lambda speeds: -speeds.sum()):
        if not overlap((ego := _ego(route, speeds)).footprints(STEPS), danger, margin_m=CLEARANCE_M).any():
            return ego
    return None
