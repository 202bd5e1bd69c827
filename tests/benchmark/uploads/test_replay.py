import json
import math
import random

import pytest
from msgspec.structs import replace

from benchmark.dialogue import Ending
from benchmark.mapping.survey import LENS
from benchmark.turns.transcript import read_exchanges
from scenes.base.errors import InputError
from scenes.camera import Pose
from tests.support.recordings import (
    APIS,
    CAPTURE,
    FINISH,
    PLAN,
    edit_json,
    edit_line,
    marks,
    record_episode,
    submit,
    without,
)

TRACE, PREDICTIONS = "box_room_0/agent_trace.jsonl", "box_room_0/predictions.json"
SUBMITTED = {"sofa-0": [3, 0, -0.5], "chair-1": [0, 0, 1]}


def found(replayed):
    return [(d.file.partition(".")[0], d.line) for d in replayed.discrepancies]


@pytest.mark.parametrize("api", APIS)
def test_an_honest_episode_replays_into_turns_that_can_be_read_back(read_upload, room, api):
    run = read_upload(record_episode(room, api=api))
    replayed = run.replay(room.name, room)
    assert (run.about.api, run.about.model, run.about.unranked) == (api, "mock", [])
    assert (replayed.ending, found(replayed)) == (Ending.FINISHED, [])
    assert replayed.answer == {"predictions": SUBMITTED, "finished": True}
    exchanges = read_exchanges(api, [t.receipt for t in replayed.turns], [t.results for t in replayed.turns])
    assert [[(r.call.name, r.call.arguments) for r in e.results] for e in exchanges] == PLAN
    assert exchanges[1].results[1].value["path"] == "frame_0001.png"
    assert exchanges[0].receipt.usage.input_tokens == 1000


def test_a_run_resumed_in_another_format_is_kept_as_chat(read_upload, room):
    other = replace(room, name="other")
    run = read_upload(record_episode(room, api="gemini") | record_episode(other, api="anthropic"))
    turns = run.replay("other", other).turns
    exchanges = read_exchanges(run.about.api, [t.receipt for t in turns], [t.results for t in turns])
    assert [[(c.name, c.arguments) for c in e.reply.calls] for e in exchanges] == PLAN


def nudge(*keys, by):
    def edit(value):
        for key in keys[:-1]:
            value = value[key]
        value[keys[-1]] += by

    return edit


@pytest.mark.parametrize(
    ("line", "edit", "named"),
    [
        (2, lambda e: e["result"]["entities"].pop(), "an entity"),
        (3, nudge("result", "fx", by=0.1), "fx"),
        (5, nudge("result", "xyz_m", 1, by=2e-4), "xyz_m"),
        (6, nudge("result", "pose", "camera_to_task_rotation", 0, 1, by=2e-4), "camera_to_task_rotation"),
        (6, lambda e: e["result"].update(path="frame_0007.png"), "path"),
        (8, nudge("result", "xyz_m", 0, by=5e-4), "xyz_m"),
        (8, nudge("result", "max_parallax_deg", by=0.01), "max_parallax_deg"),
        (8, lambda e: e["result"].pop("ray_rms_m"), "ray_rms_m is absent"),
        (8, lambda e: e["result"].update(caution="Mind"), "caution"),
        (8, lambda e: e.update(result={"error": "No"}), "the replay ran it"),
        (10, nudge("result", "accepted", by=1), "accepted"),
        (10, lambda e: e.update(tool="list_entities"), "The call is to submit_positions"),
        (9, nudge("turn", by=1), "This is reply 3"),
    ],
)
def test_one_changed_line_is_named_and_the_answer_stands(replay, room, line, edit, named):
    replayed = replay(edit_line(record_episode(room), TRACE, line, edit))
    assert found(replayed) == [("agent_trace", line)]
    assert named in replayed.discrepancies[0].reason
    assert replayed.answer["predictions"] == SUBMITTED


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (nudge("predictions", 1, "xyz_m", 0, by=1e-6), "chair-1 is at"),
        (
            lambda p: p["predictions"].append({"id": "lamp-3", "xyz_m": [-2, 0, 0]}),
            "lamp-3 is predicted here",
        ),
        (lambda p: p["predictions"].pop(), "chair-1 was submitted in the trace"),
    ],
)
def test_predictions_that_the_trace_did_not_submit_are_named_and_not_scored(replay, room, edit, named):
    replayed = replay(edit_json(record_episode(room), PREDICTIONS, edit))
    assert found(replayed) == [("predictions", None)]
    assert named in replayed.discrepancies[0].reason
    assert replayed.answer["predictions"] == SUBMITTED


