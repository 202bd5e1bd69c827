import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.formats import FORMATS
from benchmark.clients.formats.base import CallIds
from benchmark.clients.loose_json import dump
from benchmark.dialogue import Ending, Usage
from tests.support.endpoint import FINISH, LOOK, SUBMIT, Raw, follow, stream
from tests.support.wire import WIRES, Say, pieces

every_api = pytest.mark.parametrize("api", WIRES)


@every_api
@pytest.mark.parametrize("streams", [True, False])
def test_an_episode_plays_with_reasoning_and_signatures_echoed(table, endpoint, api, streams):
    says = [
        Say(LOOK, "Let me look \U0001f440\r\n"),
        Say(text="Hmm."),
        Say([("fly", {}), SUBMIT]),
        Say([FINISH]),
    ]
    endpoint.streams, endpoint.reply = streams, lambda request: says[request.seen.turn]
    outcome = table.play(api)
    assert outcome.ending == Ending.FINISHED
    assert outcome.answer["predictions"] == {"sofa-0": [3, 0, -0.5], "lamp-3": [-2, 0, 0.5]}
    assert [request.streams for request in endpoint.requests] == [True] * 4
    assert ["error" in result for result in endpoint.requests[-1].seen.results] == [False, False, True, False]
    receipt = table.log.receipts()[0]
    assert (receipt.usage, receipt.request_id, receipt.model) == (
        Usage(1000, 100, 600, 50),
        "req_1",
        "mock-2027",
    )
    adapter = FORMATS[api](Endpoint(api, endpoint.url, "mock"))
    assert adapter.read(json.loads(receipt.body), CallIds())[0].text == says[0].text


def test_every_format_gets_the_same_words_and_pictures(table, endpoint, tmp_path):
    last = []
    for api in WIRES:
        table.folder = tmp_path / api
        table.play(api)
        seen = endpoint.requests[-1].seen
        described = [(tool["name"], tool["description"]) for tool in seen.tools]
        last.append((seen.instructions, described, seen.texts, seen.pictures, seen.results))
    assert last[0] == last[1] == last[2] == last[3]


@pytest.mark.parametrize(
    ("api", "headers", "fields"),
    [
        (
            "chat",
            {"authorization": "Bearer k"},
            {"reasoning_effort": "high", "tool_choice": "auto", "max_tokens": 9},
        ),
        (
            "responses",
            {"authorization": "Bearer k"},
            {"reasoning": {"effort": "high", "summary": "auto"}, "store": False, "max_output_tokens": 9},
        ),
        (
            "anthropic",
            {"x-api-key": "k", "anthropic-version": "2023-06-01"},
            {"output_config": {"effort": "high"}, "max_tokens": 9},
        ),
        (
            "gemini",
            {"x-goog-api-key": "k"},
            {
                "generationConfig": {
                    "maxOutputTokens": 9,
                    "thinkingConfig": {"thinkingLevel": "HIGH", "includeThoughts": True},
                }
            },
        ),
    ],
)
def test_key_effort_and_token_cap_go_where_each_api_wants_them(table, endpoint, api, headers, fields):
    table.play(api, api_key="k", reasoning_effort="high", extra_body={"max_tokens": 9})
    assert headers.items() <= endpoint.requests[0].headers.items()
    assert {key: endpoint.requests[0].body[key] for key in fields} == fields


def test_sampling_settings_join_ours_without_replacing_them(table, endpoint):
    table.play("gemini", extra_body={"generationConfig": {"temperature": 0}})
    assert (
        endpoint.requests[0].body["generationConfig"].items()
        > {"maxOutputTokens": 32768, "temperature": 0}.items()
    )


def test_anthropic_flags_refusals_and_leaves_out_an_effort_of_none(table, endpoint):
    endpoint.reply = follow([[("fly", {}), SUBMIT], [FINISH]])
    table.play("anthropic", reasoning_effort="none")
    body = endpoint.requests[-1].body
    assert [block.get("is_error") for block in body["messages"][-1]["content"]] == [True, None]
    assert (body["max_tokens"], "output_config" in body) == (16384, False)


def test_geminis_undeclared_reasons_are_dropped_from_calls_but_not_from_the_echo(table, endpoint):
    arguments = {"reason": "sure", "predictions": [{"id": "sofa-0", "xyz_m": [1, 0, 0], "reason": "seen"}]}
    endpoint.reply = follow([[("submit_positions", arguments)], [FINISH]])
    assert table.play("gemini").answer["predictions"] == {"sofa-0": [1, 0, 0]}
    assert endpoint.requests[-1].body["contents"][1]["parts"][0]["functionCall"]["args"] == arguments


