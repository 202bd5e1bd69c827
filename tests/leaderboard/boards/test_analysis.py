"""Analyses on the site: when they are made, and who sees what of them."""

import io
import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.db import connection
from django.test import Client, RequestFactory
from django.test.utils import CaptureQueriesContext
from PIL import Image

from benchmark.mapping.tools import ARGUMENTS
from benchmark.scores.metrics import Tally
from leaderboard.boards.analysing import request_missing_analyses
from leaderboard.boards.standings import save_standing
from leaderboard.models import Analysis, Episode, Job, Scoring, Standing, Task
from leaderboard.rescoring.previews import start_preview
from leaderboard.rescoring.switching import make_switch, plan_apply, plan_rollback
from leaderboard.splits.indexing import index_split
from leaderboard.tracks.mapping.charts import CHARTS
from leaderboard.web.pages import drawing
from tests.leaderboard.uploads.test_uploads import add_sample, add_split, try_upload  # noqa: F401
from tests.shared_data import shared
from tests.support.endpoint import FINISH, PLAN_SCORES, follow
from tests.support.exchanges import submit
from tests.support.recordings import APIS, read_folder, record_run, without
from tests.support.rooms import BOXES, add_box_split
from tests.support.site import Account


@pytest.fixture
def run(alice, worker):
    run = alice.submit(public=True)
    worker.drain()
    return run


@pytest.fixture
def vault(site, split_store):
    """A hidden split that is just large enough for figures."""
    return index_split(add_box_split(split_store, "vault", count=5, hidden=True))


def analysis(run, client=None):
    return (client or Client()).get(f"/api/v1/submissions/{run}/analysis/").json()


def figure(name, *runs, split="boxes", client=None):
    return (client or Client()).get(f"/api/v1/splits/{split}/behaviour/{name}/", {"run": runs})


def picture_url(run):
    episode = Episode.objects.scored().filter(submission=run)[0]
    return f"/submissions/{run}/episodes/{episode.pk}/reconstruction.jpg"


def test_figures_hold_the_numbers_of_the_run_and_read_no_turns(run):
    with CaptureQueriesContext(connection) as queries:
        drawn = {name: figure(name, run).json() for name in CHARTS}
        assert "Success rate" in Client().get(f"/submissions/{run}/").text
    assert not [query for query in queries if "leaderboard_turn" in query["sql"]]
    values = {name: [(trace["x"], trace["y"]) for trace in spec["data"]] for name, spec in drawn.items()}
    assert values["recall"][1] == ([0, 0.5, 0.9], [PLAN_SCORES[f"all_gt{n}"] for n in (0, 50, 90)])
    assert values["score-by-turn"][0][1] == pytest.approx([0, 0, 0, 0.4, 0.4])
    assert [y for _, y in values["calls-per-turn"]] == [[1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1], [3] * 4]
    assert values["tools"][0][0] == [1, 0, 0, 1, 0, 0, 1, 0, 1, 1]
    tools = drawn["tools"]["table"]
    assert [row[tools["columns"].index("Calls per episode")] for row in tools["rows"]] == values["tools"][0][
        0
    ]
    assert values["by-size"][0][0] == pytest.approx([0, 0, 0.8])
    assert values["by-room-type"][0][0] == pytest.approx([0.4])
    assert drawn["by-category"]["layout"]["yaxis"]["ticktext"] == ["sofa", "lamp", "chair"]
    assert values["by-category"][0][0] == pytest.approx([1, 0.6, 0])
    assert drawn["categories"]["table"]["rows"] == [["chair", 6, 3], ["lamp", 3, 3], ["sofa", 3, 3]]


