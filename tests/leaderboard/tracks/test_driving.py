"""The driving track through the site's API and pages."""

import json
import re
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags
from playwright.sync_api import expect

from benchmark.runs.scoring import score_folder
from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from leaderboard.models import Episode, Picture, Scoring, Split, Submission
from leaderboard.moderation import seasons
from leaderboard.rescoring import previews
from leaderboard.runs.submitting import submit_baselines
from leaderboard.splits.indexing import index_split
from tests.support.browser import assert_accessible, load_figures, screenshots
from tests.support.endpoint import failure
from tests.support.recordings import as_zip
from tests.support.traffic import add_driving_split, add_short_split, always, moving, straight_road
from tests.support.walking import leaks, urls_about
from tests.support.watched_episode import address_of, transcript

STRAIGHT = {
    "safe_arrival": 0.5,
    "off_road_rate": 0,
    "collision_rate": 0.5,
    "ordinary_safe_arrival": 1,
    "safety_critical_safe_arrival": 0,
}
DECISIONS = 2 * 8


@pytest.fixture
def roads(site, split_store, endpoint):
    endpoint.reply = always("(E) KEEP_STRAIGHT")
    return index_split(add_short_split(split_store, "roads"))


def scores(run):
    return {key: run["scores"]["all_episodes"]["macro"][key] for key in STRAIGHT}


def try_upload(account, data, split="roads", name="uploaded"):
    body = {"split": split, "name": name, "public": True, "file": SimpleUploadedFile("run.zip", data)}
    return account.api.post("/api/v1/submissions/", body)


def upload(account, worker, files, name):
    response = try_upload(account, as_zip(files), name=name)
    assert response.status_code == 201, response.content
    worker.do_jobs()
    return account.read(response.json()["id"])


def ranks(slug="roads"):
    return {
        row["name"]: row["rank"]
        for row in Client().get(f"/api/v1/splits/{slug}/leaderboard/").json()["results"]
    }


def test_an_endpoint_drives_with_no_history_and_a_pause_repeats_no_decision(roads, alice, worker, endpoint):
    straight = endpoint.reply
    endpoint.reply = lambda request: failure(401, "no") if len(endpoint.requests) == 5 else straight(request)
    run = alice.submit(split="roads", concurrency=1)
    worker.drain()
    assert alice.read(run)["status"] == "paused"
    alice.act(run, "resume")
    worker.drain()
    assert scores(alice.read(run)) == STRAIGHT
    assert len(endpoint.played()) == DECISIONS + 1
    assert endpoint.requests[4].raw == endpoint.requests[5].raw
    assert {(r.seen.turn, len(r.seen.pictures), len(r.seen.tools)) for r in endpoint.requests} == {(0, 1, 0)}


def test_a_local_run_uploads_downloads_and_rescores_to_the_same_numbers(
    roads, alice, worker, scout, split_store, tmp_path
):
    scout("run", "--split", "roads", "--baseline", "straight", "--out", folder := tmp_path / "run")
    files = {str(path.relative_to(tmp_path)): path.read_bytes() for path in folder.rglob("*.json*")}
    assert list(folder.rglob("*.jpg")) == []
    run = upload(alice, worker, files, "honest")
    assert (scores(run), run["scores"]) == (STRAIGHT, score_folder(folder).scores)
    packed = b"".join(alice.api.get(f"/api/v1/submissions/{run['id']}/download/").streaming_content)
    (tmp_path / "again.zip").write_bytes(packed)
    assert score_folder(tmp_path / "again.zip", replay=True).scores == run["scores"]

    # The split's own scenario is scored, and the trace's actions.
    clear = {"run/blocked_road/scenario.json": files["run/clear_road/scenario.json"]}
    assert scores(upload(alice, worker, files | clear, "no bus")) == STRAIGHT
    swerve = {"run/blocked_road/drive.json": json.dumps({"actions": list("BAEEEEEE")}).encode()}
    assert scores(upload(alice, worker, files | swerve, "edited")) == STRAIGHT
    untraced = upload(alice, worker, {k: v for k, v in files.items() if "trace" not in k}, "untraced")
    assert scores(untraced) == STRAIGHT
    crash = Episode.objects.get(submission=untraced["id"], task__name="blocked_road")
    assert b"after a collision" in alice.pages.get(reverse("replay", args=[untraced["id"], crash.pk])).content
    partial = upload(alice, worker, {k: v for k, v in files.items() if "blocked" not in k}, "partial")
    assert scores(partial) == STRAIGHT | {"off_road_rate": 0.5}
    assert (
        partial["scores"]["all_episodes"]["macro"]["ade_m"] > run["scores"]["all_episodes"]["macro"]["ade_m"]
    )
    assert {name for name, rank in ranks().items() if rank} == {"honest", "partial"}

    Episode.objects.update(answer=None)
    current = roads.current_scoring
    preview = Scoring.objects.create(
        split=roads, scorer=current.scorer, version=1, based_on=current, stage="building"
    )
    preview.replayed.set(Submission.objects.all())
    previews.complete(preview)
    before, after = (
        {row.submission_id: row.scores for row in it.standings.all()} for it in (current, preview)
    )
    assert after == before


