"""Jobs and scoring lose no try to a storage outage, or to a worker that is stopped."""

import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.background import jobs
from leaderboard.base import storage_outage
from leaderboard.models import Job, Submission
from scenes.base.errors import StorageError
from scenes.blobs import Blobs
from tests.support.recordings import as_zip, record_run
from tests.support.waiting import wait_until
from workers.job_kinds import JobKind
from workers.job_slots import JobSlots


@pytest.fixture
def down(monkeypatch):
    """While it is set, the storage fails as a bucket does. tests/workers/test_cluster.py stops a real one."""
    down = threading.Event()

    def unless_down(act):
        def attempt(*arguments):
            if down.is_set():
                raise StorageError("The storage does not answer.")
            return act(*arguments)

        return attempt

    for name in ("get", "put"):
        monkeypatch.setattr(Blobs, name, unless_down(getattr(Blobs, name)))
    monkeypatch.setattr(storage_outage, "LOOK_EVERY_S", 0.01)
    yield down
    down.clear()
    wait_until(storage_outage.storage_is_up)


def test_an_upload_waits_for_the_storage(alice, worker, split_store, down):
    file = SimpleUploadedFile("run.zip", as_zip(record_run(split_store)))
    run = alice.api.post("/api/v1/submissions/", {"split": "boxes", "name": "x", "file": file}).json()["id"]
    down.set()
    worker.do_jobs()
    assert (Job.objects.get().tries, storage_outage.storage_is_up()) == (0, False)
    down.clear()
    wait_until(lambda: worker.do_jobs() or alice.read(run)["status"] == "done")


def test_a_run_that_has_ended_waits_for_the_storage_to_be_scored(alice, worker, down):
    run = alice.submit()
    worker.slots.play_while_there_is_work()
    down.set()
    worker.do_jobs()
    assert Submission.objects.values_list("status", "scoring_faults").get() == ("running", 0)
    assert Job.objects.get().tries == 0
    down.clear()
    wait_until(lambda: worker.do_jobs() or alice.read(run)["status"] == "done")


def test_a_stopping_worker_hands_its_job_back_and_takes_no_other(site, database):
    began, ended = threading.Event(), threading.Event()
    slots = JobSlots(database, {"long": JobKind(lambda subject: began.set() or ended.wait(60))})
    for subject in "ab":
        jobs.request_job("long", subject)
    (thread := threading.Thread(target=slots.work_while_there_is_work)).start()
    assert began.wait(60)
    slots.close()
    slots.hand_back()
    ended.set()
    thread.join()
    assert list(Job.objects.values_list("lease_token", "tries")) == [(None, 0)] * 2