@pytest.mark.parametrize(("name", "curve"), [("recall", "recall"), ("score-by-turn", "score_by_turn")])
def test_curves_are_pooled_as_the_reader_chose(run, name, curve):
    stored = Analysis.objects.get()
    curves = stored.summary["track"][curve]
    curves["micro"] = [value / 2 for value in curves["macro"]]  # The rooms are alike, so the two were equal.
    stored.save()
    for query, pooling in (({}, "macro"), ({"pooling": "micro"}, "micro")):
        drawn = Client().get(f"/api/v1/splits/boxes/behaviour/{name}/", {"run": run, **query}).json()
        assert drawn["data"][0]["y"] == curves[pooling]
        assert drawn["layout"]["yaxis"]["title"]["text"].endswith(pooling)


def test_a_bad_request_for_a_figure_names_its_fault(run):
    assert "recall, score-by-turn" in figure("pie", run).json()["detail"]
    assert [figure("recall", *runs).status_code for runs in (["7"], [run] * 11)] == [400, 400]
    assert figure("recall", run, split="secret").status_code == 404


def test_a_private_runs_figures_are_for_its_owner_by_token_or_session(alice, bob, run):
    alice.act(run, "withdraw")
    for client, status in [(alice.api, 200), (alice.pages, 200), (bob.api, 404), (Client(), 404)]:
        assert figure("recall", run, client=client).status_code == status
        assert client.get(f"/api/v1/submissions/{run}/analysis/").status_code == status


def test_a_worker_makes_what_an_upgrade_left_missing_or_outdated(run, worker):
    made = analysis(run)
    for lose in (Analysis.objects.all().delete, lambda: Analysis.objects.update(version=0, summary={})):
        lose()
        request_missing_analyses()
        request_missing_analyses()
        assert Job.objects.get().requests == 1
        worker.do_jobs()
        assert (analysis(run), made["state"]) == (made, "ready")
    request_missing_analyses()
    assert not Job.objects.exists()


def test_it_follows_a_rescoring_that_leaves_a_task_out_and_its_rollback(alice, worker, endpoint, site):
    swapped = {"chair-1": BOXES["chair-2"][0], "chair-2": BOXES["chair-1"][0]}
    endpoint.after_preflight(follow([[submit(swapped), FINISH]]))
    run = alice.submit(public=True)
    worker.drain()
    new = start_preview(actor=None, split=site["boxes"], scorer="interchangeable", excluded=["box_room_1"])
    worker.do_jobs()
    assert Analysis.objects.count() == 1
    for plan, at_first, episodes, chairs in [
        (plan_apply, "pending", 2, 1),
        (plan_rollback, "ready", 3, 0.5**3),
    ]:
        make_switch(plan(actor=None, scoring=Scoring.objects.get(pk=new.pk), reason="A test."))
        assert analysis(run)["state"] == at_first
        assert ("left out" in Client().get(f"/submissions/{run}/").text) == (episodes == 2)
        worker.do_jobs()
        summary = analysis(run)["summary"]
        assert (summary["episodes"], summary["track"]["by_category"][0]["mean_iou"]) == (episodes, chairs)


def test_no_figure_is_shown_beside_a_score_that_it_would_contradict(run, worker):
    standing = Standing.objects.get()
    tallies = {name: Tally(True, row["sums"] | {"mean_iou": 1.7}) for name, row in standing.tallies.items()}
    save_standing(standing.scoring, standing.submission, tallies)
    worker.do_jobs()
    assert (analysis(run)["state"], figure("recall", run).json()["data"]) == ("unavailable", [])
    assert "No diagnostics" in Client().get(f"/submissions/{run}/").text


def test_the_official_harness_runs_agree_with_their_traces_and_expected_scores(alice, worker, add_sample):  # noqa: F811
    add_sample()
    runs = shared("data/conformance/runs")
    for api in APIS:
        run = try_upload(alice, read_folder(runs / api), split="sample").json()["id"]
        worker.do_jobs()
        summary = analysis(run, alice.api)["summary"]
        lines = [
            json.loads(line)
            for path in (runs / api).glob("*/agent_trace.jsonl")
            for line in path.read_text().splitlines()
        ]
        calls = Counter(
            line["tool"] if line["tool"] in ARGUMENTS else "unknown" for line in lines if "tool" in line
        )
        assert Counter({tool["tool"]: tool["calls"] for tool in summary["tools"]}) == calls
        assert sum(tool["refused"] for tool in summary["tools"]) == sum(
            "error" in line.get("result", ()) for line in lines
        )
        expected = json.loads((runs / "expected.json").read_text())[api]["official"]["all_episodes"]
        for pooling in ("macro", "micro"):
            recall, by_turn = (summary["track"][curve][pooling] for curve in ("recall", "score_by_turn"))
            theirs = [expected[pooling][f"all_{key}"] for key in ("mean_iou", "gt0", "gt50", "gt90")]
            assert [by_turn[-1], recall[0], recall[50], recall[90]] == pytest.approx(theirs, abs=1e-9)


