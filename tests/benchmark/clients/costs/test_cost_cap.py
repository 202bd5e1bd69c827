import heapq
import json
import random
import time

import pytest

from benchmark.clients.costs.cap import cap_reached_reason, requests_allowed
from benchmark.clients.costs.spending import Spending
from benchmark.dialogue import Receipt
from tests.support.endpoint import PLAN
from tests.support.wire import Say

A_CENT_A_TOKEN = ("--input-price", 0, "--output-price", 10_000)


def paid(cost_usd):
    return Receipt("", "{}", 0, cost_usd=cost_usd)


def simulate(rng, *, cap_usd, concurrency, price):
    """Episodes without end, whose replies take 1 to 30 s. `price` takes a request's number and its turn."""
    spending, idle, in_flight, now, sent, most = Spending(), [0] * concurrency, [], 0.0, 0, 0
    while True:
        while idle and len(in_flight) < requests_allowed(spending, cap_usd):
            turn = idle.pop(rng.randrange(len(idle)))
            heapq.heappush(in_flight, (now + rng.uniform(1, 30), price(sent, turn), turn))
            sent, most = sent + 1, max(most, len(in_flight))
        if not in_flight:
            return spending, most
        now, cost_usd, turn = heapq.heappop(in_flight)
        spending = spending.plus(paid(cost_usd))
        idle.append(turn + 1)


@pytest.mark.parametrize("growth", ["none", "by turn", "by turn, compound", "by request"])
def test_a_run_ends_within_two_turns_of_its_cap(growth):
    for seed in range(60):
        rng = random.Random(seed)
        first, rate, noise = 10 ** rng.uniform(-4, 1), rng.uniform(0, 1), rng.choice([0, 0.2])

        def price(request, turn, rng=rng, first=first, rate=rate, noise=noise):
            grown = {
                "none": 1,
                "by turn": 1 + rate * turn,
                "by turn, compound": (1 + rate / 5) ** turn,
                "by request": 1 + rate * request,
            }
            return first * grown[growth] * rng.uniform(1 - noise, 1 + noise)

        cap_usd = first * 10 ** rng.uniform(0, 3.5)
        spending, _ = simulate(rng, cap_usd=cap_usd, concurrency=rng.choice([1, 8, 80, 256]), price=price)
        assert abs(spending.known_cost_usd - cap_usd) <= 2 * spending.latest_usd, seed


def test_concurrency_starts_at_one_and_is_whole_far_from_the_cap():
    one_reply = Spending().plus(paid(0.05))
    assert (requests_allowed(Spending(), 2000), requests_allowed(one_reply.restarted(), 2000)) == (1, 1)
    assert requests_allowed(one_reply, 2000) >= 80
    assert requests_allowed(Spending().plus(paid(0.0)), 1) >= 80
    assert simulate(random.Random(0), cap_usd=20, concurrency=80, price=lambda *_: 0.05)[1] == 80


def test_small_amounts_are_given_with_enough_digits():
    said = cap_reached_reason(Spending.of([paid(0.00123)] * 3), 0.004)
    assert [word.rstrip(".,") for word in said.split() if "$" in word] == [
        *("$0.0037", "$0.0040", "$0.0012", "$0.0050")
    ]


def test_scout_run_keeps_one_cap_over_its_repeats_and_resumes(run, endpoint, tmp_path):
    endpoint.reply = lambda request: time.sleep(0.02) or Say(PLAN[request.seen.turn], tokens=(1000, 150, 0))
    options = (*A_CENT_A_TOKEN, "--concurrency", 80, "--repeats", 2, "--max-cost-usd")
    for cap in (20, 20.5):
        assert "has cost $19.50" in run(*options, cap, status=3).stderr
        assert len(endpoint.requests) == 13
    run(*options, 36, "--end-stuck-episodes")
    summary = json.loads((tmp_path / "run/repeat_2/batch_summary.json").read_text())
    assert (len(endpoint.requests), summary["usage"]["cost_usd"]) == (24, 18)


def test_scout_run_counts_replies_from_before_it_had_prices(run, endpoint):
    run("--tasks", "box_room_0")
    assert "has cost $6.00" in run(*A_CENT_A_TOKEN, "--max-cost-usd", 6, status=3).stderr


def test_scout_run_refuses_a_cap_that_it_cannot_keep(run, endpoint):
    assert "--input-price" in run("--max-cost-usd", 5, status=1).stderr
    assert "both" in run("--max-cost-usd", 5, "--input-price", 1, status=2).stderr
    assert "nan" in run(*A_CENT_A_TOKEN, "--max-cost-usd", "nan", status=2).stderr
    assert not endpoint.requests
    endpoint.reply = lambda request: Say(PLAN[request.seen.turn], tokens=None)
    assert "cannot be kept" in run(*A_CENT_A_TOKEN, "--max-cost-usd", 5, status=3).stderr
    assert len(endpoint.requests) == 1
