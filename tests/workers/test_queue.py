"""Claims, leases, fairness, and faults of our own."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from benchmark.mapping.scoring import SCORERS
from leaderboard.models import Episode, Submission, Turn
from leaderboard.queue import crashes, leases
from leaderboard.queue.sweeping import sweep
from leaderboard.runs.submitting import submit_baseline
from leaderboard.splits.indexing import index_split
from tests.support.endpoint import FINISH, PLAN, PLAN_SCORES, failure, follow
from tests.support.queueing import claim, lose_leases, skip_preflights, step_clock
from tests.support.rooms import add_box_split
from tests.support.site import KEY, Gate
from tests.support.waiting import join, wait_until
from tests.support.wire import Say
from workers.job_slots import JobSlots
from workers.slots import Slots
from workers.timers import Timers

pytestmark = pytest.mark.database


@pytest.fixture
def many(site, split_store):
    return index_split(add_box_split(split_store, "many", count=12)).slug


def test_the_account_with_fewest_running_goes_next_and_baselines_go_last(alice, bob, site):
    for name in ("random", "marker-1px"):
        submit_baseline(split=site["boxes"], name=name)
    alice.submit(concurrency=2), alice.submit(concurrency=2), bob.submit(concurrency=2)
    skip_preflights()
    owners = [str(lease.submission.owner) for lease in iter(claim, None)]
    assert owners == ["alice", "bob", "alice", "bob", "alice", "alice", "None"]


def test_one_accounts_hanging_episodes_leave_room_for_anothers(alice, bob, new_worker, endpoint, many):
    endpoint.reply = lambda r: endpoint.hang(r) if r.body["model"] == "stuck" else follow(PLAN)(r)
    alice.submit(split=many, concurrency=80, endpoint={"model": "stuck"})
    skip_preflights()
    worker = new_worker(slots=8)
    threads = worker.start(12)
    wait_until(lambda: len(endpoint.requests) == sum(thread.done() for thread in threads) == 6)
    run = bob.submit()
    worker.drain()
    assert bob.read(run)["status"] == "done"


def test_many_deliveries_to_many_workers_play_each_turn_once(alice, new_worker, endpoint, many):
    run = alice.submit(split=many, concurrency=12)
    skip_preflights()
    threads = [thread for _ in range(3) for thread in new_worker().start(6)]
    join(threads)
    assert alice.read(run)["status"] == "done"
    assert Counter(Counter((r.episode, r.seen.turn) for r in endpoint.requests).values()) == {1: 12 * 4}


def test_a_lease_that_is_renewed_at_the_last_moment_is_kept(alice):
    alice.submit()
    lease = claim()
    step_clock(60)
    (seen,) = crashes.holdings()
    assert leases.renew([lease]) == {lease.token: "running"}
    crashes.take_back(seen)
    assert claim() is None


@pytest.mark.parametrize("late_reply_is_first", [True, False])
def test_a_worker_that_lost_its_lease_can_save_its_reply_and_nothing_else(
    alice, new_worker, endpoint, late_reply_is_first
):
    endpoint.reply = gate = Gate(lambda r: Say([FINISH]) if r in gate.waiting else follow(PLAN)(r), turn=2)
    run = alice.submit(concurrency=1)
    skip_preflights()
    frozen = new_worker()
    (late,) = frozen.start()
    wait_until(lambda: gate.waiting)
    frozen.slots.close(abort=False)
    endpoint.reply = follow(PLAN)
    lose_leases()
    if not late_reply_is_first:
        new_worker().drain()
    gate.open()
    late.result(30)
    episode = Episode.objects.get(pk=gate.waiting[0].episode)
    if late_reply_is_first:
        assert (episode.state, episode.answer, episode.turns.get(number=2).results) == ("queued", None, "")
        new_worker().drain()
    episode.refresh_from_db()
    assert len(episode.answer["predictions"]) == (0 if late_reply_is_first else 2)
    assert alice.read(run)["usage"]["replies"] == len(endpoint.requests) == Turn.objects.count()
    assert Turn.objects.filter(played=False).count() == (not late_reply_is_first)


@pytest.mark.parametrize("broken", ["scorer", "tools"])
def test_our_crash_refunds_the_attempt_once_and_the_paid_replies_can_be_resumed(
    alice, worker, endpoint, settings, broken
):
    def crash(*arguments):
        raise RuntimeError("the sofa is at (3, 0)")

    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = 1
    run = alice.submit(split="secret")
    with pytest.MonkeyPatch.context() as patch:
        if broken == "scorer":
            patch.setitem(SCORERS, "official", replace(SCORERS["official"], tally=crash))
        else:
            patch.setattr("benchmark.mapping.survey.Survey._submit", crash)
        worker.drain()
        for _ in range(5):
            sweep()
            worker.do_jobs()
    state = alice.read(run)
    assert (state["status"], "our fault" in state["reason"], "sofa" in state["reason"]) == (
        "failed",
        True,
        False,
    )
    assert Submission.objects.get().sealed_secrets == ""

    second = alice.submit(split="secret")
    assert (
        alice.try_submit(split="secret").status_code
        == alice.act(run, "resume", api_key=KEY).status_code
        == 429
    )
    alice.act(second, "cancel")
    assert "no longer stored" in alice.act(run, "resume").text
    alice.act(run, "resume", api_key=KEY)
    worker.drain()
    sweep()
    worker.do_jobs()
    assert alice.read(run)["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert len(endpoint.requests) == 2 + 2 * 4


def test_an_overloaded_endpoint_gets_fewer_requests_at_once_and_then_more_again(
    alice, worker, endpoint, many, monkeypatch
):
    first_round = Gate(lambda r: failure(429, "Slow down") if r in first_round.waiting else later(r), turn=0)
    endpoint.reply, later = first_round, Gate(follow(PLAN), turn=0)
    run = alice.submit(split=many, concurrency=8)
    skip_preflights()
    threads = worker.start(8)
    wait_until(lambda: len(first_round.waiting) == 8)
    first_round.open()
    wait_until(lambda: len(later.waiting) == sum(thread.done() for thread in threads) == 4)
    monkeypatch.setattr("leaderboard.queue.pacing.SETTLING_TIME", timedelta(0))
    later.open()
    join(threads)
    assert (alice.read(run)["status"], Submission.objects.get().eased_concurrency) == ("done", 8)


def test_a_worker_deletes_only_the_sessions_that_have_expired(site, database, renderer):
    for key, days in [("expired", -1), ("current", 1)]:
        Session.objects.create(session_key=key, expire_date=timezone.now() + timedelta(days=days))
    Timers(database, Slots(database, renderer, count=0), JobSlots(database))._tidy()
    assert [session.pk for session in Session.objects.all()] == ["current"]
