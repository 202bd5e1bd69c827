"""Question files in, and response files scored, with no site."""

import gzip
import json
import shutil

import pytest
from PIL import Image

from benchmark.splits import SplitStore
from scenes.base.errors import InputError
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
        split_store = SplitStore(tmp_path / "home")
        manifest = import_questions(split_store, "new", folder, **options)
        return [split_store.task(manifest, name) for name in manifest.tasks]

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
        ([["A"], ["B"]], "must be a JSON object"),
        ([{"model_response": "A"}], 'give each a "question_id"'),
        ([{"id": 0, "model_response": "A"}] * 2, "answers question '0' 2 times"),
        ({"columns": ["model_response"], "index": [0], "data": [["A", "B"]]}, "more or fewer cells"),
        ('{"id": 0, "model_response": "A"} 1 2 3', "Extra data"),
        ({"0": {"model_response": ["A"]}}, "must be text"),
        ({"x": {"model_response": "A"}}, "It has ids such as 'x', and the split has '0'"),
        ({"0": {"model_response": "A", "question": "Another?"}}, "was not made for quiz"),
        ('{"0": {"model_response": "A"}, "0": {"model_response": "C"}}', "has the key '0' twice"),
        ('{"0": {"model_resp', "not valid JSON"),
    ],
)
def test_a_bad_response_file_is_refused_with_the_cause(score, content, message):
    assert message in score(content, status=1)


# Right replies to the questions 7 and 0, and a gap for 2, as pandas 3 writes them.
PANDAS = {
    "columns": r'{"model_response":{"7":"30","0":"<\/think>\nC","2":null}}',
    "index": '{"7":{"model_response":30.0},"0":{"model_response":"C"},"2":{"model_response":null}}',
    "split": '{"columns":["model_response"],"index":[7,0,2],"data":[[30],["C"],[null]]}',
    "table": '{"schema":{"fields":[],"primaryKey":["n"]},"data":[{"n":7,"model_response":"D"},'
    '{"n":0,"model_response":"C"},{"n":2,"model_response":null}]}',
    "records": '[{"question_id":7,"model_response":"D"},{"question_id":0,"model_response":"C"}]',
    "lines": '{"id":7.0,"model_response":"D"}\r\n{"id":0.0,"model_response":"C"}\r\n',
    "reset_index": '{"index":{"0":7,"1":0,"2":2},"model_response":{"0":"D","1":"C","2":null}}',
    "transposed": '{"columns":[7,0,2],"index":["model_response"],"data":[["D","C",null]]}',
    "series": '{"7":"D","0":"C","2":null}',
    "series split": '{"name":"model_response","index":[7,0,2],"data":["D","C",null]}',
    "to_dict": '{"id": [7, 0, 2], "question": [NaN, NaN, NaN], "model_response": ["D", "C", NaN]}',
}


@pytest.mark.parametrize("shape", PANDAS)
def test_a_file_from_pandas_scores_as_a_clean_one(score, shape):
    clean = score({"7": {"model_response": "D"}, "0": {"model_response": "C"}})
    assert (clean["accuracy"], clean["flawed_replies"]) == (0.2, {"missing": 8})
    assert score(PANDAS[shape]) == clean


def test_records_that_lost_their_ids_are_known_by_their_questions(score):
    records = list(responses().values())
    assert score(records[::-1])["accuracy"] == 1
    assert score(dict(enumerate(records[::-1])))["accuracy"] == 1  # with a new index that means nothing
    prompted = [record | {"question": f"<image> {record['question']}"} for record in records]
    assert score(prompted)["accuracy"] == 1
    assert "do not all have an id" in score(prompted[::-1], status=1)
    assert score({key: record | {"id": 9 - int(key)} for key, record in responses().items()})["accuracy"] == 1


@pytest.mark.parametrize("name", ["mine.jsonl", "mine.jsonl.gz", "mine.json.gz"])
def test_the_command_reads_lines_and_gzip_and_says_what_is_missing(scout, quiz, tmp_path, name):
    data = b'{"id":0,"model_response":"C"}\n{"id":1,"model_response":"<think>B"}\n'
    (path := tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    said = scout("vqa", "score", path, "--split", "quiz").stderr
    assert "Of 10 replies: 1 only reasoning, 8 missing from the response file." in said
    assert "scout vqa score" in scout("score", path, status=1).stderr


def test_a_resumed_folder_keeps_no_score_of_an_earlier_scorer(scout, quiz, tmp_path):
    command = ["run", "--split", "quiz", "--baseline", "always-a", "--out", tmp_path / "run"]
    scout(*command)
    scores = (path := tmp_path / "run" / "frame_000" / "metrics.json").read_text()
    path.write_text(json.dumps(json.loads(scores) | {"accuracy": 0}))
    scout(*command)
    assert path.read_text() == scores


@pytest.mark.parametrize("api", WIRES)
def test_each_question_is_sent_alone_in_every_format(scout, quiz, endpoint, tmp_path, api):
    endpoint.reply = student
    model = ["--api", api, "--base-url", endpoint.url, "--model", "m", "--no-preflight"]
    played = scout("run", "--split", "quiz", *model, "--out", tmp_path / "run", "--json")
    assert json.loads(played.stdout)["all_episodes"]["micro"] == pytest.approx(STUDENT_SCORES)
    assert [(r.seen.turn, len(r.seen.pictures), r.seen.tools) for r in endpoint.requests] == [(0, 1, [])] * 10
    assert not any(b"Because" in request.raw for request in endpoint.requests)
    assert scout("score", tmp_path / "run", "--replay", "--json").stdout == played.stdout
