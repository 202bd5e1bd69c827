"""What an account may store, and the disk that an erased run gives back."""

import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from uuid import uuid4

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import Count

from benchmark.splits.in_bucket import BucketSplitStore
from leaderboard.accounts import discarding, erasing
from leaderboard.base import database_file
from leaderboard.models import Discard, Episode, Picture, Submission, Task, Turn
from leaderboard.queue import turns
from scenes.base.errors import StorageError
from scenes.blobs.bucket import Address
from scout_site.backups.saving import back_up
from tests.support.endpoint import FINISH, PLAN, PLAN_SCORES, SUBMIT, Raw, follow
from tests.support.wire import WIRES, Say

pytestmark = pytest.mark.database


def stored_by(run, split_store):
    texts = Turn.objects.filter(episode__submission=run).values_list("body", "results")
    return sum(len(body + results) for body, results in texts) + sum(
        len(split_store.blobs.get(digest)) for digest in pictures_of(run)
    )


def pictures_of(run):
    return list(Picture.objects.filter(episode__submission=run).values_list("digest", flat=True))


def delete(account):
    assert account.pages.post("/account/delete/", {"name": account.user.username}).status_code == 302


def look(yaw_deg):
    """A picture that no other test takes."""
    return follow(
        [[("rotate_camera", {"yaw_deg": yaw_deg, "pitch_deg": 3}), ("capture_image", {})], [FINISH]]
    )


def played(account, endpoint, worker, reply):
    endpoint.requests.clear()
    endpoint.after_preflight(reply)
    run = account.submit()
    worker.drain()
    assert account.read(run)["status"] == "done"
    return run


@pytest.fixture
def often(monkeypatch):
    monkeypatch.setattr("leaderboard.runs.storing.CHECK_EVERY_BYTES", 1_000)


def test_a_full_account_pauses_with_every_reply_and_goes_on_when_it_has_room(
    alice, bob, endpoint, worker, split_store, settings, often
):
    settings.SCOUT_ACCOUNT_BYTES, endpoint.streams = 2 << 20, False
    endpoint.after_preflight(lambda request: Say(PLAN[request.seen.turn], text="word " * 60_000))
    run = alice.submit(concurrency=1)
    worker.drain()
    state = alice.read(run)
    assert (state["status"], "an account may store 2 MB" in state["reason"]) == ("paused", True)
    assert Turn.objects.count() == len(endpoint.requests)
    assert 2 << 20 <= stored_by(run, split_store) < (2 << 20) + 400_000
    assert Submission.objects.get().stored_bytes == pytest.approx(stored_by(run, split_store), abs=2_000)
    assert (alice.act(run, "resume").status_code, alice.try_submit().status_code) == (409, 409)
    assert "no run starts past 1 MB" in alice.try_submit().json()["detail"]
    assert bob.act(bob.submit(), "cancel").status_code == 200

    settings.SCOUT_ACCOUNT_BYTES = 8 << 20
    assert alice.act(run, "resume").status_code == 200
    worker.drain()
    assert (alice.read(run)["status"], Turn.objects.count()) == ("done", len(endpoint.requests))


