"""Accounts share a worker's slots and memory evenly, and a run that waits says why."""

import threading
from collections import Counter
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from leaderboard.models import Episode
from leaderboard.queue.waiting_line import WaitingRun
from leaderboard.splits.indexing import index_split
from scout_site.cli.status import describe
from tests.support.endpoint import FINISH, PLAN_SCORES, SUBMIT
from tests.support.queueing import skip_preflights
from tests.support.rooms import add_box_split
from tests.support.site import Account
from tests.support.waiting import wait_until
from tests.support.wire import Say
from workers.shares import Shares

LIST = ("list_entities", {})


@pytest.fixture
def many(site, split_store):
    return index_split(add_box_split(split_store, "many", count=12)).slug


class Turnstile:
    """A model that replies only when it is let, and goes on until it is told to finish."""

    def __init__(self, endpoint):
        self._endpoint, self._passes, self._finishing = endpoint, threading.Semaphore(0), False
        self.waiting = []
        endpoint.reply = self

    def __call__(self, request):
        self.waiting.append(request)
        self._passes.acquire(timeout=90)
        self.waiting.remove(request)
        return Say([SUBMIT, FINISH] if self._finishing else [LIST])

    def models(self):
        return Counter(request.body["model"] for request in list(self.waiting))

    def finish(self):
        self._finishing = True
        self._passes.release(1_000)

    def let_one_reply(self, worker):
        """And waits until the worker has done all that follows from it."""
        before = len(self._endpoint.requests)
        self._passes.release()
        wait_until(lambda: len(self._endpoint.requests) > before or not self._passes._value)
        self.settle(worker)

    def settle(self, worker):
        def is_still():
            if worker.slots.could_claim():
                worker.start()
                return False
            asking = {request.episode for request in list(self.waiting)}
            running = Episode.objects.filter(state="running").values_list("id", flat=True)
            return asking == set(map(str, running)) and len(asking) == worker.slots.busy

        wait_until(is_still)


@pytest.fixture
def model(endpoint):
    yield (turnstile := Turnstile(endpoint))
    turnstile.finish()


@pytest.fixture
def crowded(alice, bob, endpoint, new_worker, many, model):
    """Alice and Bob hold all eight slots, and Carol comes last."""
    worker, runs = new_worker(slots=8), {}
    carol = Account("carol", endpoint)
    for account in (alice, bob, carol):
        name = account.user.username
        runs[account] = account.submit(split=many, concurrency=12, endpoint={"model": name})
        skip_preflights()
        model.settle(worker)
    assert model.models() == {"alice": 6, "bob": 2}
    return worker, runs


def resting():
    return Episode.objects.filter(state="queued", return_by__isnull=False)


