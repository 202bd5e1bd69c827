"""A server that drops old turns in silence is found by its count of input tokens."""

import pytest

from benchmark.clients.caveats import INPUT_NEVER_GREW
from benchmark.dialogue import Ending
from benchmark.faults import NeedsOwnerError
from tests.support.endpoint import FINISH, LOOK
from tests.support.wire import Say

TURNS = 14


def counting(tokens, *, idle_at=()):
    def reply(request):
        turn = request.seen.turn
        calls = [FINISH] if turn == TURNS else [] if turn in idle_at else LOOK
        return Say(calls, "Hm", tokens=(tokens(turn), 100, 0))

    return reply


@pytest.mark.parametrize(
    "tokens",
    [
        lambda turn: min(1_500 + 300 * turn, 2_050),
        lambda turn: 3_500 + 300 * turn if turn < 2 else 2_050,
        lambda turn: min(1_500 + 900 * turn, 4_000) - 70 * (turn % 3),
    ],
)
def test_a_count_that_hits_a_ceiling_pauses_once(table, endpoint, tokens):
    endpoint.reply = counting(tokens)
    with pytest.raises(
        NeedsOwnerError, match=r"stopped growing at about \d,\d+, while 10 pictures"
    ) as paused:
        table.play()
    assert table.play(adjustments=[paused.value.waiver]).ending == Ending.FINISHED
    assert len(endpoint.requests) == TURNS + 1


def test_a_count_that_never_grows_plays_on_and_is_recorded(table, endpoint):
    endpoint.reply = counting(lambda turn: 2_050)
    assert table.play().ending == Ending.FINISHED
    assert table.log.receipts()[-1].adjustments == (INPUT_NEVER_GREW,)


def test_reasoning_that_a_server_leaves_out_after_a_nudge_is_no_ceiling(table, endpoint):
    endpoint.reply = counting(lambda turn: 1_500 + 100 * turn + 30_000 * (turn in (1, 2)), idle_at=[2])
    table.play()
    assert table.log.receipts()[-1].adjustments == ()
