"""The vectors and runs in ../shared/data/conformance, which an independent implementation made."""

import json

import pytest

from benchmark.dialogue import Call
from benchmark.mapping.environment import MappingEnvironment
from benchmark.mapping.scoring import SCORERS, THRESHOLDS
from benchmark.mapping.track import MappingTrack
from benchmark.runs.scoring import score_folder
from scenes.official import room_from_ground_truth
from tests.shared_data import shared


def vectors(name):
    return [json.loads(line) for line in shared(f"data/conformance/{name}.jsonl").read_text().splitlines()]


def assert_holds(actual, expected, tolerance, where):
    if isinstance(expected, dict):
        assert ("error" in actual) == ("error" in expected), (where, actual)
        for key, value in expected.items():
            if key in ("error", "caution"):
                assert bool(actual[key]) == bool(value), (where, key)
            else:
                assert_holds(actual[key], value, tolerance, (where, key))
    elif isinstance(expected, list):
        for item, wanted in zip(actual, expected, strict=True):
            assert_holds(item, wanted, tolerance, where)
    elif isinstance(expected, float):
        assert abs(actual - expected) <= tolerance, where
    else:
        assert actual == expected, where


def test_every_tool_call_gives_the_recorded_result():
    calls = 0
    for vector in vectors("tools"):
        room = room_from_ground_truth(vector["ground_truth"], name="vector")
        environment = MappingEnvironment(room, None, MappingTrack.budgets)
        for call in vector["calls"]:
            result = environment.execute(Call(call["tool"], call["arguments"]))
            assert_holds(result, call["result"], 1e-4, call)
            calls += 1
        assert environment.answer()["predictions"] == vector["predictions"]
    assert calls > 300


@pytest.mark.parametrize("scorer", SCORERS)
def test_every_score_vector_holds(scorer):
    for number, vector in enumerate(vectors("scores")):
        room = room_from_ground_truth(vector["ground_truth"], name="vector")
        sums = SCORERS[scorer].tally(room, {"predictions": vector["predictions"], "finished": True}).sums
        actual = sums | {
            "iou_sum": sums["mean_iou"],
            "hits": [sums[key] for key in THRESHOLDS],
            "mean_error_m": sums["error_m"] / sums["submitted"] if sums["submitted"] else None,
        }
        assert_holds(actual, vector[scorer], 1e-9, number)
    assert number > 20


@pytest.mark.parametrize("scorer", SCORERS)
@pytest.mark.parametrize("api", ["responses", "chat", "anthropic", "gemini"])
def test_the_official_harness_run_folders_get_their_expected_scores(api, scorer):
    runs = shared("data/conformance/runs")
    expected = json.loads((runs / "expected.json").read_text())[api][scorer]
    assert_holds(score_folder(runs / api, scorer=scorer).scores, expected, 1e-9, api)
