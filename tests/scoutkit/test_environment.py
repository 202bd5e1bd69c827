import copy
import multiprocessing
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import scoutkit
from tests.support.agents import Scripted, call, play_out
from tests.support.rooms import BOXES

LOOK = [call("rotate_camera", yaw_deg=30, pitch_deg=0), call("capture_image")]


@pytest.fixture
def boxes(split_store):
    return partial(scoutkit.make, "mapping", split="boxes")


def submit(entity, xyz_m):
    return [call("submit_positions", predictions=[{"id": entity, "xyz_m": xyz_m}])]


def check_quietly(env):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env)


def test_gymnasiums_checker_passes_on_a_split(boxes):
    check_quietly(boxes())


@pytest.mark.slow
@pytest.mark.parametrize("track", ["mapping", "vqa", "driving"])
def test_gymnasiums_checker_passes_on_endless_tasks(track):
    check_quietly(scoutkit.make(track))


def test_the_level_sets_how_many_targets_there_are_and_survives_a_copy():
    def count(env):
        env.reset(seed=0)
        return env.step([call("list_entities")])[0]["results"][0]["count"]

    easy = scoutkit.make(level="easy")
    assert count(easy) == count(copy.deepcopy(easy)) == count(gymnasium.make(easy.spec)) <= 12
    assert count(scoutkit.make(level="standard")) == count(scoutkit.make()) >= 35


def test_rewards_are_changes_in_the_headline_score(boxes):
    env = boxes()
    env.reset(options={"task": "box_room_1"})
    actions = [
        LOOK,
        submit("sofa-0", np.array(BOXES["sofa-0"][0])),
        submit("lamp-3", [-2, 0, np.float32(0.5)]),
    ]
    actions += [submit("sofa-0", [0, 0, 0]), [call("finish_mapping")]]
    steps = [env.step(action) for action in actions]
    assert [step[1] for step in steps] == pytest.approx([0, 1 / 4, 0.6 / 4, -1 / 4, 0])
    assert [step[2:4] for step in steps] == [(False, False)] * 4 + [(True, False)]
    info = steps[-1][4]
    assert (info["task"], info["ending"]) == ("box_room_1", "finished")
    assert info["score"] == info["metrics"]["all_mean_iou"] == pytest.approx(0.6 / 4)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(LOOK)


def test_ablations_apply_and_a_spent_budget_is_a_truncation(boxes):
    env = boxes(max_turns=2, image_size=64, without_tools=["move_camera"], prompts={"opening": "Go."})
    observation, _ = env.reset(seed=0)
    assert observation["text"] == "Go."
    assert "move_camera" not in [tool["name"] for tool in observation["tools"]]
    assert "error" in env.step([call("move_camera", forward=1, right=0, up=0)])[0]["results"][0]
    assert env.step(LOOK)[2:4] == (False, True)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"track": "chess"}, "no track named 'chess'"),
        ({"split": "nowhere"}, "no split named 'nowhere'"),
        ({"track": "vqa", "split": "boxes"}, "of the mapping track"),
        ({"level": "hard"}, "no level named 'hard'. Choose from: standard, easy"),
        ({"track": "driving", "level": "easy"}, "driving track has no levels"),
        ({"split": "boxes", "level": "easy"}, "a level or a split"),
        ({"split": "boxes", "max_turns": 0}, "max_turns"),
        ({"split": "boxes", "max_turn": 5}, "no option named 'max_turn'"),
        ({"split": "boxes", "without_tools": ["fly"]}, "no tool named 'fly'"),
        ({"split": "boxes", "without_tools": "move_camera"}, "without_tools"),
    ],
)
def test_bad_settings_are_refused_at_once(split_store, options, said):
    with pytest.raises(scoutkit.InputError, match=said):
        scoutkit.make(**options)


@pytest.mark.parametrize(
    "action",
    [None, call("capture_image"), ["capture_image"], [{"name": "a", "args": {}}], [call("a", b=object())]],
)
def test_what_is_no_action_is_refused_and_costs_no_turn(boxes, action):
    env = boxes(max_turns=1)
    env.reset(seed=0)
    assert action not in env.action_space
    with pytest.raises(scoutkit.ActionError):
        env.step(action)
    assert env.step([call("finish_mapping")])[2]


