"""Two to four runs on one split, side by side and task by task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from uuid import UUID

import msgspec
from django.http import Http404

from benchmark.scores.metrics import Metric, Pooling, Tally
from benchmark.scores.statistics import Estimate, Record, estimate, paired_difference, record
from leaderboard.boards.board import with_ranks
from leaderboard.boards.rows import Row
from leaderboard.models import Split, Standing, Submission
from leaderboard.runs.access import Viewer, sees_episodes, visible_to
from scenes.base.errors import InputError

LETTERS = "ABCD"  # Runs may share a name.


@dataclass(frozen=True, slots=True)
class Side:
    letter: str
    run: Submission
    row: Row
    score: Estimate

    @property
    def title(self) -> str:
        return f"{self.letter}: {self.run.name}"


@dataclass(frozen=True, slots=True)
class Pair:
    first: Side
    second: Side
    difference: Estimate  # the first's score less the second's
    better: Side | None  # None unless the interval leaves out zero
    record: Record | None  # the first's; None where tasks are hidden


@dataclass(frozen=True, slots=True)
class RunComparison:
    split: Split
    metric: Metric
    metrics: Sequence[Metric]  # all by which these runs can be compared
    pooling: Pooling
    sides: Sequence[Side]
    pairs: Sequence[Pair]
    tasks: Mapping[str, Sequence[float | None]] | None  # each side's score; None where tasks are hidden


def compare(
    viewer: Viewer, run: Sequence[UUID], metric: str = "", pooling: Pooling | None = None
) -> RunComparison:
    standings = _standings(viewer, list(dict.fromkeys(run)))
    split = standings[0].submission.split
    metrics = {each.key: each for each in split.track.metrics}
    if not (chosen := metrics.get(metric or split.headline.key)):
        raise InputError(f"There is no metric {metric!r}. Choose from: {', '.join(metrics)}.")
    pooling, shows_tasks = (
        pooling or chosen.pooling,
        all(sees_episodes(viewer, each.submission) for each in standings),
    )
    tallies = [msgspec.convert(standing.tallies, dict[str, Tally]) for standing in standings]
    shared = {name: [own[name] for own in tallies] for name in sorted(set(tallies[0]).intersection(*tallies))}
    offered = [
        each for each in metrics.values() if any(all(map(each.covers, task)) for task in shared.values())
    ]
    if chosen not in offered:
        raise InputError(f"No task of {split.slug} counts towards {chosen.key}.")
    sides = [
        Side(letter, each.submission, row, estimate(chosen, own, pooling))
        for letter, each, row, own in zip(LETTERS, standings, with_ranks(standings), tallies, strict=False)
    ]
    pairs = []
    for (first, ours), (second, theirs) in combinations(zip(sides, tallies, strict=True), 2):
        gap = paired_difference(chosen, ours, theirs, pooling)
        leader = first if ((gap.value or 0) > 0) == chosen.higher_is_better else second
        wins = record(chosen, ours, theirs) if shows_tasks else None
        pairs.append(Pair(first, second, gap, leader if gap.excludes_zero else None, wins))
    tasks = {name: [chosen.pooled([tally], "macro") for tally in task] for name, task in shared.items()}
    return RunComparison(split, chosen, offered, pooling, sides, pairs, tasks if shows_tasks else None)


def _standings(viewer: Viewer, ids: Sequence[UUID]) -> list[Standing]:
    if not 2 <= len(ids) <= len(LETTERS):
        raise InputError(f"Choose 2 to {len(LETTERS)} runs to compare, not {len(ids)}.")
    runs = visible_to(viewer).in_bulk(ids)
    if missing := [pk for pk in ids if pk not in runs]:
        raise Http404(f"There is no submission {missing[0]}.")
    if len(slugs := sorted({run.split.slug for run in runs.values()})) > 1:
        raise InputError(f"These runs are on different splits ({', '.join(slugs)}), so they share no tasks.")
    scored = Standing.objects.filter(scoring=runs[ids[0]].split.current_scoring_id, submission__in=ids)
    standings = {standing.submission_id: standing for standing in scored}
    for pk in ids:
        if pk not in standings:
            raise InputError(f"{runs[pk].name} is {runs[pk].status}, and has no score to compare.")
        standings[pk].submission = runs[pk]
    return [standings[pk] for pk in ids]
