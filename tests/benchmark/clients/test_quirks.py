"""Faults that users of other harnesses met at real endpoints."""

import json

import pytest

from benchmark.dialogue import Ending, Usage
from benchmark.faults import NeedsOwnerError
from tests.support.endpoint import FINISH, LOOK, PLAN, SUBMIT, Raw, failure, follow, stream
from tests.support.wire import WIRES, Say

MOVE = {"x": 1, "y": 0, "z": 0}


def chat(*calls, finish_reason="tool_calls", **top):
    tool_calls = [{"id": i, "function": {"name": name, "arguments": given}} for i, name, given in calls]
    message = {"role": "assistant", "content": None, "tool_calls": tool_calls}
    return Raw({"choices": [{"message": message, "finish_reason": finish_reason}], **top})


@pytest.fixture
def after(table, endpoint):
    """Plays these replies and then a finish. Returns the last request, which the mock has found valid."""

    def play(*replies, api="chat"):
        queue = iter([*replies, Say([FINISH])])
        endpoint.signed, endpoint.reply = False, lambda request: next(queue)
        assert table.play(api).ending == Ending.FINISHED
        return endpoint.requests[-1]

    return play


def replayed_arguments(request):
    return request.body["messages"][2]["tool_calls"][0]["function"]["arguments"]


def test_arguments_given_as_an_object_are_run_and_replayed_as_a_string(after):
    request = after(chat(("a", "set_camera_position", MOVE)))
    assert request.seen.results[0]["xyz_m"] == [1, 0, 0]
    assert json.loads(replayed_arguments(request)) == MOVE


def test_arguments_streamed_as_an_object_arrive_whole(after):
    delta = {"tool_calls": [{"index": 0, "function": {"name": SUBMIT[0], "arguments": SUBMIT[1]}}]}
    request = after(stream([{"choices": [{"delta": delta}]}, "[DONE]"]))
    assert (request.seen.results[0]["accepted"], json.loads(replayed_arguments(request))) == (2, SUBMIT[1])


def test_a_cap_that_is_merely_too_high_is_not_renamed_away(table, endpoint):
    refusal = failure(400, "Invalid max_tokens value, the valid range is [1, 8192]")
    endpoint.reply = lambda request: refusal if "max_tokens" in request.body else follow(PLAN)(request)
    with pytest.raises(NeedsOwnerError, match="valid range"):
        table.play(extra_body={"max_tokens": 9000})


@pytest.mark.parametrize("empty", ["", " ", None])
def test_empty_arguments_are_an_empty_object(after, empty):
    request = after(chat(("a", "capture_image", empty), ("b", "move_camera", empty)))
    assert ["error" in result for result in request.seen.results] == [False, True]
    assert replayed_arguments(request) == "{}"


@pytest.mark.parametrize("broken", ['{"x": 1.', "[1]", '{"x": NaN}', "[" * 5000])
def test_broken_arguments_run_nothing_and_leave_the_history_valid(after, broken):
    request = after(chat(("a", "capture_image", broken)))
    assert "not a whole JSON object" in request.seen.results[0]["error"]
    assert (replayed_arguments(request), len(request.seen.pictures)) == ("{}", 1)


def anthropic_cut_stream():
    block = {"type": "tool_use", "id": "a", "name": "capture_image", "input": {}}
    return stream(
        [
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": {"partial_json": '{"x": 1.'}},
            {"type": "message_delta", "delta": {"stop_reason": "max_tokens"}},
        ]
    )


@pytest.mark.parametrize(
    ("api", "reply"),
    [
        (
            "responses",
            Raw({"output": [{"type": "function_call", "name": "capture_image", "arguments": '{"x'}]}),
        ),
        ("anthropic", anthropic_cut_stream()),
        (
            "anthropic",
            Raw(
                {
                    "content": [{"type": "tool_use", "name": "capture_image", "input": {}}],
                    "stop_reason": "max_tokens",
                }
            ),
        ),
    ],
)
def test_a_call_cut_short_runs_nothing_in_other_formats_too(after, api, reply):
    assert "cut off" in after(reply, api=api).seen.results[0]["error"]


@pytest.mark.parametrize("call_id", ["", None, "move:0"])
def test_missing_or_repeated_call_ids_become_unique_and_no_call_is_dropped(after, call_id):
    step = (call_id, "move_camera", '{"forward": 1, "right": 0, "up": 0}')
    request = after(chat(step, step), chat(step))
    assert [result["xyz_m"][0] for result in request.seen.results] == [1, 2, 3]


@pytest.mark.parametrize("api", WIRES)
def test_absent_usage_is_unknown_and_the_episode_goes_on(table, endpoint, api):
    endpoint.reply = lambda request: Say(PLAN[request.seen.turn], tokens=None)
    assert table.play(api, model="gpt-4o").ending == Ending.FINISHED
    assert {(receipt.usage, receipt.cost_usd) for receipt in table.log.receipts()} == {(None, None)}


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        (None, None),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ({"prompt_tokens": 90, "completion_tokens": 5, "prompt_cache_hit_tokens": 64}, Usage(90, 5, 64)),
        ({"prompt_tokens": 90, "completion_tokens": 5, "total_tokens": 400}, Usage(90, 310)),
    ],
)
def test_usage_is_read_as_each_provider_writes_it(after, table, usage, expected):
    after(chat(finish_reason="stop", usage=usage))
    assert table.log.receipts()[0].usage == expected


