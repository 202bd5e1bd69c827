import json

import pytest

from tests.support.endpoint import FINISH, SUBMIT, follow
from tests.support.rooms import add_box_split

SOFA = ("submit_positions", {"predictions": SUBMIT[1]["predictions"][:1]})  # 25%, where SUBMIT scores 40%


@pytest.fixture
def play(scout, split_store, endpoint, tmp_path, monkeypatch):
    add_box_split(split_store, "six", count=6)
    monkeypatch.chdir(tmp_path)

    def play(out, calls, *options, split="six"):
        endpoint.reply = follow([[*calls, FINISH]])
        options += ("--no-preflight",)
        scout("run", "--split", split, "--out", out, "--base-url", endpoint.url, "--model", "m", *options)

    return play


def test_each_run_is_set_against_the_first(scout, play):
    play("sofa", [SOFA])
    play("both_&_more", [SUBMIT])
    found = json.loads(scout("compare", "sofa", "both_&_more", "--json").stdout)
    first, second = found["runs"]
    assert (found["tasks"], first["score"]["value"], first["difference"]) == (6, pytest.approx(0.25), None)
    gap = second["difference"]
    assert (gap["value"], gap["low"] < 0 < gap["high"]) == (
        pytest.approx(0.15),
        True,
    )  # Six rooms, all alike.
    assert second["record"] == {"wins": 6, "ties": 0, "losses": 0}
    assert "-15.00%" in scout("compare", "both_&_more", "sofa").stdout
    assert r"both\_\&\_more & 40.00\% &" in scout("compare", "sofa", "both_&_more", "--latex").stdout


def test_repeats_are_averaged_on_the_tasks_that_all_runs_have(scout, play):
    play("sofa", [SOFA])
    for repeats, calls in ((1, [SUBMIT]), (2, [])):
        play("twice", calls, "--repeats", repeats, "--tasks", "box_room_1")
    result = scout("compare", "sofa", "twice", "--metric", "submitted_mean_iou", "--json")
    assert json.loads(result.stdout)["runs"][1]["score"] == {
        "value": pytest.approx(0.4),
        "low": None,
        "high": None,
    }
    assert ("lacks them: box_room_0, box_room_2" in result.stderr, "at least 5" in result.stderr) == (
        True,
        True,
    )


def test_runs_on_different_splits_are_not_compared_though_their_tasks_are_named_alike(scout, play):
    play("a", [SOFA], "--tasks", "box_room_0")
    play("b", [SOFA], "--tasks", "box_room_0", split="boxes")
    play("c", [SOFA], "--tasks", "box_room_1")
    assert "different splits" in scout("compare", "a", "b", status=1).stderr
    assert "no task in common" in scout("compare", "a", "c", status=1).stderr
