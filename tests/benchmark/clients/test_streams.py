"""However a reply is cut into chunks, shaped and labelled, it equals the reply that is sent whole."""

import gzip
import json
import socket
import time
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmark.clients.bodies import read_body
from benchmark.clients.formats.base import CallIds
from benchmark.clients.loose_json import dump
from benchmark.clients.transport import HttpTransport
from benchmark.dialogue import Ending
from benchmark.faults import NeedsOwnerError
from benchmark.turns.transcript import reader_of
from tests.support.endpoint import FINISH, PLAN, SUBMIT, Raw, stream
from tests.support.wire import WIRES, Say

PROSE = st.lists(
    st.sampled_from(["First ", "I ", "list", " {the} ", "café", "\n", '"x"', "\U0001f440."]),
    min_size=1,
    max_size=6,
).map(lambda words: "".join(f"{word}{place}" for place, word in enumerate(words)))
ARGUMENTS = st.dictionaries(
    st.sampled_from("xyz"), st.sampled_from([1, "}", '"{', "\\", [{"a": {}}]]), max_size=3
)
CALLS = st.lists(st.tuples(st.sampled_from(["move_camera", "capture_image"]), ARGUMENTS), max_size=3)
SEEDS = st.integers(0, 2**32).map(Random)


def cut(text, random):
    places = sorted(random.sample(range(1, len(text)), min(random.randint(0, 5), max(len(text) - 1, 0))))
    return [text[start:end] for start, end in zip([0, *places], [*places, len(text)], strict=True)]


def framed(events, random):
    """As bytes, in one of the ways that servers frame events, and cut anywhere."""
    texts = [e if isinstance(e, str) else json.dumps(e, ensure_ascii=random.random() < 0.5) for e in events]
    opening, before, after = random.choice(
        [
            ("", "data: ", "\n\n"),
            ("\ufeff", "data:", "\r\n\r\n"),
            (": ping\n\ndata: ping\n\n", "event: chunk\ndata: ", "\n\n"),
            ("\n\n", "data: ", "\n"),
            ("", "", "\n"),
        ]
    )
    text = opening + "".join(before + text + after for text in texts)
    return iter(cut(random.choice([text, text.rstrip()]).encode(), random))


def joined(api, events, random):
    return json.loads(dump(read_body(framed(events, random), reader_of(api))))


def call_deltas(calls, random):
    numbering = random.choice(["counted", "same", "none"])
    for number, call in enumerate(calls):
        place = {"counted": {"index": number}, "same": {"index": 0}, "none": {}}[numbering]
        name, written = call["function"]["name"], call["function"]["arguments"]
        first, *rest = cut(written, random)
        functions = {
            "whole": [call["function"]],
            "pieces": [{"name": name, "arguments": ""}, *({"arguments": p} for p in [first, *rest])],
            "named each time": [{"name": name, "arguments": p} for p in [first, *rest]],
            "nulls": [{"name": name, "arguments": first}, *({"name": None, "arguments": p} for p in rest)],
            "name in pieces": [{"name": name[:4]}, {"name": name[4:]}, {"arguments": written}],
            "after empty": [{"name": name, "arguments": "{}"}, {"arguments": written}],
            "again whole": [{"name": name}, *({"arguments": p} for p in [first, *rest, written])],
        }
        head, *tail = random.choice(list(functions.values()))
        yield {"tool_calls": [call | place | {"function": head}]}
        later = random.choice([{}, {"id": ""}, {"id": call["id"], "type": "function"}])
        yield from ({"tool_calls": [place | later | {"function": function}]} for function in tail)


def block_deltas(blocks, random):
    unsigned = random.choice([{}, {"signature": ""}, {"signature": None}])
    for block in blocks:
        if block["type"] == "thinking":
            pieces = [{"type": "thinking", "thinking": p, **unsigned} for p in cut(block["thinking"], random)]
            pieces.append(block | {"thinking": random.choice(["", block["thinking"]])})
        else:
            pieces = [block]
        yield from (
            {"thinking_blocks": [p], "provider_specific_fields": {"thinking_blocks": [p]}} for p in pieces
        )


