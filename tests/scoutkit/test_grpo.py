"""The environment class, called as TRL calls it. test_training.py gives it to the real trainer."""

import inspect
import json

import pytest

import scoutkit
from benchmark.tracks import TRACKS
from scoutkit._tasks import EndlessTasks
from tests.support.training import true_positions


@pytest.fixture(scope="module")
def mapping():
    return scoutkit.grpo_environment("mapping", level="easy", image_size=64, max_turns=2)


def result(parts):
    return json.loads(parts[0]["text"])


def test_its_public_methods_are_the_tracks_tools(mapping):
    tools = scoutkit.make("mapping", level="easy").action_space.tools
    methods = {name for name, _ in inspect.getmembers(mapping, inspect.isfunction) if name[0] != "_"}
    assert methods == {"reset", "get_reward", *(tool.name for tool in tools)}
    for tool in tools:
        method = getattr(mapping(), tool.name)
        assert list(inspect.signature(method).parameters) == list(tool.parameters["properties"])
        assert method.__doc__.startswith(tool.description)


def test_a_rollout_gets_pictures_and_is_rewarded_with_its_own_score(mapping):
    [row] = mapping.dataset([4])
    assert "You have 2 replies" in row["prompt"][0]["content"]
    good, idle = mapping(), mapping()
    first = good.reset(**row)[1]["image"]
    assert (first.size, first) == ((64, 64), idle.reset(**row)[1]["image"])
    good.rotate_camera(yaw_deg=90, pitch_deg=0)
    taken = good.capture_image()
    assert result(taken)["path"] == taken[1]["text"]
    assert taken[2]["image"].tobytes() != first.tobytes()
    assert "Wrong arguments" in result(good.move_camera(self=1))["error"]
    good.submit_positions(predictions=true_positions(4))  # A call is not a reply, of which it has two.
    good.finish_mapping()
    assert result(good.capture_image()) == {"error": "The episode is over."}
    assert (good.get_reward(), idle.get_reward()) == (pytest.approx(1, abs=0.01), 0)
    good.reset(**row)
    assert good.get_reward() == 0
    assert "entities" in result(good.list_entities())


def test_a_track_without_tools_is_answered_through_one():
    rollout, task = scoutkit.grpo_environment("vqa", image_size=64)(), EndlessTasks("vqa", "cpu").open(1)
    parts, teacher = rollout.reset(seed=1), TRACKS["vqa"].teacher(task.task, task.renderer)
    for question in task.task.questions:
        assert (parts[1]["image"].width, parts[2]["text"]) == (64, question.text)
        parts = rollout.answer(text=teacher(None).text)
    assert (parts[0]["text"], rollout.get_reward()) == ("The episode is over.", 1)


def test_a_row_without_a_seed_is_refused(mapping):
    with pytest.raises(scoutkit.InputError, match="would play different tasks"):
        mapping().reset(prompt=[])
