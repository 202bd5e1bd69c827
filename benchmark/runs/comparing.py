"""Run folders side by side, on the tasks that they all have."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark.runs.repeats import repeats_in
from benchmark.runs.scoring import FolderScores, score_folder
from benchmark.scores.metrics import Metric, Pooling, Tally
from benchmark.scores.statistics import Estimate, Record, estimate, paired_difference, record
from scenes.base.errors import InputError


@dataclass(frozen=True)
class ComparedRun:
    name: str
    score: Estimate
    difference: Estimate | None  # its score less the first run's
    record: Record | None  # against the first run


@dataclass(frozen=True)
class FolderComparison:
    scorer: str
    metric: Metric
    pooling: Pooling
    tasks: int
    left_out: list[str]  # tasks that some run lacks
    runs: list[ComparedRun]


def compare_folders(
    folders: Sequence[Path],
    *,
    scorer: str | None = None,
    metric_key: str | None = None,
    pooling: Pooling | None = None,
    only: Collection[str] | None = None,
) -> FolderComparison:
    """A folder of repeats counts as one run, whose score on each task is the mean of theirs."""
    groups = [[score_folder(run, scorer=scorer) for run in repeats_in(f) or [f]] for f in folders]
    first = groups[0][0]
    for folder, group in zip(folders, groups, strict=True):
        for scored in group:
            _require_alike(folders[0], first, folder, scored)
    keys = {first.track.metric(metric_key or s.ranking.headline).key for group in groups for s in group}
    if len(keys) > 1:
        raise InputError(f"These runs are ranked by {' and by '.join(sorted(keys))}. Give --metric.")
    metric = first.track.metric(keys.pop())
    pooling = pooling or metric.pooling
    names = [set(scored.tallies) for group in groups for scored in group]
    names += [] if only is None else [set(only)]
    if not (shared := sorted(set.intersection(*names))):
        raise InputError("These runs have no task in common.")
    if not any(metric.covers(first.tallies[name]) for name in shared):
        raise InputError(f"No task of these runs counts towards {metric.key}.")
    runs = [
        {name: _mean([s.tallies[name] for s in group], metric, pooling) for name in shared}
        for group in groups
    ]
    contenders = [
        ComparedRun(
            str(folder),
            estimate(metric, run, pooling),
            paired_difference(metric, run, runs[0], pooling) if index else None,
            record(metric, run, runs[0]) if index else None,
        )
        for index, (folder, run) in enumerate(zip(folders, runs, strict=True))
    ]
    left_out = sorted(set.union(*names).difference(shared))
    return FolderComparison(first.scorer, metric, pooling, len(shared), left_out, contenders)


def _require_alike(first_folder: Path, first: FolderScores, folder: Path, scored: FolderScores) -> None:
    # Generated splits name their tasks alike, so names alone cannot tell.
    if scored.track is not first.track or len({first.split_digest, scored.split_digest} - {None}) > 1:
        raise InputError(f"{first_folder} and {folder} were played on different splits.")
    if scored.scorer != first.scorer:
        raise InputError(
            f"{first_folder} uses the scorer {first.scorer} and {folder} uses {scored.scorer}. Give --scorer."
        )


def _mean(repeats: Sequence[Tally], metric: Metric, pooling: Pooling) -> Tally:
    keys = metric.numerator, metric.denominator
    if pooling == "macro" and metric.covers(repeats[0]):
        return Tally(True, dict(zip(keys, [metric.pooled(repeats, "macro") or 0.0, 1.0], strict=True)))
    return Tally(True, {key: math.fsum(tally.sums[key] for tally in repeats) / len(repeats) for key in keys})
