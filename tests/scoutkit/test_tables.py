import csv
import io
import json
import shutil

import pandas as pd
import pytest

import scoutkit
from benchmark.runs.scoring import score_folder
from tests.support.endpoint import PLAN, PLAN_SCORES, SUBMIT, follow
from tests.support.questions import STUDENT_SCORES, student
from tests.support.recordings import as_zip, record_run, without, write_folder
from tests.support.traffic import add_short_split, always
from tests.support.wire import Say


@pytest.fixture
def table(scout):
    def read(*arguments):
        return pd.read_csv(io.StringIO(scout("table", *arguments).stdout))

    return read


@pytest.fixture
def play(scout, endpoint, tmp_path):
    def play(split, reply, *options):
        endpoint.reply = reply
        where = ["--base-url", endpoint.url, "--model", "m", "--api", "chat", "--no-preflight"]
        scout("run", "--split", split, "--out", tmp_path / split, *where, *options)
        return tmp_path / split

    return play


def test_the_three_tables_add_up_to_the_runs_score_and_bill(play, table):
    run = play("boxes", follow([[("fly", {})], *PLAN]), "--input-price", 1, "--output-price", 10)
    episodes, objects, turns = (table(run, "--by", by) for by in ("episode", "object", "turn"))
    assert episodes[list(PLAN_SCORES)].mean().to_dict() == pytest.approx(PLAN_SCORES)
    assert objects.groupby("task").iou.mean().tolist() == pytest.approx(episodes.all_mean_iou.tolist())
    lamp, chair = (objects[objects.id == name].iloc[0] for name in ("lamp-3", "chair-1"))
    assert lamp[["x_m", "z_m", "predicted_z_m", "iou", "error_m"]].tolist() == pytest.approx(
        [-2, 0, 0.5, 0.6, 0.5]
    )
    assert (chair.submitted, chair.iou, pd.isna(chair.error_m)) == (False, 0, True)
    assert turns[["turn", "tools", "refused_calls"]].head(3).values.tolist() == [
        [1, "fly", 1],
        [2, "list_entities", 0],
        [3, "rotate_camera, capture_image", 0],
    ]
    assert [turns.cost_usd.sum(), episodes.cost_usd.sum()] == pytest.approx([15 * 0.002] * 2)
    assert episodes[["ending", "turns", "calls", "n_targets"]].values.tolist() == [["finished", 5, 6, 4]] * 3


def test_an_object_is_credited_as_its_scorer_has_it(play):
    swapped = ("submit_positions", {"predictions": [{"id": "chair-2", "xyz_m": [2, 1.5, -0.75]}]})
    run = play("boxes", follow([[swapped], *PLAN[-1:]]), "--limit", 1)
    for scorer, iou in (("official", 1 / 8), ("interchangeable", 1)):
        tables = scoutkit.load(run, scorer=scorer)
        [found] = [row for row in tables.objects if row["submitted"]]
        assert (found["id"], found["submitted_as"], found["iou"]) == (
            "chair-1",
            "chair-2",
            pytest.approx(iou),
        )
        assert tables.episodes[0]["all_mean_iou"] == pytest.approx(iou / 4)


def test_questions_and_drives(play, table, scout, quiz, split_store):
    add_short_split(split_store, "short")
    answered, driven = play("quiz", student), play("short", always("E"))
    questions = table(answered, "--by", "object")
    assert questions.correct.mean() == STUDENT_SCORES["accuracy"]
    assert questions[questions.needs_picture].correct.mean() == STUDENT_SCORES["accuracy_needs_picture"]
    joined = questions.merge(table(answered, "--by", "turn"), on=["task", "turn"])
    assert [a[:6] for a in joined.reply] == [b[:6] for b in joined.text]
    assert len(joined) == 10
    both = table(answered, driven)
    assert both.groupby("split").safe_arrival.count().to_dict() == {"quiz": 0, "short": 2}
    assert set(table(driven, "--by", "turn").action) == {"E"}
    assert "scores no objects" in scout("table", driven, "--by", "object", status=1).stderr


def test_what_is_not_on_record_is_unknown_and_not_zero(split_store, tmp_path):
    files = record_run(split_store)
    kept = without(files, "box_room_1/agent_trace", "box_room_2/agent_trace", "box_room_2/predictions")
    (tmp_path / "run.zip").write_bytes(as_zip(kept))
    columns = ("ending", "all_mean_iou", "turns", "input_tokens", "cost_usd")
    assert [[row[key] for key in columns] for row in scoutkit.load(tmp_path / "run.zip").episodes] == [
        ["finished", 0.25, 5, 5000, None],
        ["untraced", 0.25, None, None, None],
        ["missing", 0, None, None, None],
    ]


def test_a_score_is_the_stated_one_and_a_disagreement_is_counted(split_store, tmp_path):
    write_folder(tmp_path, record_run(split_store))
    (tmp_path / "box_room_0/predictions.json").write_text(json.dumps(SUBMIT[1]))
    episodes = pd.DataFrame(scoutkit.load(tmp_path).episodes)
    stated = score_folder(tmp_path).scores["all_episodes"]["macro"]["all_mean_iou"]
    assert (episodes.all_mean_iou.mean(), episodes.findings.tolist()) == (pytest.approx(stated), [2, 0, 0])


def test_each_repeat_is_a_run_and_a_run_named_twice_counts_once(play, table):
    run = play("boxes", follow(PLAN[-1:]), "--repeats", 2, "--limit", 1)
    assert table(run, run / "repeat_2").run.tolist() == [str(run / "repeat_1"), str(run / "repeat_2")]
    shutil.rmtree(run / "repeat_2/box_room_0")
    with pytest.raises(scoutkit.InputError, match="repeat_2 holds no episodes"):
        scoutkit.load(run)


def test_a_models_words_are_never_a_formula_and_json_keeps_them_whole(play, scout):
    texts = ["=1+1", "\t@SUM(A1)", "\uff0b1", 'a;"=1', "a\r\n-1\0", "é" * 40_000 + "=1"]
    run = play("boxes", lambda r: Say(PLAN[0], texts[r.seen.turn]), "--limit", 1, "--max-turns", len(texts))
    written = scout("table", run, "--by", "turn").stdout
    cells = [row["text"] for row in csv.DictReader(io.StringIO(written))]
    assert cells == ["'=1+1", "' @SUM(A1)", "'\uff0b1", "a;'\"=1", "a  -1 ", "é" * 16_000 + "…"]
    lines = scout("table", run, "--by", "turn", "--json").stdout
    assert pd.read_json(io.StringIO(lines), lines=True).text.tolist() == texts
