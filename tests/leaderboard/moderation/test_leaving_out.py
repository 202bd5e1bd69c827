"""Staff may leave out of a dealt run only a task that fails `scenes check`."""

import pytest
from msgspec.structs import replace

from benchmark.splits import task_file
from leaderboard.models import Episode, Submission, Task
from tests.support.dealing import add_dealt, guesser, indexed
from tests.support.site import KEY


@pytest.fixture
def host(scout, monkeypatch):
    for module in ("leaving_out", "scenes.checking"):
        monkeypatch.setattr(f"scout_site.cli.{module}.set_up_site", lambda: None)
    return scout


@pytest.fixture
def _only_boxes_are_checked(monkeypatch):
    """Box rooms would fail the checks of a furnished home."""
    monkeypatch.setattr("benchmark.mapping.checks._is_generated", lambda room: False)


def spoil(run, name, split_store):
    """Gives the sofa a true box two metres from where it is drawn."""
    task = Task.objects.get(episode__submission=run, name=name)
    room = task.load(Submission.objects.get(pk=run).split.track)
    sofa = room.targets[0]
    moved = replace(
        sofa, **{end: (x, y + 2, z) for end, (x, y, z) in (("low_m", sofa.low_m), ("high_m", sofa.high_m))}
    )
    task.digest = split_store.blobs.put(task_file(replace(room, targets=(moved, *room.targets[1:]))))
    task.save()


def leave_out(staff, run, task):
    return staff.post(f"staff/submissions/{run}/leave-out/", {"task": task, "reason": "Reported."})


def test_a_run_that_a_broken_task_failed_goes_on_without_it(
    fresh, alice, worker, host, split_store, monkeypatch
):
    monkeypatch.setattr("leaderboard.queue.endings.MAX_FAULTS", 1)
    run = alice.submit(split="fresh")
    assert "not been dealt" in host("leave-out", run, "room_002", status=1).stderr
    worker.drain()
    split_store.blobs.delete(Task.objects.get(split=None, name="room_002").digest)
    worker.drain()
    assert alice.read(run)["status"] == "failed"
    host("leave-out", run, "room_002")
    assert "room_002" not in alice.pages.get(f"/submissions/{run}/").text
    alice.act(run, "resume", api_key=KEY)
    worker.drain()
    assert alice.read(run)["scores"]["all_episodes"]["episodes"] == Episode.objects.scored().count() == 2


def test_a_shared_task_is_not_left_out_of_one_run(alice, staff):
    assert "by re-scoring" in leave_out(staff, alice.submit(), "box_room_0").text


@pytest.mark.slow
@pytest.mark.parametrize("track", ["mapping", "vqa", "driving"])
def test_no_sound_task_fails_a_check_that_is_about_a_whole_split(
    track, alice, worker, endpoint, split_store, host
):
    split, endpoint.reply = indexed(add_dealt(split_store, track)), guesser
    run = alice.submit(split=split.slug)
    worker.drain()
    for task in split.tasks.all():
        assert "passes `scout scenes check`" in host("leave-out", run, task.name, status=1).stderr
