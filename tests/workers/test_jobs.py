from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.background import jobs
from leaderboard.models import Job
from tests.support.queueing import lose_leases
from workers.job_kinds import JobKind
from workers.job_slots import JobSlots

pytestmark = pytest.mark.database


@pytest.fixture
def work(transactional_db, database):
    def work(do, give_up=lambda subject: None):
        JobSlots(database, {"test": JobKind(do, give_up)}).work_while_there_is_work()

    return work


def let_time_pass():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_requests_that_wait_together_run_once_and_awaited_ones_first(work):
    done = []
    jobs.request_job("test", "later", priority=jobs.WHEN_IDLE)
    for _ in range(3):
        jobs.request_job("test", "now")
    work(done.append)
    assert (done, Job.objects.count()) == (["now", "later"], 0)


def test_a_request_made_during_the_job_runs_it_again(work):
    done = []

    def do(subject):
        done.append(subject)
        if len(done) == 1:
            jobs.request_job("test", subject)

    jobs.request_job("test", "a")
    work(do)
    assert done == ["a", "a"]


def test_a_dead_workers_job_is_taken_over_and_its_late_word_ignored(work):
    jobs.request_job("test", "a")
    stale = jobs.claim_job(["test"])
    assert jobs.claim_job(["test"]) is None
    lose_leases()
    fresh = jobs.claim_job(["test"])
    jobs.finish_job(stale)
    assert Job.objects.get().lease_token == fresh.lease_token != stale.lease_token


def test_a_job_that_keeps_failing_is_given_up_once_and_kept_for_staff(work):
    tries, given_up = [], []

    def do(subject):
        tries.append(subject)
        raise ValueError("always")

    jobs.request_job("test", "a")
    for _ in range(jobs.MAX_TRIES + 3):
        work(do, given_up.append)
        let_time_pass()
    assert (len(tries), given_up, Job.objects.get().failed) == (jobs.MAX_TRIES, ["a"], True)
    jobs.request_job("test", "a")
    work(tries.append)
    assert Job.objects.count() == 0


def test_a_job_is_marked_failed_though_giving_up_fails_too(work):
    def fail(subject):
        raise ValueError("always")

    jobs.request_job("test", "a")
    for _ in range(2 * jobs.MAX_TRIES):
        work(fail, fail)
        let_time_pass()
    assert Job.objects.get().failed


def test_a_backlog_keeps_its_order_behind_other_work_and_repeats_a_job_that_was_running(work):
    done = []

    def do(subject):
        done.append(subject)
        if len(done) == 1:
            jobs.request_jobs("test", ["z", "running", "a"], priority=jobs.LAST)
            jobs.request_job("test", "new", priority=jobs.WHEN_IDLE)

    jobs.request_job("test", "running")
    work(do)
    assert (done, Job.objects.count()) == (["running", "running", "new", "z", "a"], 0)
