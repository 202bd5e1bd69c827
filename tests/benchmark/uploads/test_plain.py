"""The run folder and the upload that a track gets without writing them, here on a track with a tool."""

import json

import msgspec
import pytest

from benchmark.dialogue import Briefing, Cue, Ending, Tool
from benchmark.scores.metrics import Metric, Tally
from benchmark.track import Budgets, Scorer, Track
from benchmark.uploads.files import RunFiles
from scenes.base.errors import InputError


class Secret(msgspec.Struct):
    number: int


class Guessing:
    briefing = Briefing("Guess.", [Tool("guess", "answer", "Says if it is right.", {})])

    def __init__(self, task):
        self._task, self._guess = task, None

    def opening(self):
        return Cue("Go.")

    def execute(self, call):
        self._guess = call.arguments["n"]
        return {"right": self._guess == self._task.number}

    def respond(self, reply):
        return Ending.FINISHED

    def answer(self):
        return {"guesses": (self._guess,)}


class GuessingTrack(Track[Secret]):
    name = title = summary = "guessing"
    task_type = Secret
    metrics = (Metric("accuracy", "Accuracy", "right", "tasks"),)
    scorers = {"exact": Scorer(1, lambda task, answer: Tally(True, {}))}

    def environment(self, task, renderer, budgets: Budgets):
        return Guessing(task)


TRACK = GuessingTrack()


@pytest.fixture
def upload(tmp_path):
    def read(*, guess=7, right=True, stated=7):
        TRACK.write_episode(tmp_path / "a", Secret(7), {"guesses": [stated]})
        call = {"id": "1", "function": {"name": "guess", "arguments": json.dumps({"n": guess})}}
        lines = [
            {"turn": 0, "assistant": {"tool_calls": [call]}},
            {"tool": "guess", "result": {"right": right}},
        ]
        (tmp_path / "a/agent_trace.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return TRACK.read_upload(RunFiles.at(tmp_path, TRACK.upload_files))

    return read


def test_an_honest_run_is_replayed_without_findings(upload):
    replayed = upload().replay("a", Secret(7))
    assert (replayed.ending, replayed.answer, replayed.discrepancies) == ("finished", {"guesses": (7,)}, [])


def test_a_false_result_and_a_false_answer_are_named_and_the_trace_counts(upload):
    replayed = upload(guess=3).replay("a", Secret(7))
    assert [each.file for each in replayed.discrepancies] == ["agent_trace.jsonl", "answer.json"]
    assert replayed.answer == {"guesses": (3,)}


def test_an_episode_of_another_task_does_not_count(upload):
    assert not (run := upload()).fits("a", Secret(8))
    assert run.replay("a", Secret(8)).answer is None


def test_an_answer_without_a_trace_is_never_scored(tmp_path):
    TRACK.write_episode(tmp_path / "a", Secret(7), {"guesses": "anything"})
    assert not TRACK.read_upload(RunFiles.at(tmp_path, TRACK.upload_files)).names


def test_a_trace_without_its_task_is_refused(upload, tmp_path):
    upload()
    (tmp_path / "a/task.json").unlink()
    with pytest.raises(InputError, match=r"task\.json is missing"):
        TRACK.read_upload(RunFiles.at(tmp_path, TRACK.upload_files))
