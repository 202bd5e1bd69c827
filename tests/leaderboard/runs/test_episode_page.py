"""Who may watch an episode, and what its page, pictures and API hold."""

import base64
import io
import json

import numpy as np
import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from PIL import Image

from leaderboard.models import Episode, Split, Submission, Task, Turn
from tests.leaderboard.uploads.test_uploads import add_sample, add_split, try_upload  # noqa: F401
from tests.shared_data import shared
from tests.support.endpoint import PLAN_SCORES
from tests.support.recordings import APIS, read_folder, record_run, without
from tests.support.site import Account
from tests.support.watched_episode import PLAN, WORDS, address_of, talk, transcript

ROUTES = ("", "turns/2/", "turns/2/panel/", "pictures/frame_0001.png", "rebuilt.jpg")


@pytest.fixture
def run(alice, worker, endpoint):
    endpoint.after_preflight(talk)
    run = alice.submit()
    worker.drain()
    return run


def statuses(client, address):
    paths = [f"/api/v1{address}", *(address + route for route in ROUTES)]
    return {client.get(path).status_code for path in paths}


def pixels(response):
    return np.asarray(Image.open(io.BytesIO(response.content)), int)


def test_every_route_is_open_only_to_those_who_may_see_the_transcripts(alice, bob, run):
    address, reader, listing = address_of(run), Client(), f"/api/v1/submissions/{run}/episodes/"
    assert [statuses(client, address) for client in (alice.pages, bob.pages, reader)] == [{200}, {404}, {404}]
    alice.act(run, "publish")
    assert (statuses(reader, address), reader.get(listing).status_code) == ({404}, 404)
    assert f'href="{address}"' not in reader.get(f"/submissions/{run}/").text
    alice.act(run, "publish", transcripts=True)
    assert statuses(reader, address) == {200}
    assert f'href="{address}"' in reader.get(f"/submissions/{run}/").text
    assert [row["task"] for row in reader.get(listing).json()] == [f"box_room_{n}" for n in range(3)]
    kept = {route: reader.get(address + route) for route in ROUTES}
    assert all("private" in response["Cache-Control"] for response in kept.values())
    again = {"If-None-Match": kept[ROUTES[3]]["ETag"]}
    assert reader.get(address + ROUTES[3], headers=again).status_code == 304
    alice.act(run, "withdraw")
    assert (statuses(reader, address), reader.get(address + ROUTES[3], headers=again).status_code) == (
        {404},
        404,
    )


def test_an_episode_is_not_reached_through_another_run(bob, run):
    assert statuses(bob.pages, address_of(run).replace(run, bob.submit())) == {404}


def test_hidden_tasks_controls_and_preflights_are_for_staff(alice, worker, endpoint, run):
    root, hidden = Account("root", endpoint, staff=True), alice.submit(split="secret")
    worker.drain()
    control = Episode.objects.scored().filter(submission=run)[0]
    control.task, control.set_aside = Task.objects.create(name="c", digest=control.task.digest), "control"
    control.save()
    for address in (address_of(hidden), f"/submissions/{run}/episodes/{control.pk}/"):
        assert (statuses(alice.pages, address), statuses(root.pages, address)) == ({404}, {200})
    assert alice.api.get(f"/api/v1/submissions/{hidden}/episodes/").status_code == 404
    assert len(alice.api.get(f"/api/v1/submissions/{run}/episodes/").json()) == 2
    preflight = f"/submissions/{run}/episodes/{Episode.objects.get(submission=run, task=None).pk}/"
    assert statuses(alice.pages, preflight) == {404}
    # With no task there is no display, and the shared page shows the pictures itself.
    assert f'src="{preflight}pictures/frame_0002.png"' in root.pages.get(f"{preflight}turns/2/").text


def test_the_api_has_the_words_calls_marks_and_the_score_of_each_turn(alice, run):
    episode = transcript(alice, address_of(run))
    assert [[call["tool"] for call in turn["calls"]] for turn in episode["turns"]] == [
        [name for name, _ in turn] for turn in PLAN
    ]
    assert episode["turns"][0]["text"] == WORDS
    assert [list(turn["pictures"]) for turn in episode["turns"]] == [
        ["frame_0000.png"],
        [],
        ["frame_0001.png"],
        [],
        [],
    ]
    track = episode["track"]
    assert [(frame["turn"], frame["pose"]) for frame in track["frames"]] == [
        (0, [0, 0, 1, 0, 0]),
        (2, [0, -0.6, 1, 0, 0]),
    ]
    sofa, refused = track["steps"][2]["triangulations"]
    assert (sofa["point_m"], refused["point_m"]) == (pytest.approx([3, 0, 0.5], abs=0.01), None)
    scores = [step["answer"] and step["answer"]["mean_iou"] for step in track["steps"]]
    assert scores == [None, None, None, pytest.approx(PLAN_SCORES["all_mean_iou"]), None]
    assert track["answer"]["center_error_m"] == pytest.approx(0.25)
    assert "Mean IoU 40.00%" in alice.pages.get(address_of(run)).text


