"""A split whose track has been uninstalled harms nothing else, and loses nothing."""

import pytest
from django.test import Client
from msgspec.structs import replace

from benchmark.splits import named_by_split
from leaderboard.boards.scoring import AWAITS_RESCORING
from leaderboard.models import Episode, Job, Split, Submission
from leaderboard.queue.sweeping import sweep
from leaderboard.rescoring.upgrading import rescore_outdated_boards
from tests.support.queueing import step_clock
from tests.support.walking import urls_about, walk


def uninstall(slug="boxes"):
    Split.objects.filter(slug=slug).update(track_name="gone")


def install_again():
    Split.objects.update(track_name="mapping")


@pytest.fixture
def runs(alice, worker):
    """On `boxes`, one published and one queued, and on `secret` a published one."""
    done, other = (alice.submit(split=slug, public=True) for slug in ("boxes", "secret"))
    worker.drain()
    return done, alice.submit(), other


def test_every_route_answers_and_other_splits_are_shown(site, runs, alice, staff):
    done, queued, other = runs
    urls = list(urls_about(site["boxes"], [Submission.objects.get(pk=run) for run in (done, queued)]))
    uninstall()
    staff.pages.defaults["HTTP_AUTHORIZATION"] = f"Bearer {staff.token}"
    statuses = {url: response.status_code for url, response, _ in walk(staff.pages, urls)}
    whole = ["/", "/splits/secret/", "/submit/", "/submit/upload/", "/admin/", "/api/v1/splits/"]
    assert {url: statuses[url] for url in whole} == dict.fromkeys(whole, 200)
    lists = [url for url in statuses if url.startswith("/admin/leaderboard/") and url.count("/") == 4]
    assert {statuses[url] for url in lists if "?" not in url} == {200}

    assert [split["slug"] for split in Client().get("/api/v1/splits/").json()["results"]] == ["secret"]
    assert Client().get(f"/submissions/{other}/").status_code == 200
    assert "secret" in Client().get("/model/", {"name": "mock"}).text
    assert "track not installed" in alice.pages.get("/account/").text
    assert alice.api.get("/api/v1/submissions/").json()["count"] == 3
    assert "The track gone is not installed" in staff.pages.get("/admin/leaderboard/heartbeat/").text


def test_its_own_pages_say_why_they_are_not_there(runs, alice):
    uninstall()
    for answer in (
        Client().get("/splits/boxes/", headers={"Accept": "text/html"}),
        Client().get(f"/submissions/{runs[0]}/", headers={"Accept": "text/html"}),
        alice.try_submit(),
    ):
        assert (answer.status_code, "track that is not installed" in answer.text) == (404, True)
    assert Submission.objects.count() == 3


def test_its_runs_wait_while_others_are_played_and_go_on_when_it_is_back(alice, worker):
    waiting, cancelled, other = alice.submit(), alice.submit(), alice.submit(split="secret")
    uninstall()
    worker.drain()
    assert [alice.read(run)["status"] for run in (waiting, other)] == ["queued", "done"]
    assert "track installed" in alice.read(waiting)["reason"]
    assert alice.act(cancelled, "cancel").json()["status"] == "cancelled"

    install_again()
    worker.drain()
    assert alice.read(waiting)["status"] == "done"


@pytest.mark.parametrize("reason", ["", AWAITS_RESCORING])
def test_a_paid_run_is_scored_however_long_the_track_was_away(alice, worker, reason):
    run = alice.submit()
    worker.slots.play_while_there_is_work()
    assert not Episode.objects.exclude(state="done").exists()
    Submission.objects.update(reason=reason)
    uninstall()
    for _ in range(10):
        sweep()
        rescore_outdated_boards()
        worker.do_jobs()
        step_clock(3600)
    assert (alice.read(run)["status"], Job.objects.filter(failed=True).count()) == ("running", 0)

    install_again()
    worker.do_jobs()
    assert alice.read(run)["status"] == "done"


def test_backups_and_erasing_still_know_its_files(split_store):
    manifest, blobs = split_store.manifest("boxes"), split_store.blobs
    files = set(named_by_split(manifest, blobs))
    assert files > set(manifest.tasks.values())
    assert set(named_by_split(replace(manifest, track="gone"), blobs)) == files
