"""Registers `scoutkit/TRACK` for each track. Inspect may load this for any evaluation, so it loads little."""

from contextvars import ContextVar
from importlib.metadata import entry_points
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.log import EvalSpec
from inspect_ai.solver import Generate, Solver, TaskState, solver

from benchmark.home import scout_home

UNFINISHED = "inspect"  # in SCOUT_HOME

_task_id = ContextVar[str]("task_id")


class _NotesTaskId:
    """Stops nothing. Only this hook tells a task its id, which a retry keeps and a new evaluation lacks."""

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        _task_id.set(task.task_id)
        return "none"

    async def schedule_sample(self, id: str | int, epoch: int) -> None:
        pass

    async def complete_sample(self, id: str | int, epoch: int, scores: Any) -> None:
        pass

    async def complete_task(self) -> dict[str, Any]:
        return {}


def _register(track: str) -> None:
    def create(
        split: str | None = None, renderer: str = "auto", keep_pictures: int | None = None, **ablations: Any
    ) -> Task:
        from scoutkit._inspect.playing import Game
        from scoutkit._inspect.scoring import scout

        game = Game(track, split, renderer, keep_pictures, ablations)

        @solver
        def scout_episode() -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                name = f"{_task_id.get()}-{state.epoch}-{state.sample_id}"
                await game.play(state, scout_home() / UNFINISHED / name)
                return state

            return solve

        manifest = game.manifest
        return Task(
            dataset=MemoryDataset([Sample(name, id=name) for name in manifest.tasks], name=manifest.slug),
            solver=scout_episode(),
            scorer=scout(),
            score_on_error=True,  # As on a board, a failed episode counts with what it had submitted.
            early_stopping=_NotesTaskId(),
            version=manifest.protocol_version,
            description=manifest.rules.summary,
            metadata={"split_digest": manifest.digest, "scorer": manifest.scorer},
        )

    # Inspect takes a function's package for its prefix, but in a clone's environment it takes this file for
    # a script, and `eval-retry` fails. With no module to look up, the name stands as given in both.
    create.__module__ = f"{__name__}.{track}"
    task(name=f"scoutkit/{track}")(create)


for _track in entry_points(group="scout.tracks").names:
    _register(_track)
