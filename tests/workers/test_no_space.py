"""The rules for a lack of space, on any machine. tests/workers/test_full_disk.py fills a real disk."""

import errno
import os
import time

import pytest
from django.db import connection

from leaderboard.background import jobs
from leaderboard.base import disk_space
from leaderboard.models import Episode, Heartbeat, Job, Submission
from leaderboard.queue.heartbeats import beat
from scenes.base.disk import RESERVE_SETTING, DiskFullError, spare_bytes
from scenes.base.drafts import remove_drafts
from scenes.base.errors import InputError
from scenes.blobs import Blobs, digest_of
from scenes.blobs.in_bucket import BlobCache
from tests.support.endpoint import PLAN, PLAN_SCORES, failure, follow
from tests.support.site import Account
from workers.job_kinds import JobKind
from workers.job_slots import JobSlots

MORE_THAN_ANY_DISK = "999999999"


@pytest.fixture(autouse=True)
def forget_refusals(monkeypatch):
    monkeypatch.setattr(disk_space, "_refused_at", -disk_space.REFUSAL_HOLDS_S)


@pytest.mark.parametrize(
    "answer", [follow(PLAN), lambda request: failure(503, "Busy")], ids=["reply", "retry"]
)
def test_nothing_more_is_asked_inside_the_reserve(alice, endpoint, worker, monkeypatch, answer):
    def fill_the_disk(request):
        monkeypatch.setenv(RESERVE_SETTING, MORE_THAN_ANY_DISK)
        return answer(request)

    endpoint.after_preflight(fill_the_disk)
    run = alice.submit()
    worker.drain()
    assert (len(endpoint.played()), alice.read(run)["status"]) == (1, "running")
    assert not Episode.objects.filter(faults__gt=0).exists()
    assert "storage is full" in alice.read(run)["reason"]
    assert "storage is full" in alice.pages.get(f"/submissions/{run}/").text
    refused = alice.try_submit()
    assert (refused.status_code, refused["Retry-After"], Submission.objects.count()) == (507, "60", 1)

    monkeypatch.delenv(RESERVE_SETTING)
    endpoint.reply = follow(PLAN)
    worker.drain()
    assert alice.read(run)["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)


def test_owners_and_staff_hear_of_a_full_disk_on_the_workers_machine(alice, endpoint, renderer):
    run, staff = alice.submit(), Account("root", endpoint, staff=True)
    beat("far away", renderer, slots=8, busy=0)
    assert alice.read(run)["reason"] == ""
    Heartbeat.objects.update(has_room=False)
    assert "storage is full" in alice.read(run)["reason"]
    assert "Storage is full for far away" in staff.pages.get("/admin/leaderboard/heartbeat/").text
    beat("nearby", renderer, slots=8, busy=0)
    assert alice.read(run)["reason"] == ""


def test_a_job_that_meets_a_full_disk_spends_no_try(site, database):
    def write(subject):
        raise OSError(errno.ENOSPC, "No space left on device")

    jobs.request_job("write", 1)
    JobSlots(database, {"write": JobKind(write)}).work_while_there_is_work()
    assert list(Job.objects.filter(kind="write").values_list("tries", "failed")) == [(0, False)]
    assert not disk_space.has_space()


def test_a_file_too_large_for_what_is_left_holds_work_back(tmp_path, monkeypatch):
    """Or its episode would be claimed and handed back without a pause."""
    monkeypatch.setattr("scenes.base.disk.spare_bytes", lambda path: 1000)
    Blobs(tmp_path).put(bytes(2000))
    with pytest.raises(DiskFullError) as refusal:
        Blobs(tmp_path).put(bytes(2 << 20))
    assert (disk_space.has_space(), disk_space.blame_the_disk(refusal.value), disk_space.has_space()) == (
        True,
        True,
        False,
    )


def test_the_bucket_s_cache_leaves_room_for_work(disk):
    """Nothing would empty it, so the machine would never work again."""
    cache = BlobCache(disk.folder / "cache", 100 << 20)
    for number in range(70):
        cache.keep(digest_of(data := bytes([number]) * (1 << 20)), data)
    assert cache.get(digest_of(bytes(1 << 20)))
    assert spare_bytes(disk.folder) > 0


def test_a_database_that_is_full_answers_507_and_makes_nothing(alice):
    if connection.vendor == "sqlite":
        full, mend = "PRAGMA max_page_count = 1", "PRAGMA max_page_count = 1000000000"
        connection.cursor().execute("VACUUM")
    else:
        full = (
            "CREATE FUNCTION is_full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;"
            "CREATE TRIGGER is_full BEFORE INSERT ON leaderboard_episode EXECUTE FUNCTION is_full()"
        )
        mend = "DROP FUNCTION is_full CASCADE"
    connection.cursor().execute(full)
    try:
        refused = alice.try_submit(endpoint={"extra_body": {"stop": "x" * 6000}})
    finally:
        connection.cursor().execute(mend)
    assert (refused.status_code, Submission.objects.count()) == (507, 0)
    assert "no quota was used" in refused.json()["detail"]


def test_a_malformed_reserve_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv(RESERVE_SETTING, "1GB")
    with pytest.raises(InputError, match=RESERVE_SETTING):
        spare_bytes(tmp_path)


def test_old_drafts_go_and_what_is_in_use_stays(tmp_path):
    def make(name, *, days):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        for each in (path, path.parent):
            os.utime(each, (time.time() - days * 86_400,) * 2)
        return path

    gone = [make("ab/.draft-1", days=1), make(".staging-dead/x", days=1), make(".import-old/x", days=31)]
    kept = [make("cd/.draft-2", days=0), make("ab/abcd", days=99), make(".import-stopped/x", days=29)]
    with Blobs(tmp_path).staging() as staged:
        kept.append(make(f"{staged.root.name}/x", days=99))
        remove_drafts(tmp_path)
        assert [path for path in gone + kept if path.exists()] == kept
