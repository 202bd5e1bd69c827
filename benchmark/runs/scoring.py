"""Scores a run folder against the truth inside it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.dialogue import Json
from benchmark.runs.inspect_logs import is_log, open_log
from benchmark.runs.settings import RunSettings
from benchmark.scores.metrics import Ranking, Tally, summarize
from benchmark.track import Track
from benchmark.tracks import TRACKS, choose, track_at
from benchmark.uploads.files import RunFiles
from benchmark.uploads.report import UploadReport
from benchmark.uploads.traced import settings_in
from scenes.base.errors import InputError


@dataclass(frozen=True)
class FolderScores:
    track: Track[Any]
    scorer: str
    ranking: Ranking
    scores: Json
    unanswered: int
    tallies: Mapping[str, Tally]  # by task name
    report: UploadReport | None = None  # only after a replay
    split_digest: str | None = None  # The official harness does not record one.


@dataclass(frozen=True)
class StatedRun:
    """A run's tasks and answers, with its files taken at their word."""

    settings: RunSettings | None  # The official harness records none.
    track: Track[Any]
    scorer: str
    episodes: Mapping[str, tuple[Any, Json | None]]  # each task and its answer, by name

    def tally(self, task: object, answer: Json | None) -> Tally:
        return self.track.scorers[self.scorer].tally(task, answer)


def open_run(run: Path) -> RunFiles:
    """A folder or an archive, of any track. It may wrap the run, or be one episode of it, or a log."""
    if is_log(run) or is_log(run.parent):
        return open_log(run)
    return RunFiles.at(run, {pattern for track in TRACKS.values() for pattern in track.upload_files})


def read_stated(files: RunFiles, *, where: object, scorer: str | None = None) -> StatedRun:
    settings = settings_in(files)
    for track in [track_at(settings.track, settings.protocol_version)] if settings else TRACKS.values():
        if episodes := track.read_episodes(files):
            name = scorer or (settings.scorer if settings else track.default_scorer)
            choose(track.scorers, name, kind="scorer")
            return StatedRun(settings, track, name, episodes)
    raise InputError(f"{where} holds no episodes. A run has a folder for each task, with its ground truth.")


def score_folder(run: Path, *, scorer: str | None = None, replay: bool = False) -> FolderScores:
    """With `replay`, it scores what the traces submitted, as a site does, and not what the files state."""
    stated = read_stated(files := open_run(run), where=run, scorer=scorer)
    track, settings = stated.track, stated.settings
    episodes, report = _replayed(track, files, stated.episodes) if replay else (stated.episodes, None)
    tallies = {key: stated.tally(task, answer) for key, (task, answer) in episodes.items()}
    unanswered = sum(answer is None for _, answer in episodes.values())
    scores = summarize(track.metrics, list(tallies.values()))
    ranking, digest = (settings.ranking, settings.split_digest) if settings else (track.ranking, None)
    return FolderScores(track, stated.scorer, ranking, scores, unanswered, tallies, report, digest)


def _replayed(
    track: Track[Any], files: RunFiles, stated: Mapping[str, tuple[Any, Json | None]]
) -> tuple[dict[str, tuple[Any, Json | None]], UploadReport]:
    run = track.read_upload(files)
    report = UploadReport.before_replay(run, stated)
    episodes: dict[str, tuple[Any, Json | None]] = {name: (task, None) for name, (task, _) in stated.items()}
    for name in run.names:
        replayed = run.replay(name, task := stated[name][0])
        report.add(name, replayed, max_pictures=run.about.budgets.max_pictures)
        episodes[name] = task, replayed.answer
    return episodes, report