def test_results_that_are_dropped_or_added_are_named(replay, room):
    files = record_episode(room)
    lines = files[TRACE].splitlines(keepends=True)
    assert found(replay(files | {TRACE: b"".join(lines[:7] + lines[8:])})) == [("agent_trace", 7)]
    assert found(replay(files | {TRACE: b"".join(lines[:8] + lines[7:])})) == [("agent_trace", 9)]


@pytest.mark.parametrize(
    ("before", "line", "named"),
    [
        ([[("get_camera_pose", {})]] * 100, 201, "budget of 100"),
        ([[]] * 3, 4, "idle"),
        ([[FINISH]], 3, "finished"),
    ],
)
def test_replies_after_the_end_are_named_and_do_not_count(replay, room, before, line, named):
    replayed = replay(without(record_episode(room, [*before, PLAN[3]]), "predictions"))
    assert found(replayed) == [("agent_trace", line)]
    assert named in replayed.discrepancies[0].reason
    assert replayed.answer["predictions"] == {}


def test_a_crash_at_any_byte_ends_the_episode_there_and_is_no_finding(replay, room):
    files = record_episode(room)
    ends = [index + 1 for index, byte in enumerate(files[TRACE]) if byte == ord("\n")]
    for size in range(0, ends[-1] - 1, 13):
        # predictions.json is saved as the call runs, which is after its reply's line is flushed.
        cut = (files if size >= ends[8] else without(files, "predictions")) | {TRACE: files[TRACE][:size]}
        replayed = replay(cut)
        assert (replayed.ending, found(replayed)) == (Ending.CUT_OFF, []), size
        assert replayed.answer == {"predictions": SUBMITTED if size >= ends[9] - 1 else {}, "finished": False}


def test_a_broken_line_elsewhere_is_refused_by_number(replay, room):
    files = record_episode(room)
    with pytest.raises(InputError, match=r"Line 2 of box_room_0/agent_trace\.jsonl is not valid JSON"):
        replay(files | {TRACE: files[TRACE].replace(b'"entities":', b'"entities"')})


def test_an_endpoints_failure_keeps_the_answer_and_none_of_its_words(replay, room):
    files = record_episode(room, PLAN[:4])
    replayed = replay(files | {TRACE: files[TRACE] + b'{"turn": 4, "error": "HTTP 401: bad key sk-123"}\n'})
    assert (replayed.ending, replayed.reason) == (Ending.ENDPOINT_FAILED, "The endpoint failed. HTTP 401")
    assert (replayed.answer["predictions"], found(replayed)) == (SUBMITTED, [])


def test_pictures_past_the_budget_are_counted_and_can_be_used(replay, room):
    plan = [PLAN[1], [CAPTURE] * 105, [marks("sofa-0", frame_0000=[256, 334], frame_0104=[162, 334])]]
    replayed = replay(record_episode(room, plan))
    assert (replayed.pictures, found(replayed)) == (107, [])
    assert "xyz_m" in replayed.turns[2].results[0]["result"]


@pytest.mark.parametrize(("excess", "findings"), [(-2e-4, 1), (-5e-5, 0), (5e-5, 0), (2e-4, 1)])
def test_either_outcome_stands_at_the_edge_of_a_threshold(replay, room, excess, findings):
    far = (room.target_radius_m + 0.5) * (1 + excess)
    other = {  # what this point would not get
        "accepted": int(excess > 0),
        "submitted_total": int(excess > 0),
        "rejected_unknown_ids": [],
        "rejected_outside_radius": [] if excess > 0 else ["sofa-0"],
        "target_radius_m": room.target_radius_m,
        "entity_total": 4,
    }
    pose = {"xyz_m": [1 + excess, 0, 0], "camera_to_task_rotation": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}
    step = (
        "move_camera",
        {"forward": 1 + excess, "right": 0, "up": 0},
        pose if excess > 0 else {"error": "Far"},
    )
    for call in (step, (*submit(sofa_0=[far, 0, 0]), other)):
        assert len(found(replay(without(record_episode(room, [[call]]), "predictions")))) == findings


