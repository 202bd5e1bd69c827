"""Expected values are worked out on paper from tests/support/rooms.py, or by trying every matching."""

import json
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmark.analysis import Played, analyse
from benchmark.mapping.survey import LENS
from benchmark.scores.metrics import summarize
from benchmark.tracks import TRACKS
from tests.support.endpoint import FINISH
from tests.support.exchanges import capture_from, record, submit, triangulate
from tests.support.rooms import BOXES

TRACK = TRACKS["mapping"]
CENTERS = {entity: center for entity, (center, _) in BOXES.items()}
AHEAD_3_M = {0: (256, 256), 1: (256 + LENS.focal_px / 3, 256)}  # with frame 1 taken 1 m to the left
AHEAD_30_M = {0: (256, 256), 1: (256 + LENS.focal_px / 30, 256)}
PERFECT = [[submit(CENTERS), FINISH]]
FLAWED = [
    [*capture_from(0, 1, 0), ("fly", {})],
    [triangulate("sofa-0", AHEAD_3_M), submit({"sofa-0": (3, 0, 0)})],  # 0.5 m high: IoU 1/3
    [submit({"lamp-3": (-2, 0, 0.4)}), triangulate("lamp-3", AHEAD_30_M)],  # 0.4 m high: IoU 2/3
    [triangulate("lamp-3", {0: (1, 1)}), FINISH],
]


def played(room, plan, *, traced=True, ending="finished"):
    exchanges, environment = record(room, plan)
    return Played(room.name, room, ending, environment.answer(), exchanges if traced else None)


def report(episodes, scorer="official", **budgets):
    return analyse(TRACK.analyst(scorer, TRACK.budgets.changed(**budgets)), episodes)


def by_name(rows, key="mean_iou"):
    return {row["name"]: row[key] for row in rows}


@pytest.fixture(scope="module")
def worked(room):
    """A perfect room, a flawed one, and a missing one that holds only the sofa."""
    missing = replace(room, kind="den", targets=room.targets[:1])
    return report(
        [played(room, PERFECT), played(room, FLAWED), Played("den", missing, "missing", None, None)]
    )


def test_calls_are_counted_by_turn_kind_and_tool(worked):
    summary = worked.summary
    assert (summary["episodes"], summary["episodes_with_turns"]) == (3, 2)
    assert summary["endings"] == [{"ending": "finished", "episodes": 2}, {"ending": "missing", "episodes": 1}]
    assert summary["calls_per_turn"]["episodes_running"] == [2, 1, 1, 1]
    assert {kind["kind"]: kind["calls"] for kind in summary["calls_per_turn"]["kinds"]} == {
        "observe": [1, 0, 0, 0],
        "move": [1, 0, 0, 0],
        "map": [2, 2, 2, 2],
        "unknown": [1, 0, 0, 0],
    }
    assert {tool["tool"]: (tool["calls"], tool["refused"]) for tool in summary["tools"] if tool["calls"]} == {
        "capture_image": (1, 0),
        "set_camera_position": (1, 0),
        "triangulate_observations": (3, 1),
        "submit_positions": (3, 0),
        "finish_mapping": (2, 0),
        "unknown": (1, 1),
    }


def test_the_papers_diagnostics(worked):
    found = worked.summary["track"]
    assert (found["successes"], found["success_rate"]) == (1, 1 / 3)
    assert [row["coverage"] for row in worked.episodes] == [1, 0.5, 0]
    assert [row["center_error_m"] for row in worked.episodes] == [0, pytest.approx(0.45), None]
    assert found["triangulation_support"] == 1 / 6  # The lamp was triangulated only afterwards.
    assert [(tag["episodes"], tag["of"]) for tag in found["failure_tags"]] == [(2, 2), (1, 1), (1, 1), (1, 1)]
    assert [(row["turns"], len(row["tags"])) for row in worked.episodes] == [(1, 0), (4, 4), (None, 1)]


