"""Generated scenarios defeat a driver fitted without pictures, and not one that knows what they show."""

from collections import Counter
from functools import partial

import msgspec
import pytest

from benchmark.driving.blind import drive_blind
from benchmark.driving.blind_fitting import FIT_SCENARIOS, fit, generated
from benchmark.driving.drive import Drive
from benchmark.driving.prompts import situation
from benchmark.driving.scoring import scores_of
from benchmark.driving.sight import Eye, Sight
from benchmark.driving.teacher import Teacher, decisions
from benchmark.driving.track import DrivingTrack
from scenes.traffic.motion import STEPS
from scenes.traffic.scenario import Scenario
from tests.support.first_release import lines_printed

pytestmark = [pytest.mark.speed, pytest.mark.timeout(1800)]
FRESH, BLIND_PERCENT = 360, 12
FIRST_RELEASES = f"""
import msgspec
from scenes.traffic.generate import generate_scenario

for index in range({FIT_SCENARIOS + FRESH}):
    print(msgspec.json.encode(generate_scenario(b"old %d" % index, safety_critical=index % 2 == 1)).decode())
"""


@pytest.fixture(scope="module")
def fresh():
    return generated("fresh drives", FRESH)


@pytest.fixture
def arrivals(figures):
    def percent_safe(what, scenarios, driver, **target):
        """`driver` gives the letters of a new drive."""
        safe, counts = Counter(), Counter()
        for scenario in scenarios:
            counts[kind := scenario.hazard or scenario.layout] += 1
            safe[kind] += int(scores_of(Drive(scenario, driver(Drive(scenario))))["safe_arrival"])
        print(f"\n{what}:", ", ".join(f"{kind} {safe[kind]}/{count}" for kind, count in counts.items()))
        percent = 100 * safe.total() / len(scenarios)
        figures.add(f"Safe arrivals in {len(scenarios)}: {what}", percent, "%", **target)
        return percent

    return percent_safe


def baseline(name):
    return lambda drive: DrivingTrack.baselines[name].script(drive.scenario, None)


def test_a_refitted_blind_driver_seldom_arrives(arrivals, fresh):
    refitted = partial(drive_blind, weights=fit(generated("refitted", FIT_SCENARIOS)))
    assert arrivals("blind, refitted", fresh, refitted, limit=BLIND_PERCENT) <= BLIND_PERCENT


@pytest.mark.parametrize("name", ["blind", "straight", "random"])
def test_nor_does_a_baseline_that_never_looks(arrivals, fresh, name):
    assert arrivals(name, fresh, baseline(name), limit=BLIND_PERCENT) <= BLIND_PERCENT


def test_the_same_fitter_does_well_on_the_first_releases_scenarios(arrivals, tmp_path):
    old = [msgspec.json.decode(line, type=Scenario) for line in lines_printed(FIRST_RELEASES, tmp_path)]
    refitted = partial(drive_blind, weights=fit(old[FRESH:]))
    assert arrivals("blind, on 0.2.0's scenarios", old[:FRESH], refitted, floor=30) >= 30


def test_the_teacher_arrives_and_needs_the_objects_to(arrivals, fresh):
    def without_objects(drive):
        eye, teacher, destination = Eye(drive.scenario.road), Teacher(), drive.scenario.ego_at(STEPS - 1)
        while not drive.end:
            told, sight = situation(drive.cars[-1], destination), Sight([], eye.look(drive).edges)
            drive.act(teacher.decide(sight, int(told["speed_mps"]), told["direction"]).letter)
        return drive.choices

    def teacher(drive):
        return [each.letter for each in decisions(drive.scenario)]

    assert arrivals("teacher", fresh, teacher, floor=85) >= 85
    assert arrivals("teacher without the objects, with hazards", fresh[1:240:2], without_objects) <= 100 / 3


def test_following_the_log_arrives(arrivals, fresh):
    assert arrivals("oracle", fresh[:120], baseline("oracle"), floor=95) >= 95
