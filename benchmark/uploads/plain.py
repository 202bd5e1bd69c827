"""The default run folder: each task and its answer as JSON, beside the trace."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Generic, TypeVar

import msgspec

from benchmark.budgets import Budgets
from benchmark.dialogue import Call, Cue, Ending, Json, Reply
from benchmark.episode import Environment, Interpreter
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import Discrepancy, ReplayedEpisode
from benchmark.uploads.replay import TraceReplay
from benchmark.uploads.trace import TRACE_FILE
from benchmark.uploads.traced import TRACED_RUN_FILES, Rules, TracedRun
from scenes.base.files import write_json

TaskT = TypeVar("TaskT")

TASK_FILE, ANSWER_FILE = "task.json", "answer.json"
FILES = (*TRACED_RUN_FILES, TASK_FILE, ANSWER_FILE)


def write_episode(folder: Path, task: object, answer: Json | None) -> None:
    write_json(folder / TASK_FILE, task)
    if answer is not None:
        write_json(folder / ANSWER_FILE, answer)


def read_episodes(files: RunFiles, task_type: type[TaskT]) -> dict[str, tuple[TaskT, Json | None]]:
    return {
        name: (files.json(folder / TASK_FILE, task_type), _stated_answer(files, folder))
        for name, folder in files.episode_folders([TASK_FILE]).items()
    }


def _stated_answer(files: RunFiles, folder: PurePosixPath) -> Json | None:
    return files.json(path, Json) if (path := folder / ANSWER_FILE) in files else None


class PlainRun(TracedRun, Generic[TaskT]):
    """Only traces are scored, so a scorer never meets an answer that its own environment did not make."""

    def __init__(
        self, track: Rules, files: RunFiles, environment: Callable[[TaskT, Budgets], Environment]
    ) -> None:
        super().__init__(track, files, [TASK_FILE, TRACE_FILE])
        self._environment, self.names = environment, list(self._traces.paths)
        for folder in self._folders.values():  # so that a bad file is refused now
            _stated_answer(files, folder)
            files.json(folder / TASK_FILE, Json)

    def fits(self, name: str, task: TaskT) -> bool:
        self._environment(task, self.about.budgets)  # refuses impossible ablations
        stated = self._files.json(self._folders[name] / TASK_FILE, Json)
        return bool(stated == _as_read(task))

    def replay(self, name: str, task: TaskT) -> ReplayedEpisode:
        if not self.fits(name, task):
            other = Discrepancy(name, TASK_FILE, None, "This is another task, and does not count.")
            return ReplayedEpisode(Ending.MISSING, discrepancies=[other])
        environment = self._environment(task, self.about.budgets)
        replay = TraceReplay(
            name,
            _ExactAudit(environment),
            api=self.about.api,
            max_turns=self.about.budgets.max_turns,
            check_action=(
                (lambda text, _: (environment.action_in(text), ""))
                if isinstance(environment, Interpreter)
                else None
            ),
        )
        replayed = self._traces.replayed(name, replay)
        if _stated_answer(self._files, self._folders[name]) in (None, _as_read(replayed.answer)):
            return replayed
        differs = Discrepancy(name, ANSWER_FILE, None, "This is not the answer that the trace leads to.")
        return replayed.with_discrepancies(differs)


class _ExactAudit:
    """Plays any environment, and expects each recorded result to be exactly the replayed one."""

    pictures = 0  # The environment keeps to its own budget of pictures.

    def __init__(self, environment: Environment) -> None:
        self._environment, self.briefing = environment, environment.briefing
        self._expected: Json | None = None

    def opening(self) -> Cue:
        return self._environment.opening()

    def execute(self, call: Call) -> Json:
        return self._environment.execute(call)

    def respond(self, reply: Reply) -> Cue | Ending:
        return self._environment.respond(reply)

    def answer(self) -> Json:
        return self._environment.answer()

    def expect(self, recorded: Json | None) -> None:
        self._expected = recorded

    def verify(self, call: Call, result: Json) -> tuple[Json, str]:
        return result, "" if self._expected == _as_read(result) else "The replay gives another result."


def _as_read(value: object) -> object:
    """What it becomes once written to a file and read back: a tuple is then a list, for one."""
    return msgspec.json.decode(msgspec.json.encode(value))
