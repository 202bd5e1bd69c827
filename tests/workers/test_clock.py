"""Who is taken for dead does not depend on the wall clock."""

from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.background import jobs
from leaderboard.models import Episode, Job, Submission
from leaderboard.queue import leases
from tests.support.endpoint import PLAN, follow
from tests.support.queueing import claim, skip_preflights, step_clock
from tests.support.site import Gate
from tests.support.waiting import join, wait_until

pytestmark = pytest.mark.database


@pytest.fixture
def watch(new_worker, monkeypatch):
    """Another worker, which sweeps so many times with so many seconds before each."""
    clock = type("Clock", (), {"now": 0.0, "monotonic": lambda self: self.now})()
    monkeypatch.setattr("workers.silence_timer.time", clock)

    def watch(times, *, every_s=1, worker=new_worker()):  # noqa: B008
        for _ in range(times):
            clock.now += every_s
            worker.timers._sweep()

    return watch


def test_a_step_forward_makes_nobody_pay_twice(alice, endpoint, watch, worker):
    endpoint.reply = gate = Gate(follow(PLAN), turn=2)
    run = alice.submit()
    skip_preflights()
    threads = worker.start(3)
    wait_until(lambda: len(gate.waiting) == 3)
    tokens = set(worker.slots.tokens)
    for _ in range(12):
        step_clock(60)
        watch(3)
        watch(3, worker=worker)
        worker.slots.renew_leases()
    assert set(Episode.objects.filter(state="running").values_list("lease_token", flat=True)) == tokens
    gate.open()
    join(threads)
    assert (alice.read(run)["status"], len(endpoint.requests)) == ("done", 3 * 4)


def test_a_worker_never_takes_its_own_lease(alice, endpoint, watch, worker):
    endpoint.reply = endpoint.hang
    alice.submit()
    worker.start()
    wait_until(lambda: endpoint.requests)
    step_clock(60)
    watch(30, worker=worker)
    assert Episode.objects.get(task=None).lease_token in worker.slots.tokens


def test_a_step_forward_takes_no_job_from_its_worker(site, watch):
    jobs.request_job("test", "a")
    job = jobs.claim_job(["test"])
    step_clock(60)
    watch(3)
    assert (jobs.claim_job(["test"]), Job.objects.get().lease_token) == (None, job.lease_token)


@pytest.mark.parametrize(("step_s", "lost_after_s"), [(60, 5), (-3_600, 15)])
def test_a_dead_workers_leases_are_taken_after_a_step_either_way(alice, watch, step_s, lost_after_s):
    alice.submit(), jobs.request_job("test", "a")
    lease, _ = claim(), jobs.claim_job(["test"])
    step_clock(step_s)
    watch(lost_after_s)
    assert (lease.is_held(), jobs.jobs_are_due(["test"])) == (True, False)
    watch(1)
    assert (lease.is_held(), jobs.jobs_are_due(["test"])) == (False, True)


def test_time_in_which_the_database_stood_still_is_not_held_against_a_lease(alice, watch):
    alice.submit()
    lease = claim()
    step_clock(600)
    watch(2, every_s=600)
    assert leases.renew([lease]) == {lease.token: "running"}


def test_a_relay_is_silent_by_the_time_that_was_watched(alice, watch):
    run = alice.submit(relay=True, endpoint={"api_key": ""})
    Submission.objects.update(relay_seen_at=timezone.now() - timedelta(hours=1))
    watch(20)
    assert alice.read(run)["status"] == "queued"
    watch(1)
    assert "relay has stopped" in alice.read(run)["reason"]
