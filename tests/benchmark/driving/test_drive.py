import io
import json
from itertools import repeat

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from benchmark.dialogue import Ending, Reply
from benchmark.driving.drive import Drive
from benchmark.driving.prompts import situation
from benchmark.driving.route import Route
from benchmark.driving.scoring import METRICS, OVERALL, scores_of, tally
from benchmark.driving.track import DrivingTrack
from benchmark.metavqa.vehicle import ACTIONS, Action, roll_out
from benchmark.scores.metrics import summarize
from benchmark.scores.statistics import estimate
from scenes.base.errors import InputError
from scenes.traffic.footprints import corners
from scenes.traffic.generate import KINDS, generate_scenario
from scenes.traffic.scenario import Body
from tests.shared_data import shared
from tests.support.traffic import moving, straight_road

TRACK = DrivingTrack()


def car(x=0.0, y=0.0, speed=0.0):
    return Body("sedan", "red", (4.515, 1.852, 1.19), x, y, 0.0, speed)


def scores(scenario, letter):
    return scores_of(Drive(scenario, repeat(letter)))


def test_a_route_is_thinned_and_goes_on_past_its_ends():
    route = Route(np.array([(0, 0), (0.5, 0.4), (10, 0), (10, 9.5), (10, 10)]))
    assert route.length_m == 20
    assert route.locate(5, 1) == (0.25, 1)
    assert route.locate(12, 5) == (0.75, -2)
    assert (route.locate(-4, 0), route.locate(10, 12)) == ((-0.2, 0), (1.1, 0))


def test_keeping_straight_on_an_empty_road_arrives_at_95_percent():
    # x = 10 t + 0.218 t² passes 38 m between 3.5 s and 3.6 s.
    drive = Drive(straight_road(), repeat("E"))
    assert (drive.end, drive.step, len(drive.choices)) == ("arrived", 36, 8)
    found = scores_of(drive)
    assert (found["safe_arrival"], found["off_road_rate"], found["collision_rate"]) == (1, 0, 0)
    assert found["route_completion"] == pytest.approx(38.83 / 40, abs=0.002)
    assert found["fde_m"] == pytest.approx(40 - 37.67, abs=0.03)  # from where it was before the last step


def test_braking_runs_out_of_time_where_the_car_stopped():
    drive = Drive(straight_road(), repeat("D"))
    assert (drive.end, drive.step) == ("out of time", 41)
    assert scores_of(drive)["fde_m"] == pytest.approx(40 - 10**2 / (2 * 7.09), abs=0.15)


@pytest.mark.parametrize(("letter", "side"), [("A", 1), ("B", -1), ("G", 1), ("H", -1)])
def test_turning_leaves_the_road_at_four_metres(letter, side):
    drive = Drive(straight_road(), repeat(letter))
    assert (drive.end, scores_of(drive)["off_road_rate"]) == ("off road", 1)
    assert side * drive.cars[-2].y_m <= 4 < side * drive.cars[-1].y_m


@pytest.mark.parametrize(("left_m", "collides"), [(1.8, 1), (1.9, 0)])
def test_a_collision_costs_the_safe_arrival_but_does_not_end_the_drive(left_m, collides):
    found = scores(straight_road(moving("sedan", 20, left_m)), "E")
    assert (found["collision_rate"], found["safe_arrival"]) == (collides, 1 - collides)
    assert found["route_completion"] > 0.95


def test_a_stopped_car_is_hit_from_behind_and_not_moved():
    hit, alone = scores(straight_road(moving("truck", -15, speed=10)), "D"), scores(straight_road(), "D")
    assert hit == alone | {"collision_rate": 1}


def test_a_vehicle_does_not_appear_on_top_of_the_ego_but_a_pedestrian_does():
    late = slice(20, None)  # The ego is then at 20.9 m.
    drive = Drive(straight_road(moving("sedan", 22, steps=late)), repeat("E"))
    assert not drive.contacts().any()
    assert [len(drive.bodies_at(step)) for step in (10, 20, 28, 29)] == [0, 0, 0, 1]
    assert scores(straight_road(moving("pedestrian", 22, steps=late)), "E")["collision_rate"] == 1


def test_a_parked_ego_has_arrived_at_once():
    assert scores(straight_road(speed=0), "D")["route_completion"] == 1


@pytest.mark.parametrize("seed", range(6))
def test_no_drive_is_worse_than_a_missing_one_and_stopping_early_hides_nothing(seed):
    scenario, random = generate_scenario(bytes([seed])), np.random.default_rng(seed)
    missing = tally(scenario, None).sums
    assert [missing[m.key] for m in OVERALL[:4]] == [0, 0, 1, 1]
    for letters in [*(repeat(letter) for letter in ACTIONS), random.choice(list(ACTIONS), 50)]:
        actions = Drive(scenario, letters).choices
        whole, cut = (tally(scenario, {"actions": each}) for each in (actions, actions[:-1]))
        assert (whole.finished, cut.finished) == (True, False)
        for key in ("off_road_rate", "collision_rate", "ade_m", "fde_m"):
            assert whole.sums[key] <= missing[key] == cut.sums[key]


