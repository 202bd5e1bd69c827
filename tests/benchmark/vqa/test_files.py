"""Question files in, and response files scored, with no site."""

import json
import shutil

import pytest
from PIL import Image

from benchmark.splits import Shelf
from scenes.errors import InputError
from tests.shared_data import shared
from tests.support.questions import (
    STUDENT_SCORES,
    import_questions,
    question_records,
    responses,
    student,
    write_question_file,
)
from tests.support.wire import WIRES


@pytest.fixture
def imported(tmp_path):
    def load(records=None, edit=lambda folder: None, **options):
        edit(folder := write_question_file(tmp_path / "data", records))
        shelf = Shelf(tmp_path / "home")
        manifest = import_questions(shelf, "new", folder, **options)
        return [shelf.task(manifest, name) for name in manifest.tasks]

    return load


def edited(key, **fields):
    records = question_records()
    return records | {key: {k: v for k, v in (records[key] | fields).items() if v is not None}}


def test_questions_are_grouped_by_frame_without_the_free_description(imported):
    frames = imported()
    assert [[q.id for q in frame.questions] for frame in frames] == [[*"0123"], [*"4567"], [*"89"]]
    assert [len(frame.pictures) for frame in frames] == [2, 2, 1]


def test_an_early_file_has_its_options_read_from_the_question_and_no_domain(imported):
    question = imported(edited("0", options=None, domain=None))[0].questions[0]
    assert (question.options, question.domain) == (question_records()["0"]["options"], "unknown")


def test_upstreams_sample_imports(imported, tmp_path):
    records = json.loads(shared("data/metavqa/static_questions.json").read_text())

    def add_pictures(folder):
        for record in records.values():
            path = record["obs"] if isinstance(record["obs"], str) else record["obs"][0]
            Image.new("RGB", (32, 18)).save(folder / path.rpartition("/")[2])

    questions = [question for frame in imported(records, add_pictures) for question in frame.questions]
    assert len(questions) == sum(record["type"] != "describe_scenario" for record in records.values())
    assert questions[0].options == {"A": "Gray", "B": "Orange", "C": "Blue", "D": "White"}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"answer": "E"}, "Question '4' of .* has the answer 'E', which is no option"),
        ({"type": "riddle"}, "has the type 'riddle'"),
        ({"obs": "/elsewhere/front.png"}, "needs the picture /elsewhere/front.png"),
        ({"obs": "../outside.png"}, "needs the picture"),
        ({"question": ""}, "length >= 1"),
        ({"obs": []}, "has 0 pictures"),
        ({"obs": "/other/scene-0/0_48/marked.png"}, "could be"),
        ({"obs": "test.json"}, "cannot be used as a PNG"),
        ({"question": None}, "missing required field `question`"),
        ({"options": {"A": "only"}}, "two or more options"),
    ],
)
def test_a_bad_record_is_refused_by_name(imported, tmp_path, fields, message):
    Image.new("RGB", (8, 8)).save(tmp_path / "outside.png")
    with pytest.raises(InputError, match=message):
        imported(edited("4", **fields))


def test_one_of_several_question_files_is_chosen_by_name(imported):
    def add_another(folder):
        shutil.copy(folder / "test.json", folder / "train.json")

    with pytest.raises(InputError, match="--batch: test, train"):
        imported(edit=add_another)
    assert len(imported(batch="test")) == 3


@pytest.fixture
def score(scout, quiz, tmp_path):
    def run(content, status=0):
        text = content if isinstance(content, str) else json.dumps(content)
        (path := tmp_path / "My model.json").write_text(text, encoding="utf-8-sig")
        result = scout("vqa", "score", path, "--split", "quiz", "--json", status=status)
        return result.stderr if status else json.loads(result.stdout)

    return run


def test_a_response_file_is_scored_against_our_key_and_missing_replies_are_wrong(score):
    assert score(responses())["accuracy"] == 1
    wrapped = responses()["0"]["question"].replace(" on ", "\N{NO-BREAK SPACE}\uff4f\uff4e\r\n")
    assert score({"0": {"question": f"<image> {wrapped}", "model_response": "C"}})["accuracy"] == 0.1
    forged = responses()["0"] | {
        "answer": "A",
        "type": "grounding",
        "model_response": "A",
        "final_choice": "C",
    }
    assert score({"0": forged})["accuracy"] == 0
    scores = score(
        {"1": {"model_response": "b."}, "2": {"model_response": None}, "9": {"model_response": "B"}}
    )
    assert (scores["questions"], scores["accuracy"], scores["parse_failure_rate"]) == (10, 0.2, 0.8)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (question_records(), 'No record of the response file has a "model_response"'),
        ([{"model_response": "A"}], "must be a JSON object"),
        ({"0": {"model_response": 3}}, "must be text"),
        ({"x": {"model_response": "A"}}, "It has ids such as 'x', and the split has '0'"),
        ({"0": {"model_response": "A", "question": "Another?"}}, "was not made for quiz"),
        ('{"0": {"model_response": "A"}, "0": {"model_response": "C"}}', "has the key '0' twice"),
        ('{"0": {"model_resp', "not valid JSON"),
    ],
)
def test_a_bad_response_file_is_refused_with_the_cause(score, content, message):
    assert message in score(content, status=1)


@pytest.mark.parametrize("api", WIRES)
def test_each_question_is_sent_alone_in_every_format(scout, quiz, endpoint, tmp_path, api):
    endpoint.reply = student
    model = ["--api", api, "--base-url", endpoint.url, "--model", "m"]
    played = scout("run", "--split", "quiz", *model, "--out", tmp_path / "run", "--json")
    assert json.loads(played.stdout)["all_episodes"]["micro"] == pytest.approx(STUDENT_SCORES)
    assert [(r.seen.turn, len(r.seen.pictures), r.seen.tools) for r in endpoint.requests] == [(0, 1, [])] * 10
    assert not any(b"Because" in request.raw for request in endpoint.requests)
    assert scout("score", tmp_path / "run", "--replay", "--json").stdout == played.stdout
