"""Each run on a dealt split gets tasks of its own, which its owner sees once it is final."""

import io
import json
import zipfile

import pytest
from django.test import Client

from benchmark.mapping.preflight import _room
from benchmark.splits import SplitStore
from benchmark.splits.dealing import Dealer
from benchmark.tracks import TRACKS
from leaderboard.accounts.deleting import delete_account
from leaderboard.models import Episode, Job, Submission, Task, TaskFile
from leaderboard.queue import dealing
from leaderboard.runs.status import fail_by_our_fault
from leaderboard.runs.submitting import submit_baselines
from tests.support.dealing import ALL_TRACKS, add_dealt, guesser, indexed, play_all
from tests.support.endpoint import PLAN, PLAN_SCORES, failure, follow
from tests.support.site import KEY


def digests_of(run):
    return list(Submission.objects.get(pk=run).tasks().values_list("digest", flat=True))


def quota_used(run):
    return Submission.objects.get(pk=run).uses_quota


def only_preflight(worker):
    for future in worker.start():
        future.result(timeout=120)


def pictures_kept(endpoint, run):
    """All that the endpoint was shown of the run's tasks."""
    episodes = {
        str(pk) for pk in Episode.objects.scored().filter(submission=run).values_list("id", flat=True)
    }
    return {picture for r in endpoint.requests if r.episode in episodes for picture in r.seen.pictures}


@pytest.mark.parametrize("track", ALL_TRACKS)
def test_an_endpoint_that_keeps_everything_meets_no_task_again(track, alice, worker, endpoint, split_store):
    split, endpoint.reply = indexed(add_dealt(split_store, track, slug=f"one_{track}", count=1)), guesser
    runs = []
    for _ in range(2):
        runs.append(alice.submit(split=split.slug))
        play_all(worker)
    assert [(alice.read(run)["status"], alice.read(run)["attempt"]) for run in runs] == [
        ("done", 1),
        ("done", 2),
    ]
    first, second = (pictures_kept(endpoint, run) for run in runs)
    assert (bool(first), bool(second), first & second) == (True, True, set())
    assert digests_of(runs[0]) != digests_of(runs[1])


def test_on_a_fixed_split_it_would_meet_them_all(alice, worker, endpoint):
    runs = [alice.submit(split="secret") for _ in range(2)]
    worker.drain()
    assert pictures_kept(endpoint, runs[0]) == pictures_kept(endpoint, runs[1]) != set()


