import json
import traceback
from functools import partial

import pytest

import scoutkit
from benchmark.runs.scoring import score_folder
from tests.support.agents import Scripted, call


class Fragile(Scripted):
    """Fails on the fourth turn of its second episode, while `shown` lacks a None."""

    def __init__(self, shown, fault):
        super().__init__()
        self.shown, self.fault, self.is_second = [], fault, len(shown) == 1
        shown.append(self.shown)

    def __call__(self, observation):
        self.shown.append(observation)
        if self.fault and self.is_second and self.turn == 2:
            raise self.fault
        return super().__call__(observation)


@pytest.fixture
def evaluate(split_store, tmp_path):
    return partial(scoutkit.evaluate, split="boxes", out=tmp_path / "run")


@pytest.mark.parametrize("fault", [KeyError("sk-secret"), OSError(28, "sk-secret"), SystemExit("sk-secret")])
def test_an_agents_exception_is_raised_as_it_is_and_the_run_resumes(evaluate, tmp_path, fault):
    before, after = [], []
    with pytest.raises(type(fault)) as caught:
        evaluate(partial(Fragile, before, fault))
    assert caught.value is fault
    assert traceback.extract_tb(fault.__traceback__)[-1].line == "raise self.fault"
    assert len(list(tmp_path.glob("run/box_room_1/turns/*.reply.json"))) == 3
    assert not any(b"sk-secret" in path.read_bytes() for path in tmp_path.rglob("*.json*"))

    scores = evaluate(partial(Fragile, after, None))
    assert len(after) == 2  # The episode that had ended is not played again.
    assert after[0][:4] == before[1]
    assert scores == evaluate(Scripted, out=tmp_path / "unbroken")
    assert scores == score_folder(tmp_path / "run", replay=True).scores
    assert scores["finished_only"]["macro"]["all_mean_iou"] > 0.5


def test_on_replay_gets_the_recorded_actions_and_those_stand(evaluate, tmp_path):
    sofa = [call("submit_positions", predictions=[{"id": "sofa-0", "xyz_m": [3, 0, -0.5]}])]
    script, replayed = [sofa, "Hmm.", None, [call("finish_mapping")]], []

    class Paying:
        def __call__(self, observation):
            return script.pop(0)

        def on_replay(self, observation, action):
            replayed.append(json.dumps(action))
            if isinstance(action, list):
                action[0]["arguments"].clear()

    with pytest.raises(scoutkit.ActionError, match="not None"):
        evaluate(Paying, tasks=["box_room_0"])
    assert evaluate(Paying, tasks=["box_room_0"])["all_episodes"]["macro"]["all_mean_iou"] == 1 / 4
    assert replayed == [json.dumps(sofa), '"Hmm."']


def test_an_agents_cost_is_unknown_and_not_zero(evaluate, tmp_path):
    evaluate(Scripted, tasks=["box_room_0"])
    assert json.loads((tmp_path / "run/batch_summary.json").read_text())["usage"]["cost_usd"] is None


@pytest.mark.parametrize(
    ("agent", "options", "said"),
    [
        (Scripted(), {}, "give its class"),
        (lambda observation: "A", {}, "give its class"),
        (Scripted, {"tasks": ["attic"]}, "no task named 'attic'"),
        (Scripted, {"tasks": []}, "at least one task"),
        (Scripted, {"image_size": 1}, "image_size"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(evaluate, tmp_path, agent, options, said):
    with pytest.raises(scoutkit.InputError, match=said):
        evaluate(agent, **options)
    assert not any(tmp_path.iterdir())


def test_another_agent_cannot_resume_the_folder(evaluate):
    evaluate(Scripted, tasks=["box_room_0"])
    with pytest.raises(
        scoutkit.InputError, match=r"'agents\.py:Scripted', not 'test_evaluation\.py:Fragile'"
    ):
        evaluate(partial(Fragile, [], None))