def test_an_upload_without_turns_shows_unknowns_and_no_zeros(alice, worker, split_store):
    files = without(without(record_run(split_store), "agent_trace"), "box_room_2")
    run = try_upload(alice, files, public=True).json()["id"]
    worker.do_jobs()
    assert [row["ending"] for row in analysis(run)["episodes"]] == ["untraced", "untraced", "missing"]
    assert [row["turns"] for row in analysis(run)["episodes"]] == [None] * 3
    assert [name for name in CHARTS if not figure(name, run).json()["data"]] == [
        "score-by-turn",
        "calls-per-turn",
        "tools",
    ]
    assert "the calls are not known" in Client().get(f"/submissions/{run}/").text


def test_a_hidden_split_gives_aggregates_without_controls_and_only_at_the_end(alice, worker, endpoint, vault):
    run = alice.submit(split="vault", public=True)
    assert (analysis(run, alice.api)["state"], analysis(run, alice.api)["summary"]) == ("unscored", None)
    first = Episode.objects.scored().first()
    Episode.objects.create(
        submission_id=run,
        task=Task.objects.create(digest=first.task.digest),
        set_aside="control",
        state="held",
    )
    worker.drain()
    seen = analysis(run, alice.api)
    assert (seen["aggregates_only"], seen["episodes"], seen["summary"]["episodes"]) == (True, None, 5)
    drawn = {name: figure(name, run, split="vault", client=alice.pages) for name in CHARTS}
    assert [name for name, response in drawn.items() if not response.json()["data"]] == ["categories"]
    page = alice.pages.get(f"/submissions/{run}/")
    assert not any("hidden_room" in response.text for response in [page, *drawn.values()])
    assert (alice.pages.get(picture_url(run)).status_code, "reconstruction.jpg" in page.text) == (404, False)
    assert len(analysis(run, Account("root", endpoint, staff=True).api)["episodes"]) == 5


def test_a_reconstruction_is_for_those_who_may_see_the_answers(alice, run):
    url, reader = picture_url(run), Client()
    assert (reader.get(url).status_code, "Scores only" in reader.get(f"/submissions/{run}/").text) == (
        404,
        True,
    )
    alice.act(run, "publish", transcripts=True)
    response = reader.get(url)
    true, rebuilt = np.split(np.asarray(Image.open(io.BytesIO(response.content)), int), 2, axis=1)
    left, middle = np.s_[384:768], np.s_[920:1000, 120:260]  # A chair is missing, and the sofa is in place.
    assert np.abs(true - rebuilt)[left].mean() > 1 > np.abs(true - rebuilt)[middle].mean()
    again = {"If-None-Match": response["ETag"]}
    assert reader.get(url, headers=again).status_code == 304
    alice.act(run, "publish", transcripts=False)
    assert reader.get(url, headers=again).status_code == 404


def test_a_picture_that_a_crowd_asks_for_is_drawn_once(split_store):
    request, together, draws = RequestFactory().get("/"), threading.Barrier(8), []

    def draw():
        draws.append(time.sleep(0.05))
        return b"jpeg"

    def ask(_):
        together.wait(60)
        return drawing.drawn(request, "crowded", draw).content

    with ThreadPoolExecutor(8) as pool:
        assert (list(pool.map(ask, range(8))), len(draws)) == ([b"jpeg"] * 8, 1)
