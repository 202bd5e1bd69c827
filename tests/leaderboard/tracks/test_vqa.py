"""The question track through the site's API."""

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from benchmark.runs.scoring import score_folder
from leaderboard.models import Episode, Scoring, Submission
from leaderboard.rescoring import previews
from leaderboard.runs.submitting import submit_baselines
from tests.support.endpoint import Raw, failure
from tests.support.questions import STUDENT_SCORES, responses, student, submit_student
from tests.support.recordings import as_zip
from tests.support.wire import Say

pytestmark = pytest.mark.usefixtures("quiz_site")


def micro(run):
    return run["scores"]["all_episodes"]["micro"]


def upload(account, worker, name, data, **fields):
    body = {"split": "quiz", "name": name, "public": True, "file": SimpleUploadedFile(name, data), **fields}
    response = account.api.post("/api/v1/submissions/", body)
    assert response.status_code == 201, response.content
    worker.do_jobs()
    return account.read(response.json()["id"])


def ranks():
    rows = Client().get("/api/v1/splits/quiz/leaderboard/").json()["results"]
    return {row["name"]: row["rank"] for row in rows}


def download(account, run):
    return b"".join(account.api.get(f"/api/v1/submissions/{run}/download/").streaming_content)


def test_an_endpoint_is_scored_and_its_download_scores_the_same(alice, worker, endpoint, tmp_path):
    run = submit_student(alice, public=True)
    worker.drain()
    assert micro(alice.read(run)) == pytest.approx(STUDENT_SCORES)
    assert len(endpoint.played()) == 10
    (tmp_path / "run.zip").write_bytes(packed := download(alice, run))
    assert score_folder(tmp_path / "run.zip").scores == alice.read(run)["scores"]
    assert micro(upload(alice, worker, "again.zip", packed)) == pytest.approx(STUDENT_SCORES)
    assert ranks() == {"Mock run": 1, "again.zip": 2}

    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files["mock-run/frame_000/replies.json"] = json.dumps(dict(zip("0123", "CBAD", strict=True))).encode()
    assert micro(upload(alice, worker, "edited.zip", as_zip(files))) == pytest.approx(STUDENT_SCORES)
    assert ranks()["edited.zip"] is None


def test_a_paused_run_goes_on_from_the_question_that_it_stopped_at(alice, worker, endpoint):
    endpoint.reply = lambda request: failure(401, "no") if len(endpoint.requests) == 4 else student(request)
    run = submit_student(alice, concurrency=1)
    worker.drain()
    assert alice.read(run)["status"] == "paused"
    alice.act(run, "resume")
    worker.drain()
    assert micro(alice.read(run)) == pytest.approx(STUDENT_SCORES)
    assert len(endpoint.played()) == 10 + 1


def filter_question(endpoint, start, filtered):
    endpoint.reply = lambda r: filtered if r.seen.texts[-1].startswith(start) else student(r)


def test_a_filtered_reply_costs_only_its_own_question(alice, worker, endpoint):
    filter_question(endpoint, "Question 0", Raw({"choices": [{"finish_reason": "content_filter"}]}))
    run = submit_student(alice)
    worker.drain()
    assert micro(alice.read(run))["accuracy"] == 3 / 10
    assert micro(upload(alice, worker, "again.zip", download(alice, run))) == micro(alice.read(run))


def test_a_filter_that_refuses_one_request_costs_only_that_question(alice, worker, endpoint):
    filter_question(endpoint, "Question 0 on scene 1", failure(400, "Filtered", code="content_filter"))
    run = submit_student(alice)
    worker.drain()
    assert alice.read(run)["status"] == "done"
    assert micro(alice.read(run))["accuracy"] == 5 / 10
    assert alice.read(run)["usage"]["flawed_replies"] == {"filtered": 1}


def test_a_context_too_short_for_a_question_pauses_and_costs_no_question(alice, worker, endpoint):
    filter_question(endpoint, "Question 1 on scene 1", failure(400, "No", code="context_length_exceeded"))
    run = submit_student(alice)
    worker.drain()
    assert "longer context" in alice.read(run)["reason"]
    endpoint.reply = student
    alice.act(run, "resume")
    worker.drain()
    assert micro(alice.read(run))["accuracy"] == 6 / 10


def test_a_filter_that_refuses_everything_fails_the_check_before_the_run(alice, worker, endpoint):
    endpoint.reply = lambda request: failure(400, "Filtered", code="content_filter")
    run = submit_student(alice)
    worker.drain()
    assert (alice.read(run)["status"], len(endpoint.requests)) == ("failed", 1)