def test_curves_and_breakdowns(worked):
    found = worked.summary["track"]
    hits = np.array([6] * 34 + [5] * 33 + [4] * 33 + [0])
    assert found["recall"]["micro"] == pytest.approx(hits / 9)
    assert found["recall"]["macro"] == pytest.approx(hits / 4 / 3)
    assert found["score_by_turn"]["turns"] == [0, 1, 2, 3, 4]
    assert found["score_by_turn"]["micro"] == pytest.approx(np.array([0, 4, 4 + 1 / 3, 5, 5]) / 9)
    assert by_name(found["by_room_type"]) == pytest.approx({"test": 5 / 8, "den": 0})
    assert by_name(found["by_category"]) == pytest.approx({"sofa": 4 / 9, "chair": 1 / 2, "lamp": 5 / 6})
    assert by_name(found["by_category"], "targets") == {"sofa": 3, "chair": 4, "lamp": 2}
    sizes = {"30 to 60 cm": 1 / 2, "60 to 120 cm": 1 / 2, "120 cm or more": 3 / 5}
    assert by_name(found["by_size"]) == pytest.approx(sizes)


@pytest.mark.parametrize(
    ("max_turns", "ending", "early"), [(14, "finished", 1), (13, "finished", 0), (99, "idle", 0)]
)
def test_early_means_a_finish_with_ten_replies_left(room, max_turns, ending, early):
    found = report([played(room, FLAWED, ending=ending)], max_turns=max_turns).summary["track"]
    assert found["failure_tags"][3] == {"tag": "finished_early", "episodes": early, "of": 1}


@pytest.mark.parametrize(("count", "error_m", "success"), [(9, 0.19, True), (8, 0, False), (10, 0.21, False)])
def test_success_needs_coverage_and_accuracy(room, count, error_m, success):
    sofas = replace(room, targets=tuple(replace(room.targets[0], id=str(i)) for i in range(10)))
    plan = [[submit({str(i): (3 - error_m, 0, -0.5) for i in range(count)})]]
    assert report([played(sofas, plan)]).episodes[0]["success"] is success


def test_what_needs_turns_is_unknown_without_them(room):
    summary = report([played(room, FLAWED, traced=False)]).summary
    found = summary["track"]
    assert summary["tools"] is summary["calls_per_turn"] is found["score_by_turn"] is None
    assert found["triangulation_support"] is None
    assert [tag["episodes"] for tag in found["failure_tags"]] == [1, None, None, None]
    mixed = report([played(room, FLAWED, traced=False), played(room, FLAWED)]).summary["track"]
    assert (mixed["score_by_turn"], mixed["triangulation_support"]) == (None, 1 / 2)


def iou(center, size, true_center, true_size):
    shared = 1.0
    for c, s, tc, ts in zip(center, size, true_center, true_size, strict=True):
        shared *= max(0.0, min(c + s / 2, tc + ts / 2) - max(c - s / 2, tc - ts / 2))
    return shared / (np.prod(size) + np.prod(true_size) - shared)


