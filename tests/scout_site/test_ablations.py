"""`scout run` as a researcher's bench."""

import io
import json
from base64 import b64decode

import pytest
from PIL import Image

from tests.support.endpoint import FINISH, PLAN, PLAN_SCORES, SUBMIT, follow
from tests.support.wire import Say

ONE_ROOM = ("--tasks", "box_room_0")


def recorded(folder):
    return json.loads((folder / "scout_run.json").read_text())


@pytest.mark.parametrize(("size", "factor"), [(128, "by 4."), (768, "by 2/3.")])
def test_pictures_are_sent_at_the_chosen_size_and_the_model_is_told(run, endpoint, tmp_path, size, factor):
    run(*ONE_ROOM, "--image-size", size)
    seen = endpoint.requests[-1].seen
    assert {Image.open(io.BytesIO(b64decode(picture))).size for picture in seen.pictures} == {(size, size)}
    assert (f"at {size} x {size} pixels" in seen.instructions, factor in seen.instructions) == (True, True)
    assert recorded(tmp_path / "run")["budgets"]["picture_size_px"] == size


def test_a_tool_that_is_taken_away_is_neither_offered_nor_run(run, endpoint, tmp_path):
    run(*ONE_ROOM, "--without-tool", "rotate_camera", "--without-tool", "move_camera")
    offered = {tool["function"]["name"] for tool in endpoint.requests[0].body["tools"]}
    assert (len(offered), offered & {"rotate_camera", "move_camera"}) == (8, set())
    refusal = json.loads((tmp_path / "run/box_room_0/turns/001.results.json").read_text())[0]["result"][
        "error"
    ]
    assert ("no such tool" in refusal, "rotate_camera" in refusal) == (True, False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", b"Map it in $max_turns replies,\nfor $5 {or} less.\n"),
        ("notepad.txt", b"\xef\xbb\xbfMap it in $max_turns replies,\r\nfor $5 {or} less.\r\n"),
        ("table.toml", b'instructions = """\nMap it in $max_turns replies,\nfor $5 {or} less."""'),
        ("table.json", b'{"instructions": "Map it in $max_turns replies,\\nfor $5 {or} less."}'),
    ],
)
def test_own_instructions_replace_the_tracks(run, endpoint, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    run(*ONE_ROOM, "--prompts", tmp_path / name)
    assert endpoint.requests[0].seen.instructions == "Map it in 100 replies,\nfor $5 {or} less."


def test_an_own_nudge_is_filled_in(run, endpoint, tmp_path):
    (tmp_path / "p.toml").write_text('nudge = "$submitted/$total so far"')
    endpoint.reply = lambda request: [Say([SUBMIT]), Say([], text="Hm."), Say([FINISH])][request.seen.turn]
    run(*ONE_ROOM, "--prompts", tmp_path / "p.toml")
    assert b"2/4 so far" in endpoint.requests[-1].raw


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.toml", b'closing = "Bye"', "no prompt named 'closing'"),
        ("p.toml", b"opening = Hello", "line 1"),
        ("p.txt", b" \n", "empty prompt"),
        ("p.txt", "Map it".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_prompt_file_is_named_and_makes_no_folder(run, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in run("--prompts", tmp_path / name, status=1).stderr
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("tool", "cause"), [("teleport", "no tool named"), ("submit_positions", "no answer")]
)
def test_a_tool_that_cannot_be_taken_away_is_named(run, tmp_path, tool, cause):
    assert cause in run("--without-tool", tool, status=1).stderr
    assert not (tmp_path / "run").exists()


def test_a_resume_with_another_ablation_is_refused_and_more_tasks_are_not(run, endpoint, tmp_path):
    (tmp_path / "p.txt").write_text("Map it.")
    run(*ONE_ROOM)
    for option, value, named in [
        ("--image-size", 256, "picture_size_px is 384, not 256"),
        ("--without-tool", "move_camera", "without_tools"),
        ("--prompts", tmp_path / "p.txt", "prompts"),
        ("--repeats", 2, "holds a single run"),
    ]:
        assert named in run(*ONE_ROOM, option, value, status=1).stderr
    run("--tasks", "box_room_2", "--image-size", 384)
    assert (recorded(tmp_path / "run")["tasks"], len(endpoint.requests)) == (["box_room_0", "box_room_2"], 8)
    assert len(json.loads((tmp_path / "run/batch_summary.json").read_text())["episodes"]) == 2


def test_repeats_are_separate_runs_with_a_mean_and_a_spread(run, endpoint, tmp_path):
    first = json.loads(run(*ONE_ROOM, "--repeats", 1, "--json").stdout)["repeats"]
    assert [scores["all_episodes"]["macro"] for scores in first] == [pytest.approx(PLAN_SCORES)]
    endpoint.reply = follow([[FINISH]])
    assert run(*ONE_ROOM, "--repeats", 2).stdout.splitlines()[1].split() == [
        "all_mean_iou",
        "20.00%",
        "28.28%",
    ]
    assert (len(endpoint.requests), len({r.episode for r in endpoint.requests})) == (len(PLAN) + 1, 2)
    assert "--repeats 2" in run(*ONE_ROOM, status=1).stderr


def test_a_key_can_be_typed_at_a_prompt(scout, endpoint, tmp_path):
    where = ["--split", "boxes", *ONE_ROOM, "--out", tmp_path, "--base-url", endpoint.url, "--model", "m"]
    result = scout("run", *where, "--ask-key", typed="sk-typed-0123456789\n")
    assert endpoint.requests[0].headers["authorization"] == "Bearer sk-typed-0123456789"
    assert "sk-typed" not in result.output