def test_the_owner_of_a_response_file_names_its_model(alice, worker):
    file = json.dumps(responses()).encode()
    run = upload(alice, worker, "mine.json", file, model="maker/Tiny-2")
    assert "mine.json" in Client().get("/model/", {"name": "tiny-2"}).text

    def by_form(data, name, model):
        body = {"split": "quiz", "name": name, "model": model, "file": SimpleUploadedFile(name, data)}
        return alice.pages.post("/submit/upload/", body)

    assert b"of the model maker/Tiny-2" in by_form(download(alice, run["id"]), "r.zip", "other").content
    assert b"one line" in by_form(file, "r.json", "two\nlines").content
    by_form(file, "r.json", "Tiny-3")
    assert Submission.objects.get(name="r.json").model == "Tiny-3"


def test_the_questions_that_a_response_file_lacks_are_counted_also_in_frames_that_it_lacks(alice, worker):
    lines = b'{"id":0,"model_response":"C"}\n{"id":1,"model_response":null}\n{"id":2,"model_response":""}\n'
    run = upload(alice, worker, "mine.jsonl", lines)
    assert (micro(run)["accuracy"], run["upload"]["missing"]) == (0.1, ["frame_001", "frame_002"])
    assert run["usage"]["flawed_replies"] == {"empty": 1, "missing": 8}
    assert "8 missing from the response file" in alice.pages.get(f"/submissions/{run['id']}/").text
    for episode in Episode.objects.filter(submission=run["id"]):
        assert alice.pages.get(f"/submissions/{run['id']}/episodes/{episode.pk}/").status_code == 200
    assert micro(upload(alice, worker, "again.zip", download(alice, run["id"]))) == micro(run)


def test_a_response_file_is_ranked_on_our_key_with_what_it_lacks_wrong(alice, worker):
    replies = {key: record | {"answer": "A"} for key, record in responses().items() if key in [*"0123", "5"]}
    run = upload(alice, worker, "gpt results.json", json.dumps(replies | {"77": replies["0"]}).encode())
    assert (micro(run)["accuracy"], micro(run)["accuracy_real"]) == (0.5, 0)
    assert (run["upload"]["missing"], run["upload"]["ignored"]) == (
        ["frame_002"],
        ["1 of the file's questions"],
    )
    assert ranks() == {"gpt results.json": 1}
    assert micro(upload(alice, worker, "again.zip", download(alice, run["id"]))) == micro(run)


def test_rescoring_from_the_turns_gives_the_same_scores(alice, worker, quiz_site):
    submit_student(alice)
    worker.drain()
    upload(alice, worker, "r.json", json.dumps(responses()).encode())
    Episode.objects.update(answer=None)
    current = quiz_site.current_scoring
    preview = Scoring.objects.create(
        split=quiz_site, scorer="strict", version=current.version, based_on=current, stage="building"
    )
    preview.replayed.set(Submission.objects.all())
    previews.complete(preview)
    assert [row.scores for row in preview.standings.all()] == [row.scores for row in current.standings.all()]


def test_baselines_play_and_the_papers_rows_stay_off_the_board(worker, quiz_site):
    submit_baselines(quiz_site)
    worker.drain()
    assert ranks().keys() == {"Random", "Always A", "Text only", "Blind guesses"}
    always_a = Submission.objects.get(model="always-a").standings.get()
    assert always_a.scores["all_episodes"]["micro"]["accuracy"] == 2 / 10
    assert b"GPT-4o" not in Client().get(f"{quiz_site.get_absolute_url()}?view=paper").content
    assert b"62.80%" in Client().get("/papers/vqa/").content


def test_caching_is_neither_promised_nor_missed_where_there_is_no_history(alice, worker, endpoint):
    prices = {"input_price": 2, "output_price": 10, "cached_input_price": 0.2}
    query = {"base_url": "https://example.org/v1", "model": "m", **prices}
    estimate = alice.api.get("/api/v1/splits/quiz/estimate/", query).json()
    assert estimate["cached_usd"] == estimate["uncached_usd"] > 0
    endpoint.reply = lambda request: Say(text="A", tokens=(2000, 1, 0))
    run = submit_student(alice, concurrency=1)
    worker.drain()
    assert (alice.read(run)["usage"]["replies"], alice.read(run)["warnings"]) == (11, [])
