"""A file or a broker that hangs holds up no reply and no lease."""

import threading

import pytest
from celery import current_app

from leaderboard.background import jobs
from leaderboard.base import storage, storage_outage
from leaderboard.boards.scoring import SCORE
from leaderboard.models import Episode, Job
from leaderboard.splits.indexing import index_split
from scout_site.monitoring import health
from tests.support.endpoint import PLAN, follow
from tests.support.hanging import hanging
from tests.support.queueing import skip_preflights
from tests.support.site import Gate
from tests.support.traffic import add_short_split
from tests.support.waiting import join, wait_until
from tests.support.wire import Say
from workers.job_kinds import JOB_KINDS, JobKind
from workers.job_slots import SLOTS_PER_GROUP, JobSlots


@pytest.fixture
def ended(alice, worker):
    """A run whose episodes have all ended, and which is yet to be scored."""
    run = alice.submit()
    skip_preflights()
    worker.slots.play_while_there_is_work()
    return run


def test_a_task_file_that_hangs_in_scoring_stops_no_reply_or_renewal_and_is_not_ready(
    ended, alice, bob, worker, endpoint, split_store, site, monkeypatch
):
    monkeypatch.setattr(storage_outage, "HANGS_AFTER_S", 0.2)
    roads = index_split(add_short_split(split_store, "roads-beside-a-hang"))
    endpoint.reply = gate = Gate(lambda request: Say(text="E"), turn=0)
    with hanging(split_store.blobs, site["boxes"].tasks.first().digest):
        scoring = worker.start()
        wait_until(lambda: not health.CHECKS["storage"]())
        other = bob.submit(split=roads.slug)
        worker.start()
        wait_until(lambda: gate.waiting)
        before = Episode.objects.get(state="running").lease_expires_at
        worker.timers._sweep()
        worker.timers._renew_leases()
        assert Episode.objects.get(state="running").lease_expires_at > before
        assert not health.worker_is_well()
        gate.open()
        wait_until(lambda: bob.read(other)["status"] == "done")
    join(scoring)
    worker.timers._sweep()
    worker.do_jobs()
    assert (alice.read(ended)["status"], health.CHECKS["storage"](), health.worker_is_well()) == (
        "done",
        True,
        True,
    )


def test_a_job_that_hangs_on_a_file_gives_up_its_slot_and_its_lease(
    ended, worker, split_store, site, monkeypatch
):
    monkeypatch.setattr("workers.job_slots.LEAVE_HUNG_AFTER_S", 0.2)
    with hanging(split_store.blobs, site["boxes"].tasks.first().digest):
        worker.do_jobs()
        assert Job.objects.values_list("kind", "lease_token", "failed").get() == (SCORE, None, False)
    wait_until(lambda: not any(thread.is_alive() for thread in worker.job_slots._hung))


def test_long_jobs_hold_up_no_score(ended, alice, database):
    over = threading.Event()
    slots = JobSlots(database, {SCORE: JOB_KINDS[SCORE], "long": JobKind(lambda subject: over.wait(60))})
    for subject in range(SLOTS_PER_GROUP + 1):
        jobs.request_job("long", subject)
    Job.objects.filter(kind=SCORE).update(priority=jobs.LAST)
    threads = [threading.Thread(target=slots.work_while_there_is_work) for _ in range(SLOTS_PER_GROUP + 1)]
    for thread in threads:
        thread.start()
    wait_until(lambda: alice.read(ended)["status"] == "done")
    assert Job.objects.filter(kind="long", lease_token=None).count() == 1
    over.set()
    for thread in threads:
        thread.join()


def test_a_broker_that_hangs_holds_up_no_run(alice, worker, endpoint, monkeypatch):
    endpoint.reply, mended = follow(PLAN), threading.Event()
    run = alice.submit()
    monkeypatch.setattr(current_app, "send_task", lambda *arguments, **options: mended.wait(120))
    try:
        join(worker.start())
    finally:
        mended.set()
    assert alice.read(run)["status"] == "done"


def test_the_threads_that_save_replies_cannot_reach_the_storage(database):
    with pytest.raises(RuntimeError, match="never wait for the storage"):
        database(storage.split_store)
