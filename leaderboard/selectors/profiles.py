"""One model's published results, on every track."""

from dataclasses import dataclass

from benchmark.tracks import TRACKS
from leaderboard.figures.colours import plain_name
from leaderboard.models import Split, Standing, Submission
from leaderboard.selectors.board import Row, with_ranks
from leaderboard.selectors.reported import reported_rows

RUNS_SHOWN = 5  # on each split


@dataclass(frozen=True, slots=True)
class OnSplit:
    split: Split
    rows: list[Row]  # the best first, and ranked ones before the rest
    has_more: bool


def results_of(model: str) -> list[OnSplit]:
    """Under any spelling of its name. Open hidden splits come first, as they do everywhere."""
    names = Submission.objects.filter(public=True).order_by().values_list("model", flat=True).distinct()
    runs = Submission.objects.filter(model__in=[n for n in names if plain_name(n) == plain_name(model)])
    found, entered = [], Split.objects.filter(pk__in=runs.filter(public=True).values("split"))
    for split in entered.select_related("current_scoring"):
        standings = Standing.objects.filter(
            scoring=split.current_scoring_id, public=True, submission__in=runs
        )
        ordered = standings.select_related("submission__owner", "submission__team").defer("tallies")
        if best := list(ordered.order_by("-ranked", "sort_key", "submitted_at", "id")[: RUNS_SHOWN + 1]):
            found.append(OnSplit(split, with_ranks(best[:RUNS_SHOWN]), len(best) > RUNS_SHOWN))
    return found


def reported_of(model: str, track_name: str) -> list[Row]:
    rows = reported_rows(TRACKS[track_name])
    return [row for row in rows if plain_name(row.submission.model) == plain_name(model)]
