"""`scout run --agent`, as a function."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from tqdm import tqdm

from benchmark.agents.interface import AgentFactory
from benchmark.agents.loading import NamedAgent
from benchmark.agents.model import AgentError
from benchmark.dialogue import Json
from benchmark.home import home_split_store
from benchmark.runs.local import LocalRun
from benchmark.runs.repeats import run_folders
from benchmark.splits.standard import home_of
from benchmark.tracks import TRACKS, choose
from scenes.base.errors import InputError
from scenes.render.proof import open_proved_renderer
from scoutkit._ablations import Ablations, budgets_under


def evaluate(
    agent: AgentFactory,
    *,
    split: str,
    out: str | os.PathLike[str],
    tasks: Sequence[str] | None = None,
    concurrency: int = 1,
    name: str | None = None,
    renderer: str | None = None,
    **ablations: Unpack[Ablations],
) -> Json:
    """Plays a new `agent()` on each task into the run folder `out`, and returns the scores.

    The same call resumes the run. An exception of the agent's stops it and is raised here, with every action
    so far saved. `concurrency` is the number of episodes at once, each in a thread.
    """
    player = NamedAgent.of(agent, name=name)
    manifest = (store := home_split_store(home_of(split))).manifest_with_tasks(split)
    budgets = budgets_under(TRACKS[manifest.track], ablations)
    names = list(
        manifest.tasks if tasks is None else dict.fromkeys([tasks] if isinstance(tasks, str) else tasks)
    )
    for task in names:
        choose(manifest.tasks, task, kind="task")
    if not names or concurrency < 1:
        raise InputError("A run needs at least one task, and a concurrency of at least 1.")
    [folder] = run_folders(Path(out), repeats=None)
    run = LocalRun(store, manifest, player, folder, budgets=budgets)
    renderer = renderer or os.environ.get("SCOUT_RENDERER") or "auto"
    drawer = open_proved_renderer(renderer, store.blobs, callers=concurrency)
    with tqdm(total=len(names), unit="episode", disable=None) as bar:

        def count(task: str, info: Json) -> None:
            bar.update()

        try:
            return run.play(drawer, tasks=names, concurrency=concurrency, on_episode=count).scores
        except AgentError as error:
            raised = error.raised
    raised.add_note(f"Every action so far is kept in {folder}. The same call goes on from there.")
    raise raised  # outside the handler, so that the traceback is the agent's alone
