"""Scores a run folder against the truth inside it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.dialogue import Json
from benchmark.metrics import summarize
from benchmark.runs.settings import recorded_settings
from benchmark.track import Track
from benchmark.tracks import TRACKS, choose
from scenes.errors import InputError


@dataclass(frozen=True)
class FolderScores:
    track: Track[Any]
    scorer: str
    scores: Json
    unanswered: int


def score_folder(run: Path, *, scorer: str | None = None) -> FolderScores:
    if not run.is_dir():
        raise InputError(f"{run} is not a folder.")
    # The folder may wrap the run, or be one episode of it.
    settings = next(filter(None, map(recorded_settings, [run, *run.glob("*/"), run.resolve().parent])), None)
    for track in [choose(TRACKS, settings.track, kind="track")] if settings else TRACKS.values():
        if episodes := track.read_episodes(run):
            name = scorer or (settings.scorer if settings else track.default_scorer)
            tally = choose(track.scorers, name, kind="scorer").tally
            scores = summarize(track.metrics, [tally(task, answer) for task, answer in episodes])
            return FolderScores(track, name, scores, sum(answer is None for _, answer in episodes))
    raise InputError(f"{run} holds no episodes. A run has a folder for each task, with its ground truth.")
