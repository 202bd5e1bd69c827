"""Replies of random shape, up to the limits: a worker's memory and time stay in proportion to their bytes."""

import json
import time
import tracemalloc
from random import Random

import pytest

from benchmark.clients.answer import MAX_REPLY_BYTES
from benchmark.clients.loose_json import MAX_VALUES, count_values
from benchmark.dialogue import MAX_CALLS_PER_EPISODE
from tests.support.endpoint import FINISH, _Handler
from tests.support.wire import WIRES, Say

# On top of what an episode takes with the smallest reply.
BYTES_OF_MEMORY_PER_BYTE, SPARE_BYTES = 100, 10 << 20
MOST_BYTES_OF_MEMORY = 100 << 20
SECONDS_PER_BYTE, SPARE_SECONDS = 20e-6, 5.0
ITEMS = ["{}", "[]", "0.5", '"ab"', '{"a":{}}', '"%s"' % ("x" * 999), "[" * 50 + "]" * 50]
# For each format: the list that holds calls, one call with room for arguments, and a stream's event for it.
LISTS = {
    "chat": '{"choices":[{"finish_reason":"stop","message":{"tool_calls":[%s]}}]}',
    "responses": '{"output":[%s]}',
    "anthropic": '{"content":[%s]}',
    "gemini": '{"candidates":[{"content":{"parts":[%s]}}]}',
}
CALLS = {
    "chat": '{"function":{"name":"list_entities","arguments":%s}}',
    "responses": '{"type":"function_call","name":"list_entities","arguments":%s}',
    "anthropic": '{"type":"tool_use","name":"list_entities","input":%s}',
    "gemini": '{"functionCall":{"name":"list_entities","args":%s}}',
}
EVENTS = {
    "chat": 'data: {"choices":[{"delta":{"tool_calls":[%s]}}]}\n\n',
    "responses": 'data: {"type":"response.output_item.done","item":%s}\n\n',
    "anthropic": 'data: {"type":"content_block_start","content_block":%s}\n\n',
    "gemini": 'data: {"candidates":[{"content":{"parts":[%s]}}]}\n\n',
}


def random_reply(api, random):
    """Most are just within the limits, since those past them are refused before anything is built."""
    item, share = random.choice(ITEMS), random.choice([0.1, 0.9, 0.9, 0.9, 3])
    fill = share * min(MAX_REPLY_BYTES / (len(item) + 3), MAX_VALUES / (count_values(item) + 1))
    calls = random.choice([0, 1, 500, MAX_CALLS_PER_EPISODE + 1])
    arguments = '{"a":[%s]}' % ",".join([item] * int(fill / max(calls, 1)))  # noqa: UP031
    written = json.dumps(arguments) if api in ("chat", "responses") else arguments
    items = [CALLS[api] % written] * calls or [item] * int(fill)
    if random.random() < 0.7:
        return (LISTS[api] % ",".join(items)).encode()
    *_, last = (e for e in WIRES[api].events(WIRES[api].write(Say(), 0)))
    ending = "[DONE]" if api in ("chat", "responses") else json.dumps(last)
    return "".join([*(EVENTS[api] % item for item in items[:50_000]), f"data: {ending}\n\n"]).encode()


@pytest.fixture
def play(alice, worker, endpoint, monkeypatch):
    """One episode gets the reply. Returns the run, and the peak of memory or the seconds that it took."""

    def play(api, reply, *, traced):
        finish = json.dumps(WIRES[api].write(Say([FINISH]), 0)).encode()
        replies = iter([finish, finish, reply])  # The first two are for the preflight.

        def answer(handler):  # The mock itself would parse each history, and so add to the memory.
            for start in range(0, length := int(handler.headers["Content-Length"]), 1 << 16):
                handler.rfile.read(min(1 << 16, length - start))
            handler.send_response(200)
            handler.send_header("Content-Length", str(len(body := next(replies, finish))))
            handler.end_headers()
            handler.wfile.write(body)

        monkeypatch.setattr(_Handler, "do_POST", answer)
        run, began = alice.submit(endpoint={"api": api}), time.process_time()
        if traced:
            tracemalloc.start()
        try:
            worker.start()[0].result(timeout=300)
            taken = tracemalloc.get_traced_memory()[1] if traced else time.process_time() - began
        finally:
            tracemalloc.stop()
        return alice.read(run), taken

    return play


def test_over_a_million_empty_calls_cost_little(play):
    reply = (LISTS["chat"] % ",".join(["{}"] * 1_390_000)).encode()
    play("chat", (LISTS["chat"] % "").encode(), traced=False)  # which loads the rooms
    run, peak_bytes = play("chat", reply, traced=True)
    assert (run["status"], run["usage"]["flawed_replies"]) == ("done", {"too_large": 1})
    assert peak_bytes < 30 << 20


@pytest.mark.parametrize("api", WIRES)
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 6))])
def test_memory_and_time_follow_a_replys_bytes(play, api, seed):
    reply = random_reply(api, Random(f"{api} {seed}"))
    run, seconds = play(api, reply, traced=False)
    assert run["status"] == "done"
    assert seconds < SPARE_SECONDS + SECONDS_PER_BYTE * len(reply)
    _, peak_bytes = play(api, reply, traced=True)
    assert peak_bytes < min(SPARE_BYTES + BYTES_OF_MEMORY_PER_BYTE * len(reply), MOST_BYTES_OF_MEMORY)