@pytest.mark.parametrize(
    ("api", "base_url", "expected"),
    [
        ("chat", "https://h", "https://h/v1/chat/completions"),
        ("chat", "https://h/v1", "https://h/v1/chat/completions"),
        ("chat", "https://h/v1/", "https://h/v1/chat/completions"),
        ("chat", "https://h/v1/chat/completions/", "https://h/v1/chat/completions"),
        ("chat", "https://h/chat/completions", "https://h/chat/completions"),
        ("chat", "https://h/v1beta/openai/", "https://h/v1beta/openai/chat/completions"),
        (
            "chat",
            "https://h/deployments/d?api-version=1",
            "https://h/deployments/d/chat/completions?api-version=1",
        ),
        ("responses", "https://h/v1/chat/completions", "https://h/v1/responses"),
        ("anthropic", "https://h/", "https://h/v1/messages"),
        ("anthropic", "https://h/v1/messages", "https://h/v1/messages"),
        ("anthropic", "https://h/anthropic", "https://h/anthropic/v1/messages"),
        ("gemini", "https://h?key=k", "https://h/v1beta/models/m:streamGenerateContent?key=k&alt=sse"),
        (
            "gemini",
            "https://h/v1/models/m:generateContent",
            "https://h/v1/models/m:streamGenerateContent?alt=sse",
        ),
    ],
)
def test_base_urls_join_without_doubling(api, base_url, expected):
    assert FORMATS[api](Endpoint(api, base_url, "m")).url(stream=True) == expected


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("chat", {"choices": [{"finish_reason": "content_filter"}]}),
        ("responses", {"output": [], "incomplete_details": {"reason": "content_filter"}}),
        ("anthropic", {"content": [], "stop_reason": "refusal"}),
        ("gemini", {"candidates": [{"finishReason": "SAFETY"}]}),
        ("gemini", {"promptFeedback": {"blockReason": "OTHER"}}),
    ],
)
def test_a_filtered_reply_is_recorded_and_ends_the_episode(table, endpoint, api, body):
    endpoint.reply = lambda request: Raw(body) if request.seen.turn else Say([SUBMIT])
    outcome = table.play(api)
    assert (outcome.ending, len(outcome.answer["predictions"])) == (Ending.CONTENT_FILTER, 2)
    assert len(table.log.receipts()) == 2


def chat_stream(*deltas):
    events = [{"choices": [{"delta": delta}]} for delta in deltas]
    return stream([*events, {"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}])


def test_streamed_reasoning_details_are_joined_before_they_go_back(table, endpoint):
    block = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1"}
    sealed = {"type": "reasoning.encrypted", "index": 0, "data": "abc"}
    fragments = [
        block | {"text": "Let"},
        block | {"text": " me see."},
        block | {"signature": "Et8B"},
        sealed,
        sealed,
    ]
    replies = [
        chat_stream(*({"reasoning_details": [f]} for f in fragments), {"content": "Hi"}),
        Say([FINISH]),
    ]
    endpoint.signed, endpoint.reply = False, lambda request: replies[request.seen.turn]
    table.play()
    joined = block | {"text": "Let me see.", "signature": "Et8B"}
    assert endpoint.requests[-1].body["messages"][2]["reasoning_details"] == [joined, sealed, sealed]


@pytest.mark.parametrize("same", [{}, {"index": 0}, {"index": 0, "id": ""}])
def test_whole_calls_streamed_under_one_index_stay_apart(table, endpoint, same):
    functions = [{"name": name, "arguments": json.dumps(given)} for name, given in (SUBMIT, FINISH)]
    endpoint.reply = lambda request: chat_stream(
        *({"tool_calls": [same | {"function": f}]} for f in functions)
    )
    outcome = table.play()
    assert (outcome.ending, len(outcome.answer["predictions"])) == (Ending.FINISHED, 2)


def test_a_call_whose_name_is_repeated_in_each_piece_stays_one(table, endpoint):
    functions = [{"name": SUBMIT[0], "arguments": piece} for piece in ["", *pieces(json.dumps(SUBMIT[1]))]]
    call = chat_stream(*({"tool_calls": [{"index": 0, "function": function}]} for function in functions))
    endpoint.signed, endpoint.reply = False, lambda request: Say([FINISH]) if request.seen.turn else call
    table.play()
    assert [result["accepted"] for result in endpoint.requests[1].seen.results] == [2]


FIELDS = (
    "choices message delta content tool_calls function arguments name id index type output item response "
)
FIELDS += "usage candidates parts functionCall args text content_block input stop_reason finishReason status"
WORDS = "tool_use text function_call message reasoning content_block_start content_block_delta message_delta "
WORDS += "response.completed max_tokens {"
MANGLED = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from(WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=4)
    ),
    max_leaves=6,
)


def mangle(value, random, junk):
    if random.random() < 0.08:
        return json.loads(json.dumps(junk))
    if isinstance(value, dict):
        return {key: mangle(item, random, junk) for key, item in value.items()}
    return [mangle(item, random, junk) for item in value] if isinstance(value, list) else value


@every_api
@given(random=st.randoms(use_true_random=True), junk=MANGLED)
def test_a_reply_with_any_field_mangled_can_still_be_read(api, random, junk):
    adapter, good = (
        FORMATS[api](Endpoint(api, "https://h", "m")),
        WIRES[api].write(Say(LOOK, "Hello there"), 0),
    )
    joiner = adapter.joiner()
    for event in WIRES[api].events(good):
        if isinstance(event, dict):
            joiner.add({key: mangle(value, random, junk) for key, value in event.items()})
    for body in (json.loads(dump(joiner.reply())), {key: mangle(v, random, junk) for key, v in good.items()}):
        adapter.is_reply(body), adapter.finish_reason(body), adapter.has_reasoning(body)
        assert isinstance(adapter.usage(body), Usage | None)
        reply, echo = adapter.read(body, CallIds())
        assert dump(adapter.trace_fields(echo, reply))