def test_changing_an_observation_or_an_action_changes_no_episode(boxes):
    env = boxes()
    first, _ = env.reset(seed=0)
    tools = copy.deepcopy(first["tools"])
    first["tools"][0]["parameters"].clear()
    env.step(action := submit("sofa-0", [3, 0, -0.5]))
    action[0]["arguments"]["predictions"][0]["xyz_m"][0] = 0
    observation, _, _, _, info = copy.deepcopy(env).step(LOOK)
    assert (observation["tools"], info["score"]) == (tools, 1 / 4)


def test_a_seed_gives_its_own_task_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("SCOUT_HOME", str(tmp_path / "home"))
    env = scoutkit.make("driving", image_size=64)
    first, drawn = env.reset(seed=7), env.reset()
    assert first[0] != drawn[0]
    assert (env.reset(seed=drawn[1]["seed"]), env.reset(seed=7)) == (drawn, first)
    assert not any(tmp_path.iterdir())


def test_seeds_reach_every_kind_of_task():
    def kind(seed):
        env.reset(seed=seed)
        return "ordinary_safe_arrival" in env.step("E")[4]["metrics"]

    env = scoutkit.make("driving", image_size=64, max_turns=1)
    assert {kind(0), kind(1)} == {True, False}


def halfway(env):
    agent, (observation, _) = Scripted(), env.reset(seed=1)
    for _ in range(4):
        observation = env.step(agent(observation))[0]
    return env


def rest_of(env):
    return [env.step(action) for action in (LOOK, submit("lamp-3", [-2, 0, 0]), [call("finish_mapping")])]


@pytest.mark.parametrize("clone", [copy.deepcopy, copy.copy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_its_original_and_apart_from_it(boxes, clone):
    env = halfway(boxes())
    twin = clone(env)
    assert rest_of(twin) == rest_of(env)


def test_a_pickle_holds_no_truth_and_plays_on_in_another_process_and_folder(boxes, tmp_path):
    data = pickle.dumps(env := halfway(boxes()))
    assert b"low_m" not in data
    assert b"Target" not in data
    program = f"""
import os, pickle, sys
del os.environ["SCOUT_HOME"]
sys.stdout.buffer.write(pickle.dumps(pickle.load(sys.stdin.buffer).step({LOOK})))
assert "django" not in sys.modules
"""
    done = subprocess.run(
        [sys.executable, "-c", program], input=data, stdout=subprocess.PIPE, cwd=tmp_path, check=True
    )
    assert pickle.loads(done.stdout) == env.step(LOOK)


def test_a_fork_goes_on_mid_episode(boxes):
    env, context = halfway(boxes()), multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=lambda: theirs.send(rest_of(env)), daemon=True)
    child.start()
    assert ours.poll(120)
    assert ours.recv() == rest_of(env)
    child.join()


def test_threads_get_what_one_thread_gets(boxes):
    def score(seed):
        env = boxes()
        return play_out(env, Scripted(), env.reset(seed=seed)[0])

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(score, range(6))) == list(map(score, range(6)))


@pytest.mark.parametrize(
    "vector",
    [
        gymnasium.vector.SyncVectorEnv,
        partial(gymnasium.vector.AsyncVectorEnv, context="fork"),
        partial(gymnasium.vector.AsyncVectorEnv, context="fork", shared_memory=False),
        pytest.param(partial(gymnasium.vector.AsyncVectorEnv, context="spawn"), marks=pytest.mark.slow),
    ],
)
def test_vector_environments_step_and_reset_themselves(boxes, vector):
    envs, alone = vector([boxes] * 2), boxes()
    try:
        observations, infos = envs.reset(seed=0)
        assert list(infos["task"]) == ["box_room_0", "box_room_1"]
        assert observations == (alone.reset(seed=0)[0], alone.reset(seed=1)[0])
        finishing = [*submit("sofa-0", [3, 0, -0.5]), call("finish_mapping")]
        observations, rewards, terminated, _, _ = envs.step([finishing, LOOK])
        assert (observations[1], list(rewards), list(terminated)) == (alone.step(LOOK)[0], [0.25, 0], [1, 0])
        assert list(envs.step(envs.action_space.sample())[0][0]["pictures"]) == ["frame_0000.png"]
    finally:
        envs.close()
