"""Staff may leave out of a dealt run only a task that fails `scenes check`."""

import pytest
from msgspec.structs import replace

from benchmark.splits import task_file
from leaderboard.models import AuditEntry, Episode, RankRanges, Submission, Task
from tests.support.dealing import add_dealt, guesser, indexed, play_all
from tests.support.endpoint import FINISH, SUBMIT
from tests.support.site import KEY
from tests.support.wire import Say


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


@pytest.mark.usefixtures("_only_boxes_are_checked")
def test_a_faulty_task_is_left_out_of_one_row_which_says_so(
    box_generator, alice, bob, staff, worker, endpoint, split_store, client, host
):
    indexed(add_dealt(split_store, "mapping", slug="six_boxes", count=6))
    endpoint.after_preflight(lambda request: Say([SUBMIT, FINISH]))
    run = alice.submit(split="six_boxes", public=True)
    worker.drain()
    spoil(run, "room_001", split_store)
    other = bob.submit(split="six_boxes", public=True)
    play_all(worker)

    def board():
        rows = client.get("/api/v1/splits/six_boxes/leaderboard/").json()["results"]
        return {
            r["id"]: (round(r["scores"]["all_episodes"]["macro"]["all_mean_iou"], 4), r["tasks_left_out"])
            for r in rows
        }

    assert board() == {run: (round(0.4 - 0.25 / 6, 4), 0), other: (0.4, 0)}
    assert "room_001: sofa-0 is drawn 2.000 m" in host("scenes", "check", "--run", run, status=1).stdout
    assert "passes `scout scenes check`" in leave_out(staff, run, "room_000").text
    assert "passes `scout scenes check`" in leave_out(staff, other, "room_001").text
    assert leave_out(staff, run, "room_001").status_code == 200
    assert leave_out(staff, run, "room_001").status_code == 400
    worker.do_jobs()

    assert board() == {run: (0.4, 1), other: (0.4, 0)}
    assert (alice.read(run)["progress"], len(RankRanges.objects.get().ranges)) == ({"done": 5, "total": 5}, 2)
    assert "1 task left out" in client.get("/splits/six_boxes/").text
    assert "sofa-0 is drawn 2.000 m" in alice.pages.get(f"/submissions/{run}/").text
    assert "sofa-0" not in client.get(f"/submissions/{run}/").text  # It has published no transcripts.
    for order in ([run, other], [other, run]):
        assert client.get("/compare/", {"run": order}).status_code == 200
    assert AuditEntry.objects.get().details["task"] == "room_001"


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