def test_calls_that_harnesses_read_differently_are_no_finding(replay, room):
    rows = [{"id": 7, "xyz_m": "there"}, {"id": "sofa-0", "xyz_m": [3, 0, -0.5]}]
    listed = {"accepted": 1, "rejected_unknown_ids": [7], "rejected_outside_radius": []}
    totals = {"target_radius_m": room.target_radius_m, "submitted_total": 1, "entity_total": 4}
    plan = [
        [("capture_image", "null", {"error": "Not an object"}), ("finish_mapping", {}, {"error": "Cut off"})],
        [("submit_positions", {"predictions": rows}, listed | totals)],
        [("finish_mapping", "[]", {"finished": True, "submitted": 1, "total": 4})],
    ]
    replayed = replay(without(record_episode(room, plan), "predictions"))
    assert (found(replayed), replayed.pictures) == ([], 1)
    assert replayed.answer == {"predictions": {"sofa-0": [3, 0, -0.5]}, "finished": True}


@pytest.mark.parametrize("seed", range(25))
def test_float32_poses_never_fail_an_honest_run(replay, room, seed):
    """Far from the world's origin, with baselines so short that a triangulation magnifies the rounding."""
    dice = random.Random(seed)
    start = Pose(dice.uniform(9, 14), dice.uniform(-14, -9), 1.45, dice.uniform(-180, 180), -12)
    room, poses, plan = replace(room, start=start), [start], []
    for _ in range(8):
        x, y, z = (dice.uniform(-1, 1) * dice.choice([0.04, 0.1, 0.5]) for _ in range(3))
        yaw = dice.uniform(-3, 3)
        east, north, up = start.position + start.rotation @ [x, y, z]
        poses.append(Pose(east, north, up, poses[-1].yaw_deg + yaw, -12))
        move, turn = {"x": x, "y": y, "z": z}, {"yaw_deg": yaw, "pitch_deg": 0}
        plan.append([("set_camera_position", move), ("rotate_camera", turn), CAPTURE])
    for _ in range(40):
        point = start.position + start.rotation @ [math.exp(dice.uniform(0, 4)), 0, 0]
        seen = {
            f"frame_{n:04d}": LENS.project(((point - poses[n].position) @ poses[n].rotation)[None])[
                0
            ].tolist()
            for n in dice.sample(range(9), 2)
        }
        plan.append([marks("sofa-0", **seen)])
    replayed = replay(record_episode(room, plan), room)
    assert found(replayed) == []
    assert sum("xyz_m" in turn.results[0]["result"] for turn in replayed.turns[8:]) > 10


def test_predictions_alone_are_held_to_the_rules_of_submitting(replay, room):
    rows = submit(sofa_0=[3, 0, -0.5], lamp_3=[99, 0, 0], ghost=[0, 0, 0])[1]
    replayed = replay({PREDICTIONS: json.dumps(rows).encode()})
    assert (replayed.ending, replayed.answer["predictions"]) == (Ending.UNTRACED, {"sofa-0": [3, 0, -0.5]})
    assert [d.reason.split()[0] for d in replayed.discrepancies] == ["ghost", "lamp-3"]


def spread(text):
    return "".join(json.dumps(json.loads(line), indent=2) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\n \n").strip().encode(),
        lambda text: (spread(text) if text.startswith('{"turn') else text).encode(),
    ],
)
def test_files_as_editors_save_them_replay_the_same(replay, room, save):
    replayed = replay({path: save(data.decode()) for path, data in record_episode(room).items()})
    assert (found(replayed), replayed.answer) == ([], {"predictions": SUBMITTED, "finished": True})


def test_a_run_is_unranked_for_another_budget_or_for_two_models(read_upload, room):
    files = record_episode(room, max_turns=80) | record_episode(
        replace(room, name="b"), model="new", max_turns=80
    )
    assert read_upload(files).about.unranked == [
        "It is a variant of the protocol, with 80 replies.",
        "Its scenes were played by more than one model.",
    ]


def test_another_frames_name_is_quoted_without_its_folder(replay, room):
    files = edit_line(record_episode(room), TRACE, 6, lambda e: e["result"].update(path="/home/ada/f9.png"))
    assert [d.reason for d in replay(files).discrepancies] == [
        'capture_image: path is "f9.png" in the trace, and "frame_0001.png" in the replay.'
    ]
