"""What a switch would change, and the switches that a board has had."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from benchmark.scores.metrics import Metric
from leaderboard.boards.columns import LAST
from leaderboard.models import Scoring, Split, Standing, Submission, Switch
from leaderboard.models.scorings import ScoringStage
from leaderboard.runs.access import Viewer, sees_tasks


def all_scorings() -> QuerySet[Scoring]:
    switches = Switch.objects.filter(
        Q(new=OuterRef("pk")) | Q(old=OuterRef("pk"), new__stage=ScoringStage.USED), at=None
    )
    return Scoring.objects.select_related("split").annotate(switching=Exists(switches)).order_by("-id")


def state_of(scoring: Scoring) -> str:
    """For a scoring from `all_scorings`: building, ready, failed, switching, current or past."""
    if vars(scoring)["switching"]:
        return "switching"
    if scoring.is_preview:
        return "failed" if scoring.error else scoring.stage
    return "current" if scoring.is_current else "past"


def unscored(scoring: Scoring) -> QuerySet[Standing]:
    """The board's rows that this scoring lacks, in the order that settles ties.

    Empty if the scoring is gone.
    """
    its_own = Standing.objects.filter(scoring=scoring, submission=OuterRef("submission"))
    current = Scoring.objects.filter(pk=scoring.pk).values("split__current_scoring")
    return Standing.objects.filter(~Exists(its_own), scoring=current[:1]).order_by("submitted_at", "id")


def destination(scoring: Scoring) -> Scoring | None:
    """The scoring that the board would show after applying this preview, or rolling this scoring back."""
    if scoring.is_preview:
        return scoring
    return scoring.based_on if scoring.is_current else None


@dataclass(slots=True)
class RowChange:
    """One row's headline score and rank, before and after. A run that is unlisted or unranked has no rank."""

    id: UUID
    old_score: float | None
    new_score: float | None
    old_rank: int | None
    new_rank: int | None
    name: str = ""

    @property
    def places_gained(self) -> int:
        return self.old_rank - self.new_rank if self.old_rank and self.new_rank else 0


@dataclass(frozen=True, slots=True)
class ScoringComparison:
    changes: list[RowChange]  # in the new board's order, of the runs whose score or rank differs
    compared: int
    unscored: int  # Runs that will be scored before any switch. No rank here counts them.
    scores_changed: int
    ranks_changed: int


def compare(scoring: Scoring) -> ScoringComparison:
    """Compares a scoring with the board as it stands. Pass the changes through `named` to get their names."""
    old = _rows(scoring.split.current_scoring_id, scoring.split.headline)
    new = _rows(scoring.pk, scoring.headline)
    both = old.keys() & new.keys()
    old_ranks, new_ranks = _ranks(old, both), _ranks(new, both)
    changes = [
        RowChange(run, old[run][0], score, old_ranks.get(run), new_ranks.get(run))
        for run, (score, _) in new.items()
        if run in both and (score, new_ranks.get(run)) != (old[run][0], old_ranks.get(run))
    ]
    return ScoringComparison(
        changes,
        compared=len(both),
        unscored=len(old) - len(both),
        scores_changed=sum(change.old_score != change.new_score for change in changes),
        ranks_changed=sum(change.old_rank != change.new_rank for change in changes),
    )


def _rows(scoring_id: int | None, headline: Metric) -> dict[UUID, tuple[float | None, bool]]:
    rows = Standing.objects.filter(scoring=scoring_id).values_list(
        "submission", "sort_key", "public", "ranked"
    )
    sign = -1 if headline.higher_is_better else 1
    return {
        run: (None if key == LAST else sign * key, public and ranked) for run, key, public, ranked in rows
    }


def _ranks(rows: dict[UUID, tuple[float | None, bool]], among: set[UUID]) -> dict[UUID, int]:
    return dict(zip((run for run, (_, ranked) in rows.items() if ranked and run in among), count(1)))


def named(changes: list[RowChange]) -> list[RowChange]:
    runs = Submission.objects.only("name").in_bulk([change.id for change in changes])
    for change in changes:
        change.name = runs[change.id].name
    return changes


@dataclass(frozen=True, slots=True)
class ScoringPeriod:
    """A stretch of time in which a board showed one scoring."""

    since: datetime
    change: str  # first, re-scored or rolled back
    scorer: str
    version: int
    headline: Metric
    tie_break: Metric | None
    excluded_count: int
    excluded: list[str] | None  # None where the viewer may not see the split's tasks
    replayed_count: int
    reason: str


def history(viewer: Viewer, split: Split) -> list[ScoringPeriod]:
    """Newest first."""
    scorings = split.scorings.annotate(replays=Count("replayed")).in_bulk()

    def era(since: datetime, change: str, scoring_id: int, reason: str = "") -> ScoringPeriod:
        scoring = scorings[scoring_id]
        names = scoring.excluded if sees_tasks(viewer, split) else None
        replays = vars(scoring)["replays"] if change == "re-scored" else 0
        return ScoringPeriod(
            since,
            change,
            scoring.scorer,
            scoring.version,
            scoring.headline,
            scoring.tie_break,
            len(scoring.excluded),
            names,
            replays,
            reason,
        )

    switches = split.switches.filter(new__in=list(scorings)).select_related("old").order_by("-at")
    return [
        *(
            era(s.at, "rolled back" if s.is_rollback else "re-scored", s.new_id, s.reason)
            for s in switches
            if s.at
        ),
        era(split.created_at, "first", min(scorings)),
    ]
