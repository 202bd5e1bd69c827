"""One player under each of a track's ablations beside the full task, and what the gaps mean."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from benchmark.ablations import Ablation
from benchmark.faults import StoppedError
from benchmark.runs.comparing import ComparedRun, FolderComparison, compare_folders
from benchmark.runs.local import LocalRun
from benchmark.scores.statistics import MIN_TASKS
from benchmark.track import Track

FULL = "full"


@dataclass(frozen=True)
class Diagnosis:
    comparison: FolderComparison  # Its first run is the full task.
    meanings: Mapping[str, str]  # by ablation, in the order of the other runs


def play_side_by_side(
    runs: Sequence[LocalRun], tasks: Sequence[str], play: Callable[..., object], *, concurrency: int
) -> None:
    """Every run ends a few tasks before any starts the next, so that a cost cap leaves whole pairs.

    `play` plays some of a run's tasks.
    """

    def play_or_stop_all(run: LocalRun, batch: Sequence[str]) -> None:
        try:
            play(run, batch, concurrency=len(batch))
        except BaseException:
            for other in runs:
                other.stop()
            raise

    # The full task goes first and alone, so that an endpoint that cannot play is tried only once.
    play(runs[0], tasks[:1], concurrency=1)
    with ThreadPoolExecutor(min(concurrency, len(runs))) as pool:
        for batch in _batches(tasks, max(concurrency // len(runs), 1)):
            futures = [pool.submit(play_or_stop_all, run, batch) for run in runs]
            errors = [error for future in futures if (error := future.exception())]
            if errors:  # The one that stopped the others says why.
                raise min(errors, key=lambda error: isinstance(error, StoppedError))


def diagnose(track: Track[Any], runs: Mapping[str, LocalRun], tasks: Sequence[str]) -> Diagnosis | None:
    """On the tasks that every run has ended, if any, since an unfinished episode has no score yet."""
    if not (ended := [task for task in tasks if all(run.has_ended(task) for run in runs.values())]):
        return None
    comparison = compare_folders([run.out for run in runs.values()], only=ended)
    higher_is_better = comparison.metric.higher_is_better
    meanings = {
        name: _meaning(track.ablations[name], run, higher_is_better=higher_is_better)
        for name, run in zip(runs, comparison.runs, strict=True)
        if name != FULL
    }
    return Diagnosis(comparison, meanings)


def _meaning(ablation: Ablation, run: ComparedRun, *, higher_is_better: bool) -> str:
    if not (gap := run.difference) or gap.low is None:
        return f"Too few tasks to tell. It takes at least {MIN_TASKS}."
    if not gap.excludes_zero:
        return ablation.if_unclear
    return ablation.if_higher if (gap.low > 0) == higher_is_better else ablation.if_lower


def _batches(tasks: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (tasks[start : start + size] for start in range(0, len(tasks), size))
