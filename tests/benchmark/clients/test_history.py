import json
import tracemalloc

from hypothesis import given
from hypothesis import strategies as st

from benchmark.clients.history import BLOCK_BYTES, History

sizes = st.sampled_from([0, 10, BLOCK_BYTES // 2, BLOCK_BYTES])


@given(st.lists(st.tuples(st.lists(sizes, min_size=1, max_size=3), st.booleans()), max_size=6))
def test_the_pieces_are_the_messages_with_markers_on_the_last_two_marked(turns):
    history, plain, marked = History(), [], []
    for lengths, marks in turns:
        messages = [{"text": "x" * length} for length in lengths]
        history.extend(messages, last_marked=messages[-1] | {"mark": 1} if marks else None)
        plain += messages
        marked += [len(plain) - 1] * marks
    with_marks = [m | {"mark": 1} if place in marked[-2:] else m for place, m in enumerate(plain)]
    for markers, expected in ((False, plain), (True, with_marks)):
        assert json.loads(b"".join([b"[", *history.pieces(markers=markers), b"]"])) == expected


def test_a_request_copies_no_large_message():
    history = History()
    for _ in range(3):
        history.extend([{"text": "x" * 3_000_000}])
        history.extend([{"text": "next"}], last_marked={"text": "next", "mark": 1})
    tracemalloc.start()
    history.pieces(markers=True)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 100_000
