"""A track as a Gymnasium environment."""

import os
from operator import index
from typing import Any, Unpack

import gymnasium
import msgspec
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded

from benchmark.agents.interface import Action, Observation, completion_of
from benchmark.dialogue import Ending, Json, Tool
from benchmark.home import home_split_store
from benchmark.splits.standard import home_of
from benchmark.track import Budgets
from benchmark.tracks import TRACKS, choose
from scenes.base.errors import InputError
from scoutkit._ablations import Ablations, budgets_under
from scoutkit._episode import Episode
from scoutkit._spaces import Actions, Observations
from scoutkit._tasks import Choice, EndlessTasks, StoredTasks, Tasks, open_task

TERMINAL = (Ending.FINISHED, Ending.IDLE)  # Any other ending is a limit, which Gymnasium calls a truncation.

_tools: dict[tuple[Tasks, bytes], list[Tool]] = {}


def make(
    track: str = "mapping",
    *,
    split: str | None = None,
    level: str | None = None,
    renderer: str = "cpu",
    **ablations: Unpack[Ablations],
) -> "Environment":
    """Each seed of `reset` gives a new task that is in no split or, with `split`, picks one of its tasks.

    `level` is how hard new tasks are. The default renderer is the one that survives a fork, and repeats
    bit for bit.
    """
    budgets = budgets_under(choose(TRACKS, track, kind="track"), ablations)
    tasks: Tasks = EndlessTasks(track, renderer, level)
    if split is not None:
        if level is not None:
            raise InputError("A split's tasks are made already. Give `make` a level or a split, not both.")
        manifest = home_split_store(home := home_of(split)).manifest_with_tasks(split)
        if manifest.track != track:
            raise InputError(f"The split {split!r} is of the {manifest.track} track, not of {track}.")
        tasks = StoredTasks(track, renderer, home, split, tuple(manifest.tasks), manifest.digest)
    environment = Environment(tasks, budgets)
    arguments = {"track": track, "split": split, "level": level, "renderer": renderer, **ablations}
    environment.spec = EnvSpec(f"scout/{track}", entry_point="scoutkit:make", kwargs=arguments)
    return environment


class Environment(gymnasium.Env[Observation, Action]):
    """A reward is the change in the task's headline score, counted from 0, so rewards sum to the score.

    A pickle or a copy holds the choice of task and the replies so far, and rebuilds the episode from those.
    """

    def __init__(self, tasks: Tasks, budgets: Budgets) -> None:
        self._tasks, self._budgets = tasks, budgets
        self._choice: Choice | None = None
        self._replies: list[str] = []
        self._score = 0.0
        self._episode: Episode | None = None
        self.observation_space, self.action_space = Observations(), Actions(self._offered_tools())

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Observation, Json]:
        """With a split, `options={"task": NAME}` picks a task by name."""
        if unknown := (options or {}).keys() - {"task"}:
            raise InputError(f"There is no option named {min(unknown)!r}. `reset` takes only 'task'.")
        super().reset(seed=seed if seed is None else index(seed))
        number = self.np_random.integers(2**63) if seed is None else seed
        choice = self._tasks.choose(int(number), (options or {}).get("task"))
        self._episode = self._start(choice)
        self._choice, self._replies, self._score = choice, [], 0.0
        return self._episode.observation(), self._info()

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, Json]:
        """Raises ActionError, and changes nothing, if `action` does not have the shape of one."""
        if (episode := self._current()) is None or episode.stop:
            raise ResetNeeded("No episode is under way. Call reset().")
        episode.play(completion := completion_of(action))
        self._replies.append(completion)
        before, self._score = self._score, episode.score()
        info, stop = self._info(), episode.stop
        if stop:
            info |= {"ending": stop.ending.value, "metrics": episode.metrics()}
        terminated = stop is not None and stop.ending in TERMINAL
        return episode.observation(), self._score - before, terminated, bool(stop) and not terminated, info

    def close(self) -> None:
        self._choice = self._episode = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_episode": None, "_replies": list(self._replies)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._current()  # Now, while the original may still have the task open.

    def _current(self) -> Episode | None:
        is_ours = self._episode and self._episode.opened.process == os.getpid()
        if self._choice is not None and not is_ours:
            self._episode = self._start(self._choice, *self._replies)
        return self._episode

    def _start(self, choice: Choice, *replies: str) -> Episode:
        return Episode(TRACKS[self._tasks.track], open_task(self._tasks, choice), self._budgets, replies)

    def _offered_tools(self) -> list[Tool]:
        """Starting an episode also refuses an ablation that the track cannot play."""
        if (key := (self._tasks, msgspec.json.encode(self._budgets))) not in _tools:
            _tools[key] = list(self._start(self._tasks.choose(0, None)).briefing.tools)
        return _tools[key]

    def _info(self) -> Json:
        return {"task" if isinstance(self._choice, str) else "seed": self._choice, "score": self._score}