def test_pictures_are_those_that_were_sent_and_an_uploads_are_redrawn(
    alice, worker, endpoint, split_store, run
):
    address = address_of(run)
    sent = alice.pages.get(f"{address}pictures/frame_0001.png").content
    last = [request for request in endpoint.requests if request.episode in address][-1]
    assert sent == base64.b64decode(last.seen.pictures[1])
    upload = try_upload(alice, record_run(split_store)).json()["id"]
    worker.do_jobs()
    frames = transcript(alice, address_of(upload))["track"]["frames"]
    assert [frame["as_sent"] for frame in frames] == [False, False]
    first, second = (pixels(alice.pages.get(frame["url"])) for frame in frames)
    assert (
        np.abs(second - np.asarray(Image.open(io.BytesIO(sent)))).mean() < 0.1 < np.abs(second - first).mean()
    )


def test_the_reconstruction_follows_the_turn(alice, run):
    def halves(turn):
        response = alice.pages.get(f"{address_of(run)}rebuilt.jpg", {"turn": turn, "view": "frame_0000.png"})
        true, rebuilt = np.split(pixels(response), 2, axis=1)
        return np.abs(true - rebuilt)[300:400, 200:300].mean()  # where the sofa is

    assert halves(3) > 10 > 1 > halves(4)


def test_addresses_that_name_nothing_are_not_found(alice, run):
    routes = ["turns/0/", "turns/6/", "turns/0/panel/", f"turns/{10**30}/panel/", "pictures/frame_0002.png"]
    routes += ["pictures/%00", "rebuilt.jpg?turn=6", "rebuilt.jpg?turn=x", "rebuilt.jpg?view=below"]
    assert {alice.pages.get(address_of(run) + route).status_code for route in routes} == {404}


def test_a_turns_panel_reads_that_turn_alone_and_shortens_what_is_long(alice, run):
    turn = Turn.objects.get(episode=address_of(run).split("/")[-2], number=0)
    turn.body = turn.body.replace(json.dumps(WORDS), json.dumps("\ud800" + "x" * 30_000))
    turn.save()
    with CaptureQueriesContext(connection) as queries:
        panel = alice.pages.get(f"{address_of(run)}turns/1/panel/").text
    (read,) = [query["sql"] for query in queries if 'FROM "leaderboard_turn"' in query["sql"]]
    assert '"number" = 0' in read
    assert "and 10,001 more characters" in panel
    assert len(transcript(alice, address_of(run))["turns"][0]["text"]) == 30_001


def test_a_run_in_progress_shows_its_turns_so_far(alice, run):
    address = address_of(run)
    episode = Episode.objects.filter(pk=address.split("/")[-2])
    assert "</strong> of 5" in alice.pages.get(address).text
    Submission.objects.update(status="running")
    episode.update(state="running", ending="", answer=None)
    Turn.objects.filter(number__gt=3).delete()
    assert transcript(alice, address)["track"]["answer"]["coverage"] == 0.5
    assert "</strong> of 4" in alice.pages.get(address).text
    Turn.objects.filter(number=3).update(results="")  # The reply is saved before its calls are run.
    page = alice.pages.get(f"{address}turns/4/").text
    assert "is not over" in page
    assert "has not been run" in page
    Turn.objects.all().delete()
    assert "No turns yet" in alice.pages.get(address).text
    Submission.objects.update(status="cancelled")
    assert "No reply was recorded" in alice.pages.get(address).text


def test_a_look_that_the_site_cannot_draw_keeps_its_stored_pictures_and_draws_none(
    alice, worker, split_store, run
):
    upload = try_upload(alice, record_run(split_store)).json()["id"]
    worker.do_jobs()
    Split.objects.update(look="habitat")
    for submission, status in [(run, 200), (upload, 404)]:
        address = address_of(submission)
        assert alice.pages.get(f"{address}pictures/frame_0001.png").status_code == status
        assert alice.pages.get(f"{address}rebuilt.jpg").status_code == 404
        assert "pinned to the habitat look" in alice.pages.get(address).text


def test_predictions_without_turns_are_shown_as_an_answer(alice, worker, split_store):
    upload = try_upload(alice, without(record_run(split_store), "agent_trace")).json()["id"]
    worker.do_jobs()
    episode = transcript(alice, address_of(upload))
    assert (episode["turns"], episode["track"]["answer"]["mean_iou"]) == ([], 0.25)
    assert "Predictions only" in alice.pages.get(address_of(upload)).text


@pytest.mark.slow
def test_the_official_harness_runs_replay_to_their_expected_scores(alice, worker, add_sample):  # noqa: F811
    add_sample()
    runs = shared("data/conformance/runs")
    for api in APIS:
        run = try_upload(alice, read_folder(runs / api), split="sample").json()["id"]
        worker.do_jobs()
        scores = []
        for listed in alice.api.get(f"/api/v1/submissions/{run}/episodes/").json():
            episode = transcript(alice, listed["replay_url"])
            panels = [f"{listed['replay_url']}turns/{turn['number']}/panel/" for turn in episode["turns"]]
            for address in [listed["replay_url"], *panels]:
                assert alice.pages.get(address).status_code == 200
            scores.append(episode["track"]["answer"]["mean_iou"])
        expected = json.loads((runs / "expected.json").read_text())[api]["official"]["all_episodes"]
        assert np.mean(scores) == pytest.approx(expected["macro"]["all_mean_iou"], abs=1e-9)