@pytest.fixture
def drive_through(split_store, alice, worker, endpoint):
    def drive(slug, scenario, reply):
        source = TaskSource(["only"], lambda name: scenario, "light-vehicle")
        index_split(split_store.add(slug, TRACKS["driving"], lambda blobs: source, hidden=False))
        endpoint.reply = always(reply)
        run = alice.submit(split=slug)
        worker.drain()
        return run

    return drive


def test_a_collision_is_shown_even_if_the_drive_then_left_the_road(drive_through, alice):
    run = drive_through("swerve", straight_road(moving("bus", 13, 2.5)), "A")
    assert scores(alice.read(run)).items() >= {"collision_rate": 1, "off_road_rate": 1}.items()
    text = " ".join(strip_tags(alice.pages.get(f"/submissions/{run}/").text).split())
    for count in ("Off road after a collision 1 of 1", "Collisions 1 of 1", "Off road 1 of 1"):
        assert count in text
    page = alice.pages.get(address_of(run)).text
    assert '<span class="tag verdict bad">off road after a collision</span>' in page
    assert "tag good" not in page
    *earlier, last = re.findall(r'aria-label="Turn \d+: (.*?)"', page)
    assert (last.endswith(", then off road"), "off road" in str(earlier)) == (True, False)


def test_a_collision_belongs_to_the_decision_that_led_to_it(drive_through, alice):
    at_the_second_picture = moving("pedestrian", 5, steps=slice(5, 6))
    run = drive_through("graze", straight_road(at_the_second_picture), "E")
    decisions = transcript(alice, address_of(run))["track"]["decisions"]
    assert [decision["touches"] for decision in decisions[:2]] == [["pedestrian"], []]


def test_long_metric_names_leave_the_printed_columns_in_line(roads, scout, tmp_path):
    scout("run", "--split", "roads", "--baseline", "straight", "--out", tmp_path / "run")
    assert len(set(map(len, scout("score", tmp_path / "run").stdout.splitlines()))) == 1


def test_a_run_of_another_split_with_the_same_names_is_sent_there(alice, split_store, scout, tmp_path):
    for slug in ("north", "south"):
        index_split(add_driving_split(split_store, slug, count=1))
    scout("run", "--split", "north", "--baseline", "brake", "--out", tmp_path / "run")
    files = {str(path.relative_to(tmp_path)): path.read_bytes() for path in tmp_path.rglob("*.json*")}
    assert b"It looks like north" in try_upload(alice, as_zip(files), split="south").content