def test_an_episode_ends_at_its_bound_with_every_reply_and_what_it_submitted(
    alice, endpoint, worker, monkeypatch
):
    monkeypatch.setattr("workers.turn_log.MAX_EPISODE_BYTES", 1 << 20)

    def bulky(request):
        calls = [SUBMIT] if request.seen.turn else [("list_entities", {})]
        return Raw(WIRES["chat"].write(Say(calls), request.seen.turn) | {"bulk": "x" * 300_000})

    run = played(alice, endpoint, worker, bulky)
    ended = Episode.objects.scored().annotate(Count("turns")).values_list("ending", "reason", "turns__count")
    assert list(ended) == [("over_limit", "The replies passed 1 MB.", 4)] * 3
    assert not Turn.objects.filter(episode__task__isnull=False, results="").exists()
    assert Turn.objects.count() == len(endpoint.requests)
    assert alice.read(run)["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)


def test_uploads_count_too_and_one_that_fills_the_account_uses_no_quota(alice, bob, worker, settings, often):
    run = alice.submit()
    worker.drain()
    packed = b"".join(alice.api.get(f"/api/v1/submissions/{run}/download/").streaming_content)

    def upload():
        form = {"split": "boxes", "name": "Copy", "file": SimpleUploadedFile("run.zip", packed)}
        return bob.api.post("/api/v1/submissions/", form)

    settings.SCOUT_ACCOUNT_BYTES = 1_000
    copy = Submission.objects.get(pk=upload().json()["id"])
    assert upload().status_code == 409
    worker.do_jobs()
    copy.refresh_from_db()
    assert (copy.status, copy.uses_quota, "upload it again" in copy.reason) == ("failed", False, True)


def test_an_erased_runs_pictures_go_unless_another_run_has_them(alice, bob, endpoint, worker, split_store):
    erased, kept = played(alice, endpoint, worker, look(41)), played(bob, endpoint, worker, look(43))
    own = set(pictures_of(erased)) - set(pictures_of(kept))
    assert 0 < len(own) < len(set(pictures_of(erased)))
    delete(alice)
    worker.do_jobs()
    assert [digest for digest in own if split_store.blobs.has(digest)] == []
    assert all(map(split_store.blobs.has, pictures_of(kept)))
    assert not Discard.objects.exists()


def test_a_picture_that_is_a_splits_own_file_stays(alice, endpoint, worker, split_store, quiz):
    run = played(alice, endpoint, worker, look(45))
    of_the_split = split_store.task(quiz, next(iter(quiz.tasks))).pictures[0]
    Picture.objects.filter(episode__submission=run).update(digest=of_the_split)
    delete(alice)
    worker.do_jobs()
    assert (Submission.objects.exists(), split_store.blobs.has(of_the_split)) == (False, True)


def test_a_control_task_goes_with_its_run(alice, worker, split_store):
    run = Submission.objects.get(pk=alice.submit())
    control = Task.objects.create(name="control", digest=split_store.blobs.put(b"a task for one run"))
    run.episodes.create(task=control, set_aside="control", state="held")
    delete(alice)
    worker.do_jobs()
    assert not split_store.blobs.has(control.digest)


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_picture_that_a_run_names_as_it_is_deleted_is_put_back(alice, split_store, monkeypatch, is_killed):
    episode = Submission.objects.get(pk=alice.submit()).episodes.first()
    Discard.objects.create(digest=(digest := split_store.blobs.put(b"a contested picture")))

    def delete_too_late(blobs, doomed):
        episode.pictures.create(name="late", turn=0, digest=doomed)
        blobs._path(doomed).unlink()
        if is_killed:
            raise StorageError("The worker dies here.")

    monkeypatch.setattr(type(split_store.blobs), "delete", delete_too_late)
    if is_killed:
        with pytest.raises(StorageError):
            discarding.delete_discarded()
    discarding.delete_discarded()
    assert (split_store.blobs.get(digest), Discard.objects.exists()) == (b"a contested picture", False)


def test_a_worker_stores_again_what_was_deleted_before_it_was_named(
    alice, endpoint, worker, split_store, monkeypatch
):
    save_prompt = turns.save_prompt

    def after_an_erasure(lease, *, pictures, **rest):
        for digest in pictures.values():
            if not Picture.objects.filter(digest=digest).exists():
                split_store.blobs.delete(digest)
        return save_prompt(lease, pictures=pictures, **rest)

    monkeypatch.setattr(turns, "save_prompt", after_an_erasure)
    assert all(map(split_store.blobs.has, pictures_of(played(alice, endpoint, worker, look(47)))))


@pytest.mark.slow
def test_pictures_leave_a_bucket_too(alice, seaweedfs, tmp_path, monkeypatch):
    split_store = BucketSplitStore(
        tmp_path, Address.parse(seaweedfs.url(f"scout/{uuid4().hex}")), cache_bytes=1 << 20
    )
    monkeypatch.setattr(discarding, "split_store", lambda: split_store)
    shared, own = digests = split_store.blobs.put_many([b"shared", b"own"])
    Submission.objects.get(pk=alice.submit()).episodes.first().pictures.create(
        name="a", turn=0, digest=shared
    )
    Discard.objects.bulk_create(Discard(digest=digest) for digest in [*digests, "0" * 64])
    discarding.delete_discarded()
    assert (split_store.blobs.lacking(digests), list(tmp_path.glob("cache/*"))) == ([own], [])


def test_erasing_waits_for_a_backup(alice, endpoint, worker, split_store, tmp_path):
    pictures, erased = pictures_of(played(alice, endpoint, worker, look(49))), threading.Event()
    delete(alice)

    def erase():
        erasing.erase_abandoned("")
        erased.set()
        connection.close()

    with ThreadPoolExecutor(1) as pool:

        def once_the_rows_are_saved(digests):
            pool.submit(erase)
            erased.wait(1)
            return digests

        _, _, copied = back_up(
            split_store, tmp_path / "backups", with_keys=False, progress=once_the_rows_are_saved
        )
    assert (copied.left_out, erased.is_set(), any(map(split_store.blobs.has, pictures))) == ([], True, False)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reuses the space by itself.")
def test_the_database_file_shrinks(alice, worker):
    def size_mb():
        file = Path(connection.settings_dict["NAME"])
        return sum(path.stat().st_size for path in file.parent.glob(f"{file.name}*")) / 2**20

    database_file.make_shrinkable()
    before_mb, episode = size_mb(), Submission.objects.get(pk=alice.submit()).episodes.first()
    for number in range(30):
        episode.turns.create(number=number, receipt_id=number, played=True, seconds=0, body="x" * 500_000)
    assert size_mb() > before_mb + 14
    delete(alice)
    worker.do_jobs()
    assert size_mb() < before_mb + 1


def test_an_upgrade_counts_what_runs_have_stored(alice, worker):
    run = alice.submit()
    worker.drain()
    Submission.objects.update(stored_bytes=0)
    import_module("leaderboard.migrations.0013_stored_bytes").count_what_is_stored(apps, None)
    texts = sum(len(turn.body + turn.results) for turn in Turn.objects.all())
    assert Submission.objects.get().stored_bytes == texts + 30_000 * len(pictures_of(run))