def test_each_subset_is_a_mean_over_its_own_scenarios():
    straight = {"actions": ["E"] * 8}
    clear, blocked = straight_road(), straight_road(moving("bus", 25), critical=True)
    tallies = [tally(scenario, straight) for scenario in (clear, clear, blocked)]
    found = summarize(METRICS, tallies)["all_episodes"]["macro"]
    keys = ("safe_arrival", "ordinary_safe_arrival", "safety_critical_collision_rate")
    assert [found[key] for key in keys] == [2 / 3, 1, 1]
    assert summarize(METRICS, tallies[:2])["all_episodes"]["macro"]["safety_critical_ade_m"] is None


def test_an_interval_holds_a_completion_past_one():
    tallies = {str(n): tally(straight_road(), None) for n in range(6)}
    for number, each in enumerate(tallies.values()):
        each.sums["route_completion"] = 1.02 + number / 100
    found = estimate(OVERALL[1], tallies, "macro")
    assert found.low < found.value < found.high


@pytest.mark.parametrize(
    ("x", "y", "told"),
    [
        (30, 0, ("medium", "front")),
        (40, 3.4, ("far", "front")),
        (40, 3.6, ("far", "left-front")),
        (1, -5, ("close", "right-front")),
        (0, 2, ("very close", "left-back")),
        (-20, -1, ("medium", "right-back")),
    ],
)
def test_the_destination_is_told_as_a_band_and_a_direction(x, y, told):
    found = situation(car(speed=4.47), car(x, y))
    assert (found["distance"], found["direction"], found["speed"]) == (*told, "moderate")


def test_each_decision_has_one_marked_picture_and_an_unreadable_reply_keeps_straight(renderer):
    environment = TRACK.environment(straight_road(moving("sedan", 14)), renderer, TRACK.budgets)
    cue = environment.opening()
    assert "far (over 30 m), and its direction is front" in cue.text
    after = environment.respond(Reply("Hmm.", []))
    first, second = (np.asarray(Image.open(io.BytesIO(each.views[0].draw()))) for each in (cue, after))
    assert first.shape == (900, 1600, 3)

    def box_width(picture):  # Label 0 is magenta.
        return np.ptp(
            np.flatnonzero(((picture[..., 2] > 170) & (picture[..., 1] < picture[..., 0] - 50.0)).any(0))
        )

    # A focal length of 1,256 px, and a back that is 1.82 m wide at 13.7 m and then 8.65 m from the camera.
    assert (box_width(first), box_width(second)) == pytest.approx((167, 264), abs=8)
    assert environment.answer() == {"actions": [None]}
    assert environment.drive.cars == Drive(straight_road(), "E").cars


def test_ablations_change_the_words_or_are_refused(renderer):
    budgets = TRACK.budgets.changed(max_turns=1, prompts={"decision": "Go $direction for $5"})
    environment = TRACK.environment(straight_road(), renderer, budgets)
    assert environment.opening().text == "Go front for $5"
    assert environment.respond(Reply("E", [])) is Ending.OUT_OF_TURNS
    for change in ({"without_tools": ("x",)}, {"picture_size_px": 4000}, {"prompts": {"nudge": "x"}}):
        with pytest.raises(InputError):
            TRACK.environment(straight_road(), renderer, TRACK.budgets.changed(**change))


@pytest.mark.parametrize(
    ("code", "action", "mean_m", "worst_m"),
    [
        ("a", Action("TURN_LEFT", 0.5, 0.8), 1.46, 3.02),  # The recorded turns steer harder than the track's.
        ("c", ACTIONS["C"], 0.06, 0.15),
        ("d", ACTIONS["D"], 0.19, 0.38),
        ("e", ACTIONS["E"], 0.22, 0.46),
    ],
)
def test_the_vehicle_matches_metadrives_recorded_roll_outs(code, action, mean_m, worst_m):
    errors_m = []
    for key, recorded in json.loads(shared("data/metavqa/processed_trajectories.json").read_text()).items():
        letter, steps, speed = key.split("_")
        if (letter, steps) == (code, "20") and float(speed) < 22:
            boxes = recorded["egocentric_boxes"]
            end = roll_out(car(speed=float(speed)), action, len(boxes) - 1)[-1]
            errors_m.append(np.linalg.norm(corners(end.footprint).mean(axis=0) - np.mean(boxes[-1], axis=0)))
    print(f"\n{action.name}: mean {np.mean(errors_m):.3f} m, worst {max(errors_m):.3f} m")
    assert len(errors_m) == 30
    assert round(np.mean(errors_m), 2) <= mean_m
    assert round(max(errors_m), 2) <= worst_m


def test_the_checks_pass_generated_scenarios_and_name_blocked_or_harmless_ones(renderer):
    def verdicts(*scenarios):
        inspection = TRACK.inspection(renderer.blobs, renderer, TRACK.default_scorer)
        for scenario in scenarios:
            inspection.examine(scenario)
        return {finding.name: finding.passed for finding in inspection.findings()}

    generated = [generate_scenario(b"checked", kind) for kind in KINDS if kind.hazard]
    assert verdicts(*generated) == {"drivable": True, "dangerous": True}
    faulty = [straight_road(moving("bus", 25)), straight_road(critical=True)]
    assert verdicts(*(replace(it, layout="straight") for it in faulty)) == {
        "drivable": False,
        "dangerous": False,
    }
