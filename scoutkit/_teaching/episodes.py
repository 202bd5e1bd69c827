"""The two sources of demonstrations: a track's teacher on new tasks, and the episodes of a run folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from benchmark.clients.formats import FORMATS
from benchmark.clients.formats.base import CallIds
from benchmark.dialogue import Json, View
from benchmark.home import home_split_store
from benchmark.runs.folder_log import FolderLog
from benchmark.runs.settings import FILE_NAME, RunSettings, recorded_settings
from benchmark.scores.metrics import Metric
from benchmark.splits import Manifest, seed_of
from benchmark.splits.standard import home_of, is_standard
from benchmark.tracks import TRACKS, choose
from benchmark.turns.no_renderer import NoRenderer
from benchmark.turns.transcript import reader_of
from benchmark.uploads.traced import INFO_FILE
from scenes.base.errors import InputError
from scenes.base.files import read_json
from scoutkit._episode import Episode
from scoutkit._tasks import PLACES, EndlessTasks, OpenTask
from scoutkit._teaching.rows import Row, rows_of

USE_YOUR_OWN = "Make a split to practise on with `scout scenes generate`, and run the model on that."


@dataclass(frozen=True)
class Demonstration:
    task: str
    score: float
    rows: list[Row]


@dataclass(frozen=True)
class Source:
    tasks: Sequence[Any]
    play: Callable[[Any], Demonstration]  # It can be pickled, to run in another process.
    headline: Metric
    about: str


def from_teacher(name: str, count: int, *, seed: str, level: str | None, tools_in_text: bool) -> Source:
    """The tasks are those of `scoutkit.make`, and are named by the seeds that its `reset` takes."""
    track = choose(TRACKS, name, kind="track")
    track.level_options(level)
    first = int.from_bytes(seed_of(seed)[:5]) * PLACES  # so that the kinds of task come as in a split
    tasks = f"the {name} track" + (f" at the level {level}" if level else "")
    return Source(
        range(first, first + count),
        partial(_teach, EndlessTasks(name, "cpu", level), tools_in_text),
        track.metric(track.ranking.headline),
        f"Scout's teacher on {tasks}, from version {track.generator_version} of its generator "
        f"and the seed {seed!r}. No task is in any split.",
    )


def from_run(run: Path, *, tools_in_text: bool) -> Source:
    """Only the episodes that have ended."""
    if (settings := recorded_settings(run)) is None:
        raise InputError(f"{run} has no {FILE_NAME}. Give a folder that `scout run` wrote, or one repeat.")
    if is_standard(settings.split):
        raise InputError(f"{run} played {settings.split}, on which models are ranked. {USE_YOUR_OWN}")
    manifest = home_split_store(home := home_of(settings.split)).manifest(settings.split)
    if manifest.hidden:
        raise InputError(f"The split {manifest.slug} is hidden, and is never exported. {USE_YOUR_OWN}")
    if manifest.digest != settings.split_digest:
        raise InputError(f"The split {manifest.slug} in {home} is not the one that {run} played.")
    if not (ended := [name for name in manifest.tasks if _has_ended(run / name)]):
        raise InputError(f"No episode in {run} has ended. Resume the run first.")
    return Source(
        ended,
        partial(_replay, run, settings, home, manifest, tools_in_text),
        manifest.rules.metric(manifest.ranking.headline),
        f"Episodes of {settings.model!r} on the {manifest.track} track. "
        f"The tasks are those of the split {manifest.slug}, so score a tuned model on another.",
    )


def _teach(tasks: EndlessTasks, tools_in_text: bool, seed: int) -> Demonstration:
    track, opened, ids, turns = TRACKS[tasks.track], tasks.open(seed), CallIds(), []
    episode, teacher = Episode(track, opened, track.budgets), track.teacher(opened.task, opened.renderer)
    while not episode.stop:
        reply = teacher(prompt := episode.prompt())
        reply = replace(reply, calls=[replace(call, id=ids.take(call.id)) for call in reply.calls])
        episode.play_reply(reply)
        turns.append((prompt, reply))
    rows = rows_of(episode.briefing, turns, tools_in_text=tools_in_text)
    return Demonstration(str(seed), episode.score(), rows)


def _replay(
    run: Path, settings: RunSettings, home: Path, manifest: Manifest, tools_in_text: bool, name: str
) -> Demonstration:
    log, ids, turns = FolderLog(run / name), CallIds(), []
    reader = reader_of(settings.api if settings.api in FORMATS else "chat")

    def as_sent(view: View) -> bytes:
        if not (jpeg := log.picture(view.name)):
            raise InputError(f"{run / name} lacks {view.name}. A run without its pictures teaches nothing.")
        return jpeg

    task = home_split_store(home).task(manifest, name)
    opened = OpenTask(task, manifest.scorer, manifest.ranking, NoRenderer(), manifest.prompts)
    # A row is a whole conversation, and holds every picture.
    episode = Episode(manifest.rules, opened, msgspec.structs.replace(settings.budgets, keep_pictures=None))
    for receipt in log.receipts():
        if episode.stop:
            break
        turns.append((episode.prompt(as_sent), reply := reader.read_receipt(receipt, ids)[0]))
        episode.play_reply(reply)
    return Demonstration(name, episode.score(), rows_of(episode.briefing, turns, tools_in_text=tools_in_text))


def _has_ended(episode: Path) -> bool:
    return (path := episode / INFO_FILE).exists() and bool(read_json(path, Json).get("ending"))