@given(st.integers(0, 10**6), st.sampled_from(list(TRACK.scorers)))
def test_figures_agree_with_the_scores_and_with_trying_every_matching(room, seed, scorer):
    random = np.random.default_rng(seed)
    boxes = {f"chair-{i}": (random.uniform(0, 0.6, 3), random.uniform(0.4, 1, 3)) for i in range(4)}
    targets = [
        replace(
            room.targets[1], id=name, low_m=tuple(c - s / 2 + (0, 0, 1)), high_m=tuple(c + s / 2 + (0, 0, 1))
        )
        for name, (c, s) in boxes.items()
    ]
    crowded = replace(room, targets=tuple(targets))
    guesses = {name: random.uniform(0, 0.6, 3).tolist() for name in list(boxes)[:3]}
    episodes = [
        played(crowded, [[submit({name: xyz})] for name, xyz in guesses.items()]),
        played(room, FLAWED),
    ]
    matchings = [
        [
            iou(xyz, boxes[name if scorer == "official" else true][1], *boxes[true])
            for (name, xyz), true in zip(guesses.items(), order, strict=True)
        ]
        for order in permutations(boxes, 3)
    ]
    hits = [max(sum(value > step / 100 for value in ious) for ious in matchings) for step in range(101)]
    assert report(episodes[:1], scorer).summary["track"]["recall"]["macro"] == [n / 4 for n in hits]

    found = report(episodes, scorer).summary["track"]
    scores = summarize(TRACK.metrics, [TRACK.scorers[scorer].tally(e.task, e.answer) for e in episodes])
    for pooling in ("macro", "micro"):
        ours = [
            found["score_by_turn"][pooling][-1],
            *(found["recall"][pooling][step] for step in (0, 50, 90)),
        ]
        assert ours == pytest.approx(list(scores["all_episodes"][pooling].values())[:4])
    for key in ("by_room_type", "by_category", "by_size"):
        total = sum(row["mean_iou"] * row["targets"] for row in found[key])
        assert total == pytest.approx(max(map(sum, matchings)) + 1)


def marking(grid, random, *, error_px):
    """Marks the sofa from twelve pairs of places."""
    plan = []
    for pair in range(12):
        places = random.uniform(-0.9, 0.9, (2, 3))
        pixels = LENS.project(CENTERS["sofa-0"] - places) + random.normal(0, error_px, (2, 2))
        marks = {2 * pair + 1 + i: (pixels[i] * grid / 512).tolist() for i in range(2)}
        plan.append(
            [
                *capture_from(*places[0].tolist()),
                *capture_from(*places[1].tolist()),
                triangulate("sofa-0", marks),
            ]
        )
    return plan


@pytest.mark.parametrize(
    ("grid", "error_px", "hinted"),
    [(384, 10, 384), (1000, 10, 1000), (512, 1, None), (512, 40, None), (512, 200, None)],
)
def test_marks_in_another_grid_get_a_hint_and_sloppy_ones_do_not(room, grid, error_px, hinted):
    random = np.random.default_rng(0)
    hint = report([played(room, marking(grid, random, error_px=error_px)) for _ in range(3)]).summary[
        "track"
    ]["grid_hint"]
    assert (hint and hint["grid"]) == hinted


def with_piano(room):
    return replace(
        room, kind="ballroom", targets=(*room.targets, replace(room.targets[0], id="p", group="piano"))
    )


def test_hidden_aggregates_single_out_no_room_even_by_subtraction(room):
    late = [[("list_entities", {})]] * 3 + PERFECT
    episodes = [played(room, PERFECT)] * 6 + [played(with_piano(room), late)]
    whole = report(episodes)
    found = whole.aggregates["track"]
    assert not {"piano", "ballroom", room.name} & set(json.dumps(whole.aggregates).split('"'))
    assert found["by_room_type"] == []  # The other type and the total would give the ballroom's score.
    assert by_name(found["by_category"], "targets") == {
        "chair": None,
        "sofa": None,
    }  # The lamp covers the piano.
    assert (found["score_by_turn"]["turns"], whole.aggregates["calls_per_turn"]["turns"]) == ([0, 4], [1])
    assert found["score_by_turn"]["macro"][-1] == whole.summary["track"]["score_by_turn"]["macro"][-1]


def test_answering_few_hidden_rooms_buys_no_closer_look_at_them(room):
    sofa_only, silent = played(room, [[submit({"sofa-0": (3, 0, 0)})]]), played(room, [[FINISH]])
    assert report([played(room, PERFECT)] * 4 + [silent] * 9).aggregates["track"] is None
    found = report([played(room, PERFECT)] + [sofa_only] * 9).aggregates["track"]
    assert found["by_category"] == []