def test_a_latecomer_gets_an_even_share_and_nobody_pays_twice(crowded, model, endpoint):
    worker, runs = crowded
    for _ in range(16):
        model.let_one_reply(worker)
    assert sorted(model.models().values()) in ([2, 2, 3], [2, 3, 3])
    model.finish()
    wait_until(lambda: worker.drain(4) or all(a.read(run)["status"] == "done" for a, run in runs.items()))
    for account, run in runs.items():
        assert account.read(run)["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert set(Counter((r.episode, r.seen.turn) for r in endpoint.requests).values()) == {1}


def test_an_episode_that_has_yielded_goes_on_before_its_cache_expires(crowded, model, endpoint):
    worker, _ = crowded
    for _ in range(16):
        model.let_one_reply(worker)
    rested = {str(episode.pk): episode.return_by - timezone.now() for episode in resting()}
    assert len(rested) >= 3
    assert max(rested.values()) < timedelta(seconds=150)
    resting().update(return_by=timezone.now() - timedelta(seconds=1))
    before = len(endpoint.requests)
    model.settle(worker)
    for _ in range(8):
        model.let_one_reply(worker)
    again = {request.episode: request for request in reversed(endpoint.requests[before:])}
    for episode in rested:
        last = [request for request in endpoint.requests[:before] if request.episode == episode][-1]
        assert again[episode].raw.startswith(last.raw.removesuffix(b"]}"))


def test_no_episode_yields_if_it_could_not_be_back_in_time(crowded, model, monkeypatch):
    worker, _ = crowded
    monkeypatch.setattr("workers.slot.CACHE_LIFE_S", 30)  # which is all needed for resuming
    for _ in range(8):
        model.let_one_reply(worker)
    assert (model.models(), resting().count()) == ({"alice": 6, "bob": 2}, 0)


def test_no_episode_yields_while_nobody_needs_its_slot(alice, new_worker, many, model):
    worker = new_worker(slots=8)
    alice.submit(split=many, concurrency=12)
    skip_preflights()
    model.settle(worker)
    for _ in range(8):
        model.let_one_reply(worker)
    assert (len(model.waiting), resting().count()) == (6, 0)


def test_a_waiting_run_says_why_and_where_it_stands(crowded, client):
    worker, runs = crowded
    worker.timers._sweep()
    (alice, first), _, (carol, last) = runs.items()
    state = carol.read(last)
    assert state["waiting"] == {"lacks": "slots", "place": 1, "runs_waiting": 3, "episodes_running": 0}
    assert alice.read(first)["waiting"] == state["waiting"] | {"place": 3, "episodes_running": 6}
    for text in (state["reason"], describe(state, {}), carol.pages.get(f"/submissions/{last}/").text):
        assert "shares its workers evenly" in text
        assert "number 1 of 3 in line" in text


def test_a_run_says_when_there_is_no_worker_and_nothing_when_one_has_room(alice, worker):
    run = alice.submit()
    assert (alice.read(run)["waiting"]["lacks"], "No worker" in alice.read(run)["reason"]) == ("worker", True)
    worker.timers._report()
    assert (alice.read(run)["waiting"], alice.read(run)["reason"]) == (None, "")


def test_histories_are_held_within_the_memory_budget(alice, new_worker, many, endpoint, settings):
    settings.SCOUT_HISTORY_BUDGET_BYTES = budget = 24 << 20
    worker, together, held = new_worker(slots=32), threading.Barrier(12), []

    def reply(request):
        if (turn := request.seen.turn) == 0:
            together.wait(60)
        with_history = [slot.size_bytes for slot in list(worker.slots._held.values()) if slot.cache_life_s]
        held.append(sum(with_history))
        return Say([LIST], text="x" * 500_000) if turn < 6 else Say([SUBMIT, FINISH])

    endpoint.reply, endpoint.keeps_bodies, endpoint.streams = reply, False, False
    run = alice.submit(split=many, concurrency=12)
    skip_preflights()
    wait_until(lambda: worker.drain(12) or alice.read(run)["status"] == "done")
    assert budget / 4 < max(held) < budget  # All twelve at their largest would be 54 MB.
    assert len(endpoint.requests) == 12 * 7


@given(st.lists(st.integers(1, 80), min_size=1, max_size=8))
def test_accounts_whose_replies_never_come_leave_a_slot_for_a_newcomer(concurrencies):
    held = []

    def lack(owner):
        return Shares(held, slots=128, memory_bytes=768 << 20).lack(WaitingRun(uuid4(), owner, 0))

    for owner, concurrency in enumerate(concurrencies, 1):
        for _ in range(concurrency):
            held += [] if lack(owner) else [(owner, 0)]
    assert lack(99) is None
    assert held.count((1, 0)) == concurrencies[0]


@pytest.mark.parametrize(("held", "yields"), [(1, False), (11, False), (12, False), (0, True)])
def test_a_baseline_yields_only_if_that_lets_an_episode_start(held, yields):
    """With 12 of 16 slots, an account has its share whether or not the baseline plays."""
    others = [(owner, 0) for owner in range(2, 17)] if held == 0 else []
    shares = Shares([(None, 0), *[(1, 0)] * held, *others], slots=16, memory_bytes=1 << 30)
    assert shares.should_yield(None, [WaitingRun(uuid4(), 1, held)]) == yields
