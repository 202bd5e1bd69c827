"""A scenario names its off-road rule, and the prompt tells it."""

import json
from itertools import chain, repeat

import msgspec
import pytest
from msgspec.structs import replace

from benchmark.driving.drive import Drive
from benchmark.driving.scoring import scores_of
from benchmark.driving.sight import Eye
from benchmark.driving.teacher import Teacher
from benchmark.driving.track import DrivingTrack
from benchmark.runs.scoring import score_folder
from scenes.traffic.generate import ScenarioKind, generate_scenario
from scenes.traffic.scenario import Feature, Road, Scenario
from tests.support.traffic import add_driving_split, moving, straight_road

TRACK = DrivingTrack()


def paved(*actors, left_m=7.0):
    """The straight road, with kerbs 2 m to the right and `left_m` to the left."""
    asphalt = Feature.of("asphalt", [(-20, -2), (80, -2), (80, left_m), (-20, left_m)])
    return replace(straight_road(*actors), road=Road((asphalt,)), off_road="road")


def test_passing_in_the_next_lane_is_on_the_road_but_outside_the_corridor():
    by_road = paved(moving("sedan", 25))
    drives = [
        Drive(it, chain("AEEEB", repeat("E"))) for it in (by_road, replace(by_road, off_road="corridor"))
    ]
    assert [(it.end, scores_of(it)["safe_arrival"]) for it in drives] == [("arrived", 1), ("off road", 0)]
    assert drives[0].cars[-1].y_m > 4


@pytest.mark.parametrize(("letter", "side", "kerb_m"), [("A", 1, 7), ("B", -1, 2)])
def test_a_drive_ends_as_the_cars_middle_crosses_a_kerb(letter, side, kerb_m):
    drive = Drive(paved(), repeat(letter))
    assert (drive.end, scores_of(drive)["off_road_rate"]) == ("off road", 1)
    assert side * drive.cars[-2].y_m <= kerb_m < side * drive.cars[-1].y_m


def test_going_the_wrong_way_ends_a_drive_but_is_not_off_road():
    drive = Drive(paved(left_m=60), chain("GGGG", repeat("E")))
    assert (drive.end, scores_of(drive)["off_road_rate"]) == ("wrong way", 0)


def test_a_scenario_that_names_no_rule_is_stored_without_one_and_has_the_corridor():
    stored = msgspec.json.encode(straight_road())
    assert (b"off_road" in stored, msgspec.json.decode(stored, type=Scenario).rule) == (False, "corridor")


def test_the_prompt_tells_the_rule_that_applies(renderer):
    road, corridor = (
        TRACK.environment(it, renderer, TRACK.budgets).briefing.instructions
        for it in (paved(), straight_road())
    )
    assert ("kerb" in road, "4 m to either side" in road) == (True, False)
    assert ("kerb" in corridor, "4 m to either side" in corridor) == (False, True)


def test_the_prompt_tells_what_each_action_does_at_this_speed(renderer):
    # Gentle steering has a radius of 23.5 m, and hard braking takes 7.09 m/s².
    told = {
        speed: TRACK.environment(straight_road(speed=speed), renderer, TRACK.budgets).opening().text
        for speed in (2, 8)
    }
    assert "(A) TURN_LEFT: turn 3 degrees left, speed +1.2 m/s." in told[2]
    assert "(B) TURN_RIGHT: turn 10 degrees right, speed +1.2 m/s." in told[8]
    assert ("BRAKE: go straight, speed -2.0" in told[2], "speed -3.5" in told[8]) == (True, True)
    assert "$" not in told[8]


def test_a_run_folder_keeps_the_map_that_judges_it_and_is_refused_without(scout, split_store, tmp_path):
    add_driving_split(split_store, "mapped", count=1)
    scout("run", "--split", "mapped", "--baseline", "straight", "--out", tmp_path)
    for replay in (False, True):
        scored = score_folder(tmp_path, replay=replay)
        assert (scored.scores["all_episodes"]["macro"]["off_road_rate"], scored.ranking.tie_break) == (
            1,
            "route_completion",
        )
    kept = json.loads((path := tmp_path / "scenario_000" / "scenario.json").read_text())
    path.write_text(json.dumps(kept | {"road": {}}))
    assert "needs the map's asphalt" in scout("score", tmp_path, status=1).output


def test_a_wrong_turn_at_a_junction_does_not_arrive():
    ends = set()
    for side in ("left-front", "right-front"):
        drive = Drive(scenario := generate_scenario(b"fork", ScenarioKind("T-junction", lanes=(1,))))
        eye, teacher = Eye(scenario.road), Teacher()
        while not drive.end:
            drive.act(teacher.decide(eye.look(drive), round(drive.cars[-1].speed_mps), side).letter)
        ends.add(drive.end)
    assert ends == {"arrived", "wrong way"}
