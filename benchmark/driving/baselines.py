"""Scripted drivers. None is sent a picture."""

import math
from collections.abc import Iterator
from functools import partial

from benchmark.driving.blind import drive_blind, stored_weights
from benchmark.driving.drive import STEPS_PER_DECISION, Drive
from benchmark.metavqa.vehicle import ACTIONS, roll_out
from benchmark.track import Baseline, Script
from scenes.render import Renderer
from scenes.rooms.dice import Dice
from scenes.traffic.scenario import Body, Scenario

LOOK_AHEAD_S = 0.6  # how far a wrong heading or speed is carried forward, to weigh it against a wrong place


def _always(letter: str, scenario: Scenario, renderer: Renderer) -> Script:
    while True:
        yield letter


def _random(scenario: Scenario, renderer: Renderer) -> Script:
    dice = Dice(scenario.ego.packed)  # so that a resumed episode goes on as it would have
    while True:
        yield dice.choice(list(ACTIONS))


def _blind(scenario: Scenario, renderer: Renderer) -> Script:
    for letter in drive_blind(Drive(scenario), stored_weights()):  # noqa: UP028  A script is sent prompts.
        yield letter


def _teacher(scenario: Scenario, renderer: Renderer) -> Script:
    from benchmark.driving.teacher import decisions  # slow to load, and seldom needed

    for decision in decisions(scenario):
        yield decision.reply


def _oracle(scenario: Scenario, renderer: Renderer) -> Script:
    for letter in follow_the_log(Drive(scenario)):  # noqa: UP028  A script is sent prompts.
        yield letter


def follow_the_log(drive: Drive) -> Iterator[str]:
    """Drives to the end, each time by the first of the two actions that keep nearest to the logged ego."""
    scenario = drive.scenario

    def miss(car: Body, step: int, depth: int) -> tuple[float, str]:
        step += STEPS_PER_DECISION
        aim_m, options = _headed_for(scenario.ego_at(min(step, scenario.steps - 1))), []
        for letter, action in ACTIONS.items():
            moved = roll_out(car, action, STEPS_PER_DECISION)[-1]
            later = miss(moved, step, depth - 1)[0] if depth > 1 else 0.0
            options.append((math.dist(_headed_for(moved), aim_m) ** 2 + later, letter))
        return min(options)

    while not drive.end:
        drive.act(letter := miss(drive.cars[-1], drive.step, depth=2)[1])
        yield letter


def _headed_for(car: Body) -> tuple[float, float]:
    reach_m = 1 + LOOK_AHEAD_S * car.speed_mps
    return car.x_m + reach_m * math.cos(car.heading_rad), car.y_m + reach_m * math.sin(car.heading_rad)


BASELINES: dict[str, Baseline[Scenario]] = {
    "random": Baseline("Random actions", _random, looks=False),
    "brake": Baseline("Always brake", partial(_always, "D"), looks=False),
    "straight": Baseline("Always straight", partial(_always, "E"), looks=False),
    "blind": Baseline("Blind driver", _blind, looks=False),
    "teacher": Baseline("Knows what is in view", _teacher, reads_truth=True, looks=False),
    "oracle": Baseline("Follows the log", _oracle, reads_truth=True, looks=False),
}