@settings(max_examples=300)
@given(text=PROSE, thoughts=st.lists(PROSE, min_size=1, max_size=2), calls=CALLS, random=SEEDS)
def test_a_chat_stream_of_any_shape_equals_the_whole_reply(text, thoughts, calls, random):
    whole = WIRES["chat"].write(Say(calls, text), 0)
    blocks = [{"type": "thinking", "thinking": t, "signature": f"s{n}"} for n, t in enumerate(thoughts)]
    blocks.insert(random.randint(0, len(blocks)), {"type": "redacted_thinking", "data": "abc"})
    message = whole["choices"][0]["message"]
    message |= {"thinking_blocks": blocks, "provider_specific_fields": {"thinking_blocks": blocks}}
    message |= {"reasoning_content": thoughts[0], "a_field_of_its_own": f"Own {thoughts[0]}"}

    deltas = [{"role": "assistant", "content": random.choice(["", None]), "tool_calls": []}]
    deltas += block_deltas(blocks, random)
    for key in ("reasoning_content", "a_field_of_its_own", "content"):
        pieces = cut(message[key], random)
        if len(pieces) >= 3 and random.random() < 0.2:
            pieces = ["".join(pieces[: count + 1]) for count in range(len(pieces))]
        deltas += [{key: piece, "role": random.choice(["assistant", "", None])} for piece in pieces]
    deltas += call_deltas(message["tool_calls"], random)
    key, unfinished = random.choice(["delta", "delta", "message"]), random.choice([None, "", "null"])
    head = {"id": whole["id"], "model": whole["model"], "usage": random.choice([None, {"total_tokens": 0}])}
    events = [head | {"choices": [{"index": 0, key: d, "finish_reason": unfinished}]} for d in deltas]
    again = {"message": message} if key == "delta" and random.random() < 0.3 else {}
    endings = [
        head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop", **again}]},
        head | {"choices": [], "usage": whole["usage"]},
    ]
    random.shuffle(endings)

    result = joined("chat", [*events, *endings, *random.choice([[], ["[DONE]"]])], random)
    assert result == whole


@pytest.mark.parametrize("api", WIRES)
@given(text=PROSE, calls=CALLS, random=SEEDS)
def test_a_stream_of_any_format_reads_as_the_whole_reply(api, text, calls, random):
    reader, whole = reader_of(api), WIRES[api].write(Say(calls, text), 0)
    events = random.choice(
        [list(WIRES[api].events(whole)), [whole | {"type": "message"} if api == "anthropic" else whole]]
    )
    result = joined(api, events, random)
    assert reader.read(result, CallIds())[0] == reader.read(whole, CallIds())[0]
    assert (reader.usage(result), reader.finish_reason(result)) == (
        reader.usage(whole),
        reader.finish_reason(whole),
    )


def test_content_that_is_now_parts_and_now_text_keeps_its_order():
    def thinking(text):
        return [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]

    deltas = ["", thinking("Let"), thinking(" me"), "It", " is", [{"type": "text", "text": " B"}]]
    events = [*({"choices": [{"delta": {"content": content}}]} for content in deltas), "[DONE]"]
    content = joined("chat", events, Random(0))["choices"][0]["message"]["content"]
    assert content == [*thinking("Let me"), {"type": "text", "text": "It is B"}]


def test_a_piece_that_happens_to_begin_with_the_one_before_is_still_added():
    events = [*({"choices": [{"delta": {"content": piece}}]} for piece in ("a", "and")), "[DONE]"]
    assert joined("chat", events, Random(0))["choices"][0]["message"]["content"] == "aand"


