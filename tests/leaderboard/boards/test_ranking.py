"""What a board ranks by is stored with it, and changes only when staff ask."""

import json

import msgspec
import pytest
from click.testing import CliRunner
from django.test import Client

from benchmark.runs.comparing import compare_folders
from benchmark.runs.scoring import score_folder
from benchmark.scores.metrics import Ranking
from leaderboard.models import Scoring
from leaderboard.rescoring.upgrading import rescore_outdated_boards
from leaderboard.splits.indexing import index_split
from scenes.base.errors import InputError
from scout_site.cli import main
from tests.leaderboard.tracks.test_vqa import download, upload
from tests.support.board import add_run, add_split, tally
from tests.support.questions import VQA, import_questions, responses, write_question_file

PICTURE_FIRST = [("sees", 1), ("reads", 2)]


def right_on(*types):
    return json.dumps(responses(lambda r: r["answer"] if r["type"] in types else "?")).encode()


def enter(account, worker, slug):
    """One is right on five questions, two of which need the picture. The other on four, which all do."""
    answers = {
        "reads.json": right_on("embodied_distance", "grounding"),
        "sees.json": right_on("embodied_collision", "grounding"),
    }
    return [upload(account, worker, name, data, split=slug) for name, data in answers.items()]


def board(slug, query=""):
    rows = Client().get(f"/api/v1/splits/{slug}/leaderboard/{query}").json()["results"]
    return [(row["name"].removesuffix(".json"), row["rank"]) for row in rows]


@pytest.fixture
def old_quiz(site, quiz, split_store):
    """As a release made it whose manifests named no ranking."""
    manifest = msgspec.structs.replace(quiz, slug="old-quiz", pinned_ranking=msgspec.UNSET)
    split_store.put_manifest(manifest)
    return index_split(manifest)


def test_a_new_split_ranks_by_its_tracks_headline_everywhere(alice, worker, quiz_site, client):
    _, sees = enter(alice, worker, "quiz")
    assert board("quiz") == PICTURE_FIRST
    assert client.get("/api/v1/splits/quiz/").json()["headline"] == "accuracy_needs_picture"
    for page in ("/splits/quiz/", f"/submissions/{sees['id']}/"):
        assert "57.14%" in client.get(page).text
    # Five have four options, and two have two.
    assert "By chance</dt><dd>32.1" in client.get(f"/submissions/{sees['id']}/").text
    assert client.get("/splits/quiz/").context["table"].columns[0].key == "accuracy_needs_picture"


def test_an_old_board_keeps_its_headline_until_staff_ask(alice, worker, old_quiz, client, monkeypatch):
    enter(alice, worker, "old-quiz")
    Scoring.objects.update(version=1)
    rescore_outdated_boards()
    assert board("old-quiz") == [("reads", 1), ("sees", 2)]

    monkeypatch.setattr("scout_site.cli.rescoring.set_up_site", lambda: None)
    said = CliRunner().invoke(main, ["rescore", "old-quiz", "--update-ranking", "--apply"]).stdout
    assert "2 -> 1 40.00% -> 57.14% sees" in " ".join(said.split())
    assert board("old-quiz") == PICTURE_FIRST
    history = client.get("/api/v1/splits/old-quiz/scorings/").json()["results"]
    assert [era["headline"] for era in history] == ["accuracy_needs_picture", "accuracy", "accuracy"]


def test_a_download_is_ranked_as_its_board_is(alice, worker, old_quiz, monkeypatch, tmp_path):
    paths = [tmp_path / "before.zip", tmp_path / "after.zip"]
    run = enter(alice, worker, "old-quiz")[0]["id"]
    paths[0].write_bytes(download(alice, run))
    monkeypatch.setattr("scout_site.cli.rescoring.set_up_site", lambda: None)
    CliRunner().invoke(main, ["rescore", "old-quiz", "--update-ranking", "--apply"])
    paths[1].write_bytes(download(alice, run))
    assert [score_folder(path).ranking for path in paths] == [Ranking(), VQA.ranking]
    options = {"scorer": None, "metric_key": None, "pooling": None}
    assert compare_folders(paths[:1] * 2, **options).metric.key == "accuracy"
    with pytest.raises(InputError, match="Give --metric"):
        compare_folders(paths, **options)


def test_importing_an_old_split_again_keeps_its_manifest(old_quiz, split_store, tmp_path):
    again = import_questions(split_store, "old-quiz", write_question_file(tmp_path))
    assert again.digest == old_quiz.manifest_digest


@pytest.mark.database
def test_ties_go_to_the_tie_break_and_then_to_the_earlier_run(db, client):
    split = add_split("one", tasks=1)
    split.current_scoring.tie_break_key = "submitted_mean_iou"
    split.current_scoring.save()
    for name, score, submitted in [("d", 0.25, 10), ("b", 0.5, 40), ("a", 0.5, 20), ("c", 0.5, 40)]:
        add_run(split, name, [tally(score, submitted=submitted)])
    for query in ("", "?pooling=micro", "?origin=run_here", "?runs=best", "?sort=finished"):
        assert board("one", query) == [("a", 1), ("b", 2), ("c", 3), ("d", 4)]
    assert "Ties go to the better" in client.get("/splits/one/").text
    assert client.get("/api/v1/splits/one/").json()["tie_break"] == "submitted_mean_iou"
