"""One model's published results, on every track."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from benchmark.tracks import TRACKS
from leaderboard.boards.board import with_ranks
from leaderboard.boards.colours import plain_name
from leaderboard.boards.reported import reported_rows
from leaderboard.boards.rows import Row
from leaderboard.models import Split, Standing, Submission

RUNS_SHOWN = 5  # on each split
BEST_FIRST = ("-ranked", "sort_key", "tie_key", "submitted_at", "id")


@dataclass(frozen=True, slots=True)
class OnSplit:
    split: Split
    rows: list[Row]  # the best first, and ranked ones before the rest
    has_more: bool


def results_of(model: str) -> list[OnSplit]:
    """A model's results, under any spelling of its name. Open hidden splits come first, as on every page."""
    names = Submission.objects.filter(public=True).order_by().values_list("model", flat=True).distinct()
    spellings = [name for name in names if plain_name(name) == plain_name(model)]
    listed = Standing.objects.filter(public=True, submission__model__in=spellings).order_by(*BEST_FIRST)
    found, entered = [], Split.objects.filter(Exists(listed.filter(scoring=OuterRef("current_scoring"))))
    for split in entered.installed().select_related("current_scoring"):
        # Ids alone are sorted, and only the few that are shown are read whole.
        ids = listed.filter(scoring=split.current_scoring_id).values("pk")[: RUNS_SHOWN + 1]
        whole = Standing.objects.select_related("submission__owner", "submission__team").defer("tallies")
        if best := list(whole.filter(pk__in=ids).order_by(*BEST_FIRST)):
            found.append(OnSplit(split, with_ranks(best[:RUNS_SHOWN]), len(best) > RUNS_SHOWN))
    return found


def reported_of(model: str, track_name: str) -> list[Row]:
    rows = reported_rows(TRACKS[track_name])
    return [row for row in rows if plain_name(row.submission.model) == plain_name(model)]