def test_a_responses_stream_that_gives_only_deltas_is_joined():
    call = {"type": "function_call", "call_id": "a", "name": "move_camera", "arguments": ""}
    events = [
        *({"type": "response.output_text.delta", "output_index": 0, "delta": piece} for piece in "Hi"),
        {"type": "response.output_item.added", "output_index": 1, "item": call},
        *(
            {"type": "response.function_call_arguments.delta", "output_index": 1, "delta": p}
            for p in '{"x":1}'
        ),
        {"type": "response.completed", "response": {"status": "in_progress", "output": []}},
    ]
    api, body = reader_of("responses"), joined("responses", events, Random(0))
    reply = api.read(body, CallIds())[0]
    assert (reply.text, reply.calls[0].arguments, api.finish_reason(body)) == ("Hi", {"x": 1}, "completed")


@pytest.mark.parametrize("unset", [None, ""])
def test_an_anthropic_delta_may_list_the_fields_that_it_does_not_use(unset):
    reader, whole = reader_of("anthropic"), WIRES["anthropic"].write(Say([SUBMIT], "Let me see"), 0)
    unused = dict.fromkeys(("text", "thinking", "signature", "partial_json"), unset)
    events = [
        event | {"delta": unused | event["delta"]} if event["type"] == "content_block_delta" else event
        for event in WIRES["anthropic"].events(whole)
    ]
    assert reader.read(joined("anthropic", events, Random(0)), CallIds()) == reader.read(whole, CallIds())


def test_a_reply_padded_with_blank_lines_is_read_in_linear_time():
    started = time.process_time()
    assert read_body(iter([b'{"choices": []}' + b"\n" * 100_000]), reader_of("chat")) == {"choices": []}
    assert time.process_time() - started < 1


def sse(body):
    return b"".join(stream(WIRES["chat"].events(body)).body)


def whole(body):
    return json.dumps(body).encode()


@pytest.mark.parametrize(
    ("encode", "headers"),
    [
        (sse, {"Content-Type": "application/json"}),
        (sse, {"Content-Type": "text/plain; charset=latin-1"}),
        (sse, {"Content-Type": "Text/Event-Stream"}),
        (whole, {"Content-Type": "text/event-stream"}),
        (lambda body: whole(body) + b"data: [DONE]\n\n", {"Content-Type": "text/event-stream"}),
        (lambda body: b"\n \n" + whole(body), {"Content-Type": "text/html"}),
        (lambda body: whole(body).replace(b"mock-2027", b"\xff"), {}),
        (lambda body: gzip.compress(whole(body)), {"Content-Encoding": "gzip"}),
        (lambda body: gzip.compress(sse(body)), {"Content-Encoding": "gzip"}),
        (lambda body: sse(body).replace(b"[DONE]", b'{"error": "Logging failed"}'), {}),
    ],
)
def test_a_whole_reply_is_taken_however_it_is_labelled(table, endpoint, encode, headers):
    endpoint.reply = lambda request: Raw(
        encode(WIRES["chat"].write(Say([SUBMIT, FINISH]), 0)), headers=headers
    )
    assert (table.play().ending, len(endpoint.requests)) == (Ending.FINISHED, 1)


def test_googles_stream_as_one_array_is_taken(table, endpoint):
    wire = WIRES["gemini"]
    endpoint.reply = lambda request: Raw(
        list(wire.events(wire.write(Say([SUBMIT, FINISH], "Let me see"), 0)))
    )
    assert len(table.play("gemini").answer["predictions"]) == 2


def test_a_proxy_that_cuts_a_silent_stream_is_named_and_not_paid_ten_times(table, endpoint, monkeypatch):
    monkeypatch.setattr("benchmark.clients.transport.SILENCE_S", 0.02)

    def thinking():
        yield b": thinking\n\n"
        time.sleep(0.3)

    endpoint.reply = lambda request: Raw(thinking())
    with pytest.raises(NeedsOwnerError, match="a proxy may cut requests while the model thinks"):
        table.play(max_attempts=10)
    assert len(endpoint.requests) < 10


def test_a_connection_is_probed_while_it_is_silent(table, monkeypatch):
    probed, close = [], HttpTransport.close

    def check_and_close(transport):
        probed.append(transport._socket.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
        close(transport)

    monkeypatch.setattr(HttpTransport, "close", check_and_close)
    assert (table.play().turns, probed) == (len(PLAN), [1])