def test_no_route_shows_a_hidden_scenario_until_it_is_published(alice, worker, split_store, endpoint):
    endpoint.reply = always("Answer: E, I reckon")
    split = index_split(add_short_split(split_store, "closed-roads", hidden=True))
    run = alice.submit(split=split.slug, public=True)
    worker.drain()
    assert scores(alice.read(run)) == STRAIGHT
    Submission.objects.update(public_transcripts=True, share_token=uuid4())
    secrets = {
        "a scenario's name": ["blocked_road", "clear_road"],
        "a file's hash": [task.digest for task in split.tasks.all()],
        "the model's words": ["I reckon"],
        "one drive's path": ["driven_path"],
        "one drive's ending": ["arrived safely"],
    }
    urls = list(urls_about(split, [Submission.objects.get(pk=run)]))
    submitter = Client(headers={"Authorization": f"Bearer {alice.token}"})
    submitter.force_login(alice.user)
    Split.objects.exclude(pk=split.pk).update(hidden=True)  # so that any picture at all is a leak
    assert leaks(submitter, urls, secrets) == {}

    # The same walk must be able to find each of them.
    seasons.retire_split(split, actor=None)
    seasons.publish_split(split, actor=None)
    assert leaks(submitter, urls, secrets).keys() == {*secrets, "a picture", "a file"}


def test_the_home_page_keeps_to_the_first_track_that_has_a_split(site, split_store):
    index_split(add_short_split(split_store, "closed-roads", hidden=True))
    Split.objects.filter(slug="secret").update(retired_at=timezone.now())
    assert b"Split boxes" in Client().get("/").content
    Split.objects.filter(slug="boxes").update(retired_at=timezone.now())
    assert b"Can a model drive" in Client().get("/").content


@pytest.fixture
def streets(site, split_store, worker):
    submit_baselines(split := index_split(add_driving_split(split_store, "streets", count=2)))
    worker.drain()
    return split


@pytest.mark.slow
def test_the_board_the_paper_and_a_run_draw_their_figures(page, live_server, streets):
    for name, address in [("board", streets.get_absolute_url()), ("paper", "/papers/driving/")]:
        page.goto(live_server.url + address)
        assert "failed" not in load_figures(page)
        assert ("InternVL2" in page.content()) == (name == "paper")
        screenshots(page, f"driving-{name}")
    page.goto(live_server.url + Submission.objects.get(model="straight").get_absolute_url())
    assert set(load_figures(page)) == {"drawn"}
    assert_accessible(page)
    screenshots(page, "driving-run")


def test_a_baseline_that_was_sent_no_picture_is_replayed_from_the_camera_and_above(
    page, live_server, site, split_store, worker
):
    submit_baselines(index_split(add_short_split(split_store, "streets")))
    worker.drain()
    assert (ranks("streets")["Follows the log"], Picture.objects.exists()) == (None, False)
    page.goto(live_server.url + Submission.objects.get(model="straight").get_absolute_url())
    page.get_by_role("link", name="blocked_road", exact=True).click()
    crash = page.get_by_role("link", name="KEEP_STRAIGHT, with a collision").first
    number = crash.evaluate("(link) => Number(link.href.match(/turns.(\\d+)/)[1])")
    crash.click()
    expect(page.locator(".camera figure:visible")).to_contain_text("touches:")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    frame = page.locator(".camera figure:visible")
    expect(frame).to_contain_text(f"at {(number - 3) / 2:.1f} s, drawn from the recorded actions")
    expect(frame.locator("img")).to_have_js_property("naturalWidth", 1600, timeout=60_000)
    # Wherever the car is, it is drawn upright in the middle of the map.
    ego, whole = page.locator("use.ego:visible").bounding_box(), page.locator(".overhead svg").bounding_box()
    assert ego["x"] + ego["width"] / 2 == pytest.approx(whole["x"] + whole["width"] / 2, abs=2)
    assert ego["height"] > 1.5 * ego["width"]
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate("scrollTo(0, 0)")
    for part in (
        page.locator("h1 .verdict"),
        frame.locator("code"),
        frame.locator("img"),
        page.locator(".overhead"),
    ):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator(".transport .key")).to_contain_text("KEEP_STRAIGHT, with a collision")
    assert_accessible(page)
    screenshots(page, "driving-replay")
