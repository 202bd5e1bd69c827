"""Where an environment's tasks come from. A source can be pickled, and each process opens its own tasks."""

import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from benchmark.home import home_split_store
from benchmark.scores.metrics import Ranking
from benchmark.splits import Manifest, SplitStore, seed_of
from benchmark.tracks import TRACKS, choose
from scenes.base.errors import InputError
from scenes.blobs import Blobs
from scenes.blobs.in_memory import MemoryBlobs
from scenes.render import Renderer, require_look
from scenes.render.proof import open_proved_renderer

# A generator varies its kind of task with the place in a split, in a cycle whose length divides this.
PLACES = 840

Choice: TypeAlias = int | str
"""The seed of a generated task, or the name of a stored one."""


@dataclass(frozen=True)
class OpenTask:
    task: Any
    scorer: str
    ranking: Ranking
    renderer: Renderer
    prompts: dict[str, str] = field(default_factory=dict)  # its split's
    process: int = field(default_factory=os.getpid)


@dataclass(frozen=True)
class EndlessTasks:
    track: str
    renderer: str
    level: str | None = None

    def choose(self, seed: int, name: str | None) -> Choice:
        if name is not None:
            raise InputError("Only a split's tasks have names. Give `make` a split, or `reset` a seed.")
        return seed

    def open(self, choice: Choice) -> OpenTask:
        """Its files stay in memory, and go when it does."""
        # Every split's seeds are HMACs, so this plain hash is none of them.
        seed, blobs = seed_of(f"scoutkit {choice}"), MemoryBlobs()
        track = TRACKS[self.track]
        seeds = [seed] * (int(choice) % PLACES + 1)
        source = track.generate_tasks(seeds, blobs, track.level_options(self.level))
        task = source.load(source.names[-1])
        return OpenTask(task, source.scorer, track.ranking, _renderer(self.renderer, blobs, look=source.look))


@dataclass(frozen=True)
class StoredTasks:
    track: str
    renderer: str
    home: Path
    slug: str
    names: tuple[str, ...] = field(compare=False)
    digest: str

    def choose(self, seed: int, name: str | None) -> Choice:
        if name is None:
            return self.names[seed % len(self.names)]
        choose(dict.fromkeys(self.names), name, kind="task")
        return name

    def open(self, choice: Choice) -> OpenTask:
        store, manifest, renderer = _open_split(self)
        return OpenTask(
            store.task(manifest, str(choice)), manifest.scorer, manifest.ranking, renderer, manifest.prompts
        )


Tasks: TypeAlias = EndlessTasks | StoredTasks

_in_use = WeakValueDictionary[tuple[Tasks, Choice], OpenTask]()


def open_task(tasks: Tasks, choice: Choice) -> OpenTask:
    """Environments that play the same task share it, so a copy of one generates nothing."""
    if (opened := _in_use.get((tasks, choice))) is None:
        opened = _in_use[tasks, choice] = tasks.open(choice)
    return opened


@cache
def _open_split(tasks: StoredTasks) -> tuple[SplitStore, Manifest, Renderer]:
    store = home_split_store(tasks.home)
    if (manifest := store.manifest(tasks.slug)).digest != tasks.digest:
        raise InputError(f"The split {tasks.slug!r} in {store.place} is not the one that this was made for.")
    return store, manifest, _renderer(tasks.renderer, store.blobs, look=manifest.look)


def _renderer(name: str, blobs: Blobs, *, look: str) -> Renderer:
    require_look(renderer := open_proved_renderer(name, blobs), look)
    return renderer


# A renderer's locks may be held by threads that a fork leaves behind.
os.register_at_fork(after_in_child=_in_use.clear)
os.register_at_fork(after_in_child=_open_split.cache_clear)
