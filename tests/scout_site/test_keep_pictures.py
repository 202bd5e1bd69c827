"""A run that sends only its latest pictures."""

import json
from base64 import b64encode
from itertools import pairwise

import pytest

from tests.support.endpoint import FINISH, LOOK, follow
from tests.support.wire import Say

SMALL = ("--tasks", "box_room_0", "--image-size", 32)
TAKEN = [1, 3, 0, 1, 5, 1, 1, 1]  # pictures in each reply
PLAN = [LOOK * count or [("list_entities", {})] for count in TAKEN] + [[FINISH]]


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic", "gemini"])
def test_each_request_holds_the_latest_pictures_and_names_the_rest(run, endpoint, tmp_path, api):
    endpoint.reply = follow(PLAN)
    run(*SMALL, "--keep-pictures", 3, api=api)
    frames = [b64encode(path.read_bytes()).decode() for path in sorted(tmp_path.glob("run/*/frame_*.jpg"))]
    for turn, request in enumerate(endpoint.requests):
        taken = 1 + sum(TAKEN[:turn])
        assert request.seen.pictures == frames[:taken][-3:]
        assert request.raw.count(b".png is no longer shown.") == max(taken - 3, 0)
    assert (turn, "only your latest 3 pictures" in request.seen.instructions) == (len(TAKEN), True)


def test_claude_writes_to_its_cache_only_what_the_next_request_repeats(run, endpoint):
    endpoint.reply = follow([LOOK] * 8 + [[FINISH]])
    run(*SMALL, "--keep-pictures", 2, api="anthropic")

    def marked_prefixes(request):
        messages = request.body["messages"]
        ends = [i + 1 for i, m in enumerate(messages) if m["content"][-1].pop("cache_control", None)]
        return [messages[:end] for end in ends]

    prefixes = [marked_prefixes(request) for request in endpoint.requests[3:]]
    assert [now[0] == before[-1] != now[-1] for before, now in pairwise(prefixes)] == [True] * 5


def test_input_that_stops_growing_is_not_blamed_on_the_server(run, endpoint):
    def reply(request):
        tokens = (3000 + 200 * len(request.seen.pictures), 10, 0)
        return Say(LOOK if request.seen.turn < 15 else [FINISH], tokens=tokens)

    endpoint.reply = reply
    said = run(*SMALL, "--keep-pictures", 2, preflight=True).stderr
    assert ("finished after 16 replies" in said, "server" in said) == (True, False)
    assert max(len(request.seen.pictures) for request in endpoint.requests) == 2


def test_it_is_recorded_and_is_no_variant(run, tmp_path):
    run("--tasks", "box_room_0", "--keep-pictures", 2)
    assert json.loads((tmp_path / "run/box_room_0/run_info.json").read_text())["variant"] == []
    assert "keep_pictures is 2, not None" in run(status=1).stderr


def test_a_limit_takes_the_first_tasks(run, tmp_path):
    run("--limit", 2)
    assert json.loads((tmp_path / "run/scout_run.json").read_text())["tasks"] == ["box_room_0", "box_room_1"]