@pytest.mark.parametrize(
    ("api", "reply"),
    [
        ("chat", chat(finish_reason="length")),
        ("responses", Raw({"status": "incomplete", "output": [{"type": "reasoning", "summary": []}]})),
        (
            "anthropic",
            Raw({"content": [{"type": "thinking", "thinking": "Hm"}], "stop_reason": "max_tokens"}),
        ),
        ("gemini", Raw({"candidates": [{"content": {"role": "model"}, "finishReason": "MAX_TOKENS"}]})),
    ],
)
def test_a_reply_that_is_all_reasoning_is_a_turn_and_not_a_retry(after, table, api, reply):
    assert "called no tool" in after(reply, api=api).seen.texts[-1]
    assert len(table.log.receipts()) == 2


@pytest.mark.parametrize(
    "reply",
    [
        Raw({"error": {"code": 429, "message": "Slow down"}}),
        Raw(
            {"choices": [{"error": {"code": 502}, "message": {"content": "Half"}, "finish_reason": "error"}]}
        ),
        stream([{"choices": [{"delta": {"content": "Half"}}]}, {"error": {"type": "overloaded_error"}}]),
        stream([{"choices": [{"delta": {"content": "Half"}}]}]),
        stream(["[DONE]"]),
        stream([{"choices": [{"delta": {"content": "", "reasoning_content": "Half"}}]}, "[DONE]"]),
        stream([{"choices": [{"delta": {"content": "Half"}}]}, {"object": "error", "code": 500}, "[DONE]"]),
        chat(finish_reason="insufficient_system_resource"),
    ],
)
def test_a_failure_inside_a_200_is_retried_without_spending_a_turn(after, table, reply):
    assert after(reply).seen.turn == 0
    assert len(table.log.receipts()) == 1


@pytest.mark.parametrize("given_as", ["max_tokens", "max_completion_tokens"])
def test_a_server_that_ignores_the_newer_cap_gets_the_older(table, endpoint, given_as):
    table.play(extra_body={given_as: 77})
    assert [request.body["max_tokens"] for request in endpoint.requests] == [77] * 4


def test_a_server_that_refuses_the_older_cap_gets_the_newer_and_that_is_recorded(table, endpoint):
    refusal = failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    endpoint.reply = lambda request: refusal if "max_tokens" in request.body else follow(PLAN)(request)
    table.play(extra_body={"max_tokens": 77})
    assert [request.body.get("max_completion_tokens") for request in endpoint.requests] == [None] + [77] * 4
    assert table.log.receipts()[0].adjustments == ("max_completion_tokens",)


@pytest.mark.parametrize(
    ("api", "mark", "refusal"),
    [
        ("responses", b'"stream"', failure(400, "Your organization must be verified to stream this model.")),
        ("responses", b'"include"', failure(400, "Encrypted content is not supported with this model.")),
        ("chat", b'"stream_options"', failure(422, "Extra inputs are not permitted: stream_options")),
        ("anthropic", b'"cache_control"', failure(400, "cache_control.ttl: Extra inputs are not permitted")),
        ("gemini", b":stream", failure(404, "Not found")),
    ],
)
def test_an_optional_part_that_is_refused_is_left_out_from_then_on(table, endpoint, api, mark, refusal):
    endpoint.reply = lambda r: refusal if mark in r.raw + r.path.encode() else follow(PLAN)(r)
    assert table.play(api).ending == Ending.FINISHED
    assert len(endpoint.requests) == len(PLAN) + 1


def roles(request):
    return [message.get("role", "tool") for message in request.body[WIRES[request.api].history]]


@pytest.mark.parametrize(
    ("api", "refusal"),
    [
        ("chat", failure(400, "Unexpected role 'user' after role 'tool'")),
        ("chat", failure(500, "Jinja Exception: conversation roles must alternate user and assistant roles")),
        ("responses", failure(400, "Unexpected role 'user' after role 'tool'")),
    ],
)
def test_a_server_that_refuses_a_user_after_a_result_gets_a_word_between(table, endpoint, api, refusal):
    answers = iter([Say(LOOK), Say(LOOK), failure(401, "Wrong key"), Say([FINISH])])
    endpoint.signed = False
    endpoint.reply = lambda r: refusal if "tool user" in " ".join(roles(r)) else next(answers)
    with pytest.raises(NeedsOwnerError):
        table.play(api)
    assert table.play(api).ending == Ending.FINISHED
    assert (len(endpoint.requests), table.log.receipts()[1].adjustments) == (5, ("assistant_after_results",))
    assert endpoint.requests[-1].raw == endpoint.requests[-2].raw  # so a resume still finds the cache
    assert " ".join(roles(endpoint.requests[-1])).count("tool assistant user") == 2


def test_a_server_that_refuses_its_own_reasoning_is_not_sent_it(table, endpoint):
    refusal = failure(400, "'messages.2': property 'reasoning_content' is unsupported")
    endpoint.signed = False
    endpoint.reply = lambda request: refusal if b"reasoning_content" in request.raw else follow(PLAN)(request)
    assert (table.play().turns, len(endpoint.requests)) == (len(PLAN), len(PLAN) + 1)