def test_tasks_are_made_between_the_preflight_and_the_first_episode(
    fresh, box_generator, alice, worker, endpoint
):
    run = alice.submit(split="fresh")
    worker.do_jobs()
    assert (box_generator, digests_of(run)) == ([], ["", "", ""])
    only_preflight(worker)
    state = alice.read(run)
    assert (state["attempt"], state["reason"][:24], len(endpoint.requests)) == (
        None,
        "Its tasks are being made",
        2,
    )
    worker.do_jobs()
    assert (len({*digests_of(run)} - {""}), len(endpoint.requests)) == (3, 2)
    worker.drain()
    assert alice.read(run)["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert box_generator == ["room_000", "room_001", "room_002"]


def test_a_failed_preflight_is_dealt_nothing(fresh, box_generator, alice, worker, endpoint, staff):
    endpoint.reply = lambda request: failure(401, "Bad key")
    run = alice.submit(split="fresh")
    play_all(worker)
    assert (alice.read(run)["status"], box_generator) == ("failed", [])
    assert alice.api.get(f"/api/v1/submissions/{run}/episodes/").json() == []
    for account in (alice, staff):
        for page in ("", "download/"):
            assert account.pages.get(f"/submissions/{run}/{page}").status_code == 200


def test_deals_take_turns(fresh, box_generator, alice, bob, worker, monkeypatch):
    monkeypatch.setattr(dealing, "TURN_S", 0)
    for account in (alice, bob):
        account.submit(split="fresh")
    only_preflight(worker)
    worker.do_jobs()
    assert box_generator == [f"room_00{place}" for place in (0, 0, 1, 1, 2, 2)]


def test_a_stale_copy_of_the_job_replaces_no_task(fresh, alice, worker, monkeypatch, split_store):
    run, task_at, stale = alice.submit(split="fresh"), Dealer.task_at, []
    only_preflight(worker)

    def overtaken(self, place):
        monkeypatch.setattr(Dealer, "task_at", task_at)
        dealing.deal(run)
        stale.extend([digests_of(run), task_at(self, place)])
        return stale[1]

    monkeypatch.setattr(Dealer, "task_at", overtaken)
    dealing.deal(run)
    assert (digests_of(run), alice.read(run)["attempt"]) == (stale[0], 1)
    worker.timers._find_missed_erasure()
    worker.drain()
    assert (alice.read(run)["status"], split_store.blobs.has(stale[1].digest)) == ("done", False)


def test_the_baselines_share_one_deal_that_no_run_plays(fresh, box_generator, alice, worker):
    submit_baselines(fresh)
    run = alice.submit(split="fresh")
    play_all(worker)
    assert set(Submission.objects.values_list("status", flat=True)) == {"done"}
    shared = {tuple(digests_of(each.pk)) for each in Submission.objects.filter(owner=None)}
    assert (len(shared), len(box_generator)) == (1, 6)
    assert not {*shared.pop()} & {*digests_of(run)}


def test_an_upgrade_fails_a_deal_but_no_run_that_has_its_tasks(fresh, alice, bob, worker, monkeypatch):
    dealt = alice.submit(split="fresh")
    worker.drain()
    halfway = bob.submit(split="fresh")
    alice.act(dealt, "pause")
    only_preflight(worker)
    monkeypatch.setattr(dealing, "TURN_S", 0)
    dealing.deal(halfway)
    track = TRACKS["mapping"]
    monkeypatch.setattr(track, "generator_version", track.generator_version + 1)
    monkeypatch.setattr(track, "generate_tasks", None)
    alice.act(dealt, "resume")
    play_all(worker)
    assert alice.read(dealt)["status"] == "done"
    state = bob.read(halfway)
    assert (state["status"], state["attempt"], quota_used(halfway)) == ("failed", None, False)
    assert "Submit it to fresh again" in state["reason"]
    assert bob.act(halfway, "resume", api_key=KEY).status_code == 409


def test_a_worker_with_an_older_generator_leaves_the_deal_to_others(fresh, alice, worker, monkeypatch):
    monkeypatch.setattr(TRACKS["mapping"], "generator_version", fresh.generator_version - 1)
    run = alice.submit(split="fresh")
    worker.drain()
    assert (alice.read(run)["status"], digests_of(run), Job.objects.get().tries) == ("running", [""] * 3, 0)


def test_a_deal_that_we_gave_up_goes_on_at_a_resume(fresh, alice, worker):
    run = alice.submit(split="fresh")
    only_preflight(worker)
    dealing.give_up(run)
    worker.do_jobs()
    assert (alice.read(run)["status"], quota_used(run), digests_of(run)) == ("failed", False, [""] * 3)
    alice.act(run, "resume", api_key=KEY)
    play_all(worker)
    assert (alice.read(run)["status"], quota_used(run)) == ("done", True)


def test_a_failed_run_shows_its_tasks_only_once_it_is_given_up(fresh, alice, worker):
    run = alice.submit(split="fresh")
    worker.drain()
    fail_by_our_fault(Submission.objects.get(), "It broke.")
    episodes = f"/api/v1/submissions/{run}/episodes/"
    assert alice.api.get(episodes).status_code == 404
    assert "could still go on" in alice.api.get(f"/api/v1/submissions/{run}/download/").text
    assert "Give it up" in alice.pages.get(f"/submissions/{run}/").text
    assert alice.act(run, "cancel").json()["status"] == "cancelled"
    assert (len(alice.api.get(episodes).json()), quota_used(run)) == (3, False)
    assert alice.act(run, "resume", api_key=KEY).status_code == 409


def test_staff_retry_an_episode_only_before_the_run_is_final(fresh, alice, staff, worker):
    run = alice.submit(split="fresh")
    worker.drain()
    first = Episode.objects.filter(task__name="room_000")

    def retry():
        first.update(state="done", ending="endpoint_failed")
        return staff.post(f"staff/submissions/{run}/retry/", {"reason": "Their server was down."})

    assert retry().status_code == 200
    worker.drain()
    refusal = retry()
    assert (refusal.status_code, "second draw" in refusal.text, alice.read(run)["status"]) == (
        409,
        True,
        "done",
    )


def test_strangers_see_a_final_run_s_tasks_only_with_its_transcripts(fresh, alice, worker):
    run = alice.submit(split="fresh", public=True)
    play_all(worker)
    download = f"/api/v1/submissions/{run}/download/"
    assert (Client().get(download).status_code, alice.api.get(download).status_code) == (403, 200)
    alice.act(run, "publish", transcripts=True)
    assert Client().get(download).status_code == 200


@pytest.mark.parametrize("track", ALL_TRACKS)
def test_a_published_run_is_replayed_and_played_again_offline(
    track, alice, worker, endpoint, split_store, scout, tmp_path
):
    split, endpoint.reply = indexed(add_dealt(split_store, track, slug=f"one_{track}", count=1)), guesser
    run = alice.submit(split=split.slug)
    alice.act(run, "publish", transcripts=True)
    play_all(worker)
    packed = b"".join(Client().get(f"/api/v1/submissions/{run}/download/").streaming_content)
    (path := tmp_path / "run.zip").write_bytes(packed)
    replayed = scout("score", path, "--replay", "--json")
    scores = json.loads(replayed.stdout)
    assert scores["all_episodes"]["macro"] == pytest.approx(
        alice.read(run)["scores"]["all_episodes"]["macro"]
    )

    zipfile.ZipFile(io.BytesIO(packed)).extractall(tmp_path)
    home, shown = tmp_path / "mock-run" / "dealt_tasks", pictures_kept(endpoint, run)
    assert list(SplitStore(home).manifest(split.slug).tasks.values()) == digests_of(run)
    endpoint.requests.clear()
    again = ["--split", split.slug, "--out", tmp_path / "again", "--renderer", "cpu", "--no-preflight"]
    scout("run", *again, "--api", "chat", "--base-url", endpoint.url, "--model", "m", SCOUT_HOME=str(home))
    assert {picture for request in endpoint.requests for picture in request.seen.pictures} == shown


def test_a_run_s_tasks_are_erased_with_it_except_for_what_others_share(
    fresh, alice, bob, worker, split_store
):
    runs = [account.submit(split="fresh") for account in (alice, bob)]
    play_all(worker)
    hers, his = (
        {*TaskFile.objects.filter(task__episode__submission=run).values_list("digest", flat=True)}
        for run in runs
    )
    assert Submission.objects.get(pk=runs[0]).stored_bytes > sum(len(split_store.blobs.get(d)) for d in hers)
    delete_account(actor=alice.user, user=alice.user)
    worker.do_jobs()
    assert (len(hers - his), bool(hers & his)) == (6, True)  # Each room has a task and a scene of its own.
    assert {*split_store.blobs.lacking(hers | his)} == hers - his
    assert Task.objects.filter(split=None).count() == 3


def test_the_preflight_survives_the_erasure_of_a_file_that_it_shares(alice, worker, split_store):
    alice.submit()
    worker.drain()
    split_store.blobs.delete(scene := _room()[0].scene)
    alice.submit()
    worker.drain()
    assert split_store.blobs.has(scene)


def test_each_run_is_rescored_against_its_own_tasks(fresh, alice, bob, worker, endpoint, scout, monkeypatch):
    monkeypatch.setattr("scout_site.cli.rescoring.set_up_site", lambda: None)
    endpoint.reply = follow(PLAN)
    runs = [account.submit(split="fresh") for account in (alice, bob)]
    play_all(worker)
    scout("rescore", "fresh", "--scorer", "interchangeable", "--submission", runs[0], "--apply")
    for account, run in zip((alice, bob), runs, strict=True):
        assert account.read(run)["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert "scout leave-out" in scout("rescore", "fresh", "--exclude", "room_000", status=1).stderr
