"""`scout run` checks an endpoint before it pays for a run, and says what goes wrong."""

import json

import pytest

from benchmark.clients.model import RetryPolicy
from tests.support.endpoint import FINISH, LOOK, PLAN, Raw, failure, follow
from tests.support.wire import Say

ONE_ROOM = ("--tasks", "box_room_0")


def few_pictures(request):
    too_many = len(request.seen.pictures) > 4
    return failure(400, "At most 4 image(s) may be provided") if too_many else follow(PLAN)(request)


def test_a_failed_check_plays_no_task_and_the_folder_takes_mended_settings(run, endpoint, tmp_path):
    endpoint.reply = few_pictures
    said = run(*ONE_ROOM, "--max-pictures", 6, preflight=True, status=3).stderr
    assert ("failed on a request with 6 pictures" in said, "keep_pictures" in said) == (True, True)
    assert len(endpoint.requests) == 2

    for _ in range(2):
        run(*ONE_ROOM, "--max-pictures", 4, preflight=True)
    assert len(endpoint.requests) == 2 + 2 + len(PLAN)
    usage = json.loads((tmp_path / "run/batch_summary.json").read_text())["usage"]
    assert usage["replies"] == 1 + 2 + len(PLAN)


def test_an_ablations_limits_apply_to_the_check(run, endpoint):
    run(*ONE_ROOM, "--without-tool", "capture_image", preflight=True)
    assert {len(request.seen.pictures) for request in endpoint.requests} == {1}
    assert not any(tool["name"] == "capture_image" for tool in endpoint.requests[0].seen.tools)


def test_a_model_that_only_thinks_up_to_its_cap_is_told_so(run, endpoint):
    cut_off = Raw({"choices": [{"message": {"content": "<think>So"}, "finish_reason": "length"}]})
    endpoint.signed, endpoint.reply = False, lambda request: cut_off
    assert "cut off at the token cap" in run(preflight=True, status=3).stderr


def test_what_the_check_learns_serves_every_episode(run, endpoint):
    refusal = failure(400, "Streaming is not supported")
    endpoint.reply = lambda request: refusal if request.streams else follow(PLAN)(request)
    said = run("--max-pictures", 2, preflight=True).stderr
    assert "preflight: Streaming is not supported. Asking again, with the change no_stream." in said
    assert sum(request.streams for request in endpoint.requests) == 1


def test_streams_can_be_turned_off(run, endpoint):
    run(*ONE_ROOM, "--no-stream")
    assert [request.streams for request in endpoint.requests] == [False] * len(PLAN)


def test_a_retry_says_when_and_why(run, endpoint, monkeypatch):
    monkeypatch.setattr(RetryPolicy, "wait_s", lambda self, failures: 0)
    endpoint.reply = lambda r: failure(503, "Loading") if len(endpoint.requests) == 1 else follow(PLAN)(r)
    (line,) = [line for line in run(*ONE_ROOM).stderr.splitlines() if "Loading" in line]
    assert line.startswith("box_room_0: POST http://")
    assert line.endswith("answered HTTP 503: Loading. Trying again in 0 s (try 2).")


@pytest.mark.parametrize(
    ("first_tokens", "statuses", "said"), [(1_000, [3, 0], "stopped"), (2_050, [0], "never")]
)
def test_a_server_that_drops_turns_is_named_in_the_output(run, endpoint, first_tokens, statuses, said):
    def ollama(request):
        turn = request.seen.turn
        return Say(LOOK * 5 if turn < 4 else [FINISH], tokens=(2_050 if turn else first_tokens, 10, 0))

    endpoint.reply = ollama
    for status in statuses:
        assert f"count of input tokens {said}" in run("--concurrency", 1, status=status).stderr
    assert len(endpoint.requests) == 3 * 5


def test_flawed_replies_are_counted_in_the_output(run, endpoint):
    endpoint.reply = lambda request: Say([FINISH]) if request.seen.turn else Say()
    assert "Of 6 replies: 3 only reasoning." in run().stderr
