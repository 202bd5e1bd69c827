import json
import time
from itertools import cycle

from hypothesis import given
from hypothesis import strategies as st

from benchmark.clients.addresses import AddressGuard
from benchmark.clients.history import BLOCK_BYTES, History
from benchmark.clients.transport import HttpTransport
from benchmark.dialogue import Ending
from tests.support.endpoint import PLAN, Raw, stream
from tests.support.wire import WIRES, Say

SIZES = st.lists(st.sampled_from([0, 1, BLOCK_BYTES // 3, BLOCK_BYTES]), max_size=3)


@given(st.lists(st.tuples(SIZES, st.booleans()), min_size=1, max_size=8))
def test_the_pieces_of_a_history_are_its_messages_with_the_last_two_markers(additions):
    history, plain, marked_at = History(), [], []
    for sizes, marks in [([1], False), *additions]:
        messages = [{"number": len(plain) + index, "text": "x" * size} for index, size in enumerate(sizes)]
        plain += messages
        marked_at += [len(plain) - 1] * (marks and bool(messages))
        history.extend(messages, last_marked=messages[-1] | {"marker": 1} if marks and messages else None)
    marked = [m | {"marker": 1} if m["number"] in marked_at[-2:] else m for m in plain]
    for markers, expected in ((False, plain), (True, marked)):
        assert json.loads(b"[%s]" % b"".join(history.pieces(markers=markers))) == expected


def test_one_connection_carries_a_whole_episode(table, monkeypatch):
    connections, hold = [], HttpTransport._hold
    monkeypatch.setattr("benchmark.clients.transport.LAST_BYTES_S", 20)
    monkeypatch.setattr("benchmark.clients.transport.KEEP_ALIVE_S", 20)
    monkeypatch.setattr(HttpTransport, "_hold", lambda self, new: (connections.append(new), hold(self, new)))
    assert table.play("chat").turns == len(PLAN)
    assert len(list(filter(None, connections))) == 1


def lingering(endpoint, *, from_turn=0):
    def reply(request):
        turn, wire = request.seen.turn, WIRES["chat"]
        whole = stream(wire.events(wire.write(Say(PLAN[turn]), turn)))

        def chunks():
            yield from whole.body
            endpoint.closing.wait(60 if turn >= from_turn else 0)

        return Raw(chunks(), headers=whole.headers)

    return reply


def test_a_stream_that_stays_open_after_its_last_word_is_not_waited_for(table, endpoint):
    endpoint.reply, started = lingering(endpoint), time.monotonic()
    assert table.play("chat", deadline_s=60).ending == Ending.FINISHED
    assert (len(endpoint.requests), time.monotonic() - started < 50) == (len(PLAN), True)


def test_hanging_up_reaches_the_request_when_a_host_takes_turns_among_addresses(table, endpoint, monkeypatch):
    monkeypatch.setattr("benchmark.clients.transport.KEEP_ALIVE_S", 20)
    addresses = cycle([["127.0.0.1"], ["localhost"]])  # Both are the mock, but each gets its own connection.
    guard = AddressGuard(["model.test"], resolver=lambda host: next(addresses))
    endpoint.reply, started = lingering(endpoint, from_turn=2), time.monotonic()
    outcome = table.play("chat", base_url=f"http://model.test:{endpoint.port}", guard=guard, deadline_s=60)
    assert (outcome.ending, time.monotonic() - started < 50) == (Ending.FINISHED, True)
