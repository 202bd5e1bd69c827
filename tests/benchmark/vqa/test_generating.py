import io
import json
import re
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from benchmark.splits import SplitStore, seed_of, task_seeds
from benchmark.splits.checking import check_split
from benchmark.vqa import generating, shots
from benchmark.vqa.exporting import fresh_questions
from benchmark.vqa.kinds import SCORED_TYPES, TEXT_ALONE
from benchmark.vqa.staging import Moment
from scenes.traffic.kinds import EGO_SIZE_M, SIZES_M
from scenes.traffic.scenario import Body, Road
from tests.support.questions import VQA, import_questions


def generate(split_store, slug, count, **options):
    seeds = task_seeds(seed_of(slug), count)
    return split_store.add(slug, VQA, lambda blobs: VQA.generate_tasks(seeds, blobs, {}), **options)


@pytest.fixture(scope="module")
def own_store(tmp_path_factory, renderer):
    generate(split_store := SplitStore(tmp_path_factory.mktemp("home")), "drawn", 1)
    return split_store


def test_marks_and_words_name_the_same_objects_and_leave_out_what_is_hidden(renderer, monkeypatch):
    def body(kind, color, x, y):
        return Body(kind, color, SIZES_M[kind], x, y, 0.0)

    seen = [body("truck", "blue", 15, 0), body("sedan", "red", 20, 7), body("sedan", "green", 14, -5)]
    unseen = [body("sedan", "yellow", 30, 0), body("sedan", "yellow", -9, 0), body("bus", "yellow", 90, 30)]
    moment = Moment(Road(), Body("sedan", "white", EGO_SIZE_M, 0, 0, 0), [*unseen, *seen])
    marks_of = {}

    def recording(rgb, ids, regions, marks, marking, draw=shots.draw_marks):
        picture = draw(rgb, ids, regions, marks, marking)
        marks_of[shots.digest_of(shots.to_jpeg(picture, size_px=1920))] = marks
        return picture

    monkeypatch.setattr(generating, "stage", lambda dice, place: moment)
    monkeypatch.setattr(shots, "draw_marks", recording)
    questions = generating.generate_frame(b"seed", "f", renderer).questions
    checked = 0
    for question in questions:
        marked = {mark.label: moment.bodies[mark.object_id - 1] for mark in marks_of[question.picture]}
        assert set(marked.values()) <= set(seen)
        assert set(map(int, re.findall(r"<(\d+)>", question.text))) <= marked.keys()
        for color, label in re.findall(r"the (\w+) \w+ <(\d+)>", question.explanation):
            assert marked[int(label)].color == color
            checked += 1
        if question.type == "grounding":
            [boxed] = [mark.label for mark in marks_of[question.picture] if mark.boxed]
            assert question.options[question.answer] == str(boxed)
            assert sorted(marked.values(), key=str) == sorted(seen, key=str)
    assert checked >= 5
    assert [question.type for question in questions].count("grounding") == 2


def test_a_generated_split_passes_its_checks_and_repeats(own_store, renderer):
    manifest = own_store.manifest("drawn")
    findings = {finding.name: finding.passed for finding in check_split(own_store, manifest, renderer)}
    assert (findings["options"], findings["repeatable"]) == (True, True)
    frame = own_store.task(manifest, "frame_000")
    assert {question.type for question in frame.questions} <= set(SCORED_TYPES)
    assert Image.open(io.BytesIO(own_store.blobs.get(frame.pictures[0]))).size == (1920, 1080)


def test_a_split_with_no_real_pictures_has_no_real_accuracy(own_store, scout, tmp_path):
    options = ["--split", "drawn", "--baseline", "text-only", "--json", "--out", tmp_path / "run"]
    home = {"SCOUT_HOME": str(own_store.blobs.root.parent)}
    scores = json.loads(scout("run", *options, **home).stdout)["all_episodes"]
    assert (scores["micro"]["accuracy_real"], scores["macro"]["accuracy_real"]) == (None, None)
    rows = json.loads(scout("vqa", "score", tmp_path / "run", "--json", **home).stdout)["by_type"]
    assert [row["accuracy"] for row in rows if row["type"] in TEXT_ALONE] == [1, 1]
    compared = scout("compare", tmp_path / "run", tmp_path / "run", "--metric", "accuracy_real", status=1)
    assert "No task of these runs counts towards accuracy_real" in compared.stderr


def test_an_export_never_has_a_frame_of_a_split_with_the_same_seed(own_store):
    frame = own_store.task(own_store.manifest("drawn"), "frame_000")
    [(_, question, load)] = islice(fresh_questions(seed_of("drawn"), own_store.blobs), 1)
    ours, theirs = load(question.picture), own_store.blobs.get(frame.pictures[0])
    first, second = (np.asarray(Image.open(io.BytesIO(jpeg)), float) for jpeg in (ours, theirs))
    assert np.abs(first - second).mean() > 5


def test_exported_questions_have_explanations_and_import_again(scout, own_store, tmp_path):
    assert (
        "Wrote 50 questions" in scout("vqa", "export", "--count", 50, "--seed", 1, "--out", tmp_path).stdout
    )
    records = json.loads((tmp_path / "questions.json").read_text())
    assert len(records) == 50
    assert all(record["explanation"] for record in records.values())
    manifest = import_questions(own_store, "again", tmp_path)
    for question in (q for name in manifest.tasks for q in own_store.task(manifest, name).questions):
        record = records.pop(question.id)
        assert (question.text, question.answer) == (record["question"], record["answer"])
        assert own_store.blobs.get(question.picture) == (tmp_path / record["obs"][0]).read_bytes()
    assert {record["type"] for record in records.values()} == {"describe_scenario"}
    assert "is not empty" in scout("vqa", "export", "--count", 1, "--out", tmp_path, status=1).stderr


def test_a_hidden_split_is_never_exported(scout, tmp_path):
    refusal = scout("vqa", "export", "--split", "secret", "--out", tmp_path / "out", status=1)
    assert "is hidden, and is never exported" in refusal.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@pytest.mark.parametrize("seed", ["one", "two", "three"])
def test_one_letter_scores_within_three_points_of_chance(own_store, renderer, seed):
    manifest, inspection = generate(own_store, seed, 10), VQA.inspection(own_store.blobs, renderer, "strict")
    for name in manifest.tasks:
        inspection.examine(own_store.task(manifest, name))
    letters, options, types = inspection.findings()
    print(letters.summary, types.summary)
    assert (letters.passed, options.passed) == (True, True)
    assert len(types.figures) >= len(SCORED_TYPES) - 1
