"""Attempt numbers, and what a hidden run's errors may say."""

import pytest

from tests.support.endpoint import PLAN, failure, follow
from tests.support.wire import Say


def test_an_attempt_is_any_run_that_got_past_its_preflight(alice, bob, worker, endpoint):
    def attempt(account, reply, **fields):
        endpoint.reply = reply
        run = account.submit(**{"split": "secret"} | fields)
        worker.drain()
        return account.read(run)["attempt"], run

    assert attempt(alice, lambda request: failure(401, "bad key"))[0] is None
    number, paused = attempt(
        alice, lambda r: failure(401, "bad key") if r.seen.turn == 2 else follow(PLAN)(r)
    )
    assert (number, alice.act(paused, "cancel").json()["attempt"]) == (1, 1)
    assert attempt(alice, follow(PLAN))[0] == 2
    assert (attempt(bob, follow(PLAN))[0], attempt(alice, follow(PLAN), split="boxes")[0]) == (1, 1)


@pytest.mark.parametrize(("split", "quoted"), [("boxes", True), ("secret", False)])
def test_an_error_that_quotes_a_hidden_room_is_not_shown(alice, worker, endpoint, split, quoted):
    endpoint.after_preflight(
        lambda r: failure(402, "Out of credit near sofa-0") if r.seen.turn else Say(PLAN[0])
    )
    run = alice.submit(split=split)
    worker.drain()
    reason = alice.read(run)["reason"]
    assert ("sofa-0" in reason, "HTTP 402" in reason, "no credit left" in reason) == (quoted, True, True)
