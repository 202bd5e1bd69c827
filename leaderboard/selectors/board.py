from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

from django.db.models import Case, F, Q, QuerySet, When, Window
from django.db.models.functions import RowNumber

from benchmark.metrics import Pooling
from benchmark.pareto import pareto_front
from leaderboard.columns import Column, Scope, columns_of
from leaderboard.models import RankRanges, Scoring, Split, Standing, User
from leaderboard.models.scorings import Stage
from leaderboard.models.submissions import ACTIVE, Origin, Submission
from leaderboard.selectors.access import own
from leaderboard.selectors.ranks import current_ranges, ranks_of
from scenes.errors import InputError

PAGE_SIZE = 50
BATCH_SIZE = 500
SHOWN_OF_A_RUN = (
    *("name", "model", "origin", "provider", "reasoning_effort", "max_pictures", "attempt", "price_source"),
    *("open_weights", "reference", "rankable", "unranked_reason", "moderation", "moderation_reason"),
    *("anonymous", "owner__username", "team__name"),
)
SHOWN_OF_A_STANDING = [field.name for field in Standing._meta.concrete_fields if field.name != "tallies"]

RankRange: TypeAlias = Sequence[int | None]


@dataclass(frozen=True, slots=True)
class Row:
    rank: int | None
    standing: Standing
    rank_range: RankRange | None = None

    @property
    def submission(self) -> Submission:
        return self.standing.submission


@dataclass(frozen=True, slots=True)
class View:
    """What a reader has chosen. Its fields are the query parameters of the page, the API and the exports."""

    sort: str = ""
    pooling: Pooling | None = None
    q: str = ""
    origin: str = ""
    open_weights: bool = False
    runs: Literal["all", "best"] = "all"
    view: Literal["board", "paper"] = "board"

    @property
    def is_filtered(self) -> bool:
        return bool(self.q or self.origin or self.open_weights or self.runs == "best")


class Board:
    """A split's published rows in one view. It can be counted and sliced, so a Paginator takes it."""

    def __init__(self, split: Split, view: View) -> None:
        self.split, self.view, self.track = split, view, split.track
        self.paper = self.track.paper if view.view == "paper" else None
        scoring = paper_scoring(split) if view.view == "paper" else split.current_scoring
        if not scoring:
            raise InputError(f"{split} is not scored as a paper's results are, so it has no paper view.")
        self.scoring = scoring
        self.scope: Scope = "finished_only" if self.paper else "all_episodes"
        self.pooling = self.paper.pooling if self.paper else view.pooling or self.track.headline.pooling
        self.columns = columns_of(self.track, self.scope, self.pooling)
        self.headline = self.columns[self.track.headline.key]
        if view.sort and view.sort not in self.columns:
            raise InputError(f"There is no column {view.sort!r}. Sort by one of: {', '.join(self.columns)}.")
        self.sorted_by = self.columns[view.sort] if view.sort and not self.paper else self.headline

    def count(self) -> int:
        return self._chosen.count()

    def __getitem__(self, part: slice) -> list[Row]:
        """Paging through ids reads an index alone."""
        return self._rows(list(self._in_order(self.sorted_by).values_list("id", flat=True)[part]))

    def __iter__(self) -> Iterator[Row]:
        ids = list(self._in_order(self.sorted_by).values_list("id", flat=True))
        for start in range(0, len(ids), BATCH_SIZE):
            yield from self._rows(ids[start : start + BATCH_SIZE])

    def best(self, count: int) -> list[Row]:
        return self._rows(list(self._in_order(self.headline).values_list("id", flat=True)[:count]))

    def best_and_cheapest(self, count: int, spending: Column) -> list[Row]:
        """Of the rows that spent something: the best, and all on the Pareto front however far down."""
        spent = self._in_order(self.headline).filter(**{f"{spending.field}__gt": 0})
        points = list(spent.values_list("id", "ranked", spending.field, "sort_keys__value"))
        rivals = {pk: (amount, -key) for pk, ranked, amount, key in points if ranked}
        return self._rows(
            list(dict.fromkeys([*(point[0] for point in points[:count]), *pareto_front(rivals)]))
        )

    @cached_property
    def ranges(self) -> RankRanges | None:
        return current_ranges(self.scoring.pk)

    @cached_property
    def _chosen(self) -> QuerySet[Standing]:
        rows = Standing.objects.filter(scoring=self.scoring, public=True)
        for word in self.view.q.split():
            rows = rows.filter(_mentions(word))
        if self.view.origin:
            rows = rows.filter(submission__origin=self.view.origin)
        if self.view.open_weights:
            rows = rows.filter(submission__open_weights=True)
        return self._best_of_each(rows) if self.view.runs == "best" else rows

    def _best_of_each(self, rows: QuerySet[Standing]) -> QuerySet[Standing]:
        entrant = [
            Case(When(submission__anonymous=True, then="id")),  # alone, or a missing row would name its owner
            F("submission__team"),
            Case(When(submission__team=None, then="submission__owner")),
            F("submission__model"),
        ]
        place = Window(RowNumber(), entrant, order_by=("-ranked", "sort_keys__value", "submitted_at", "id"))
        firsts = self._keyed(rows, self.headline).annotate(place=place).filter(place=1)
        return Standing.objects.filter(pk__in=firsts.order_by().values("id"))

    def _keyed(self, rows: QuerySet[Standing], column: Column) -> QuerySet[Standing]:
        return rows.filter(sort_keys__scoring=self.scoring, sort_keys__column=column.order)

    def _in_order(self, column: Column) -> QuerySet[Standing]:
        keyed = self._keyed(self._chosen, column)
        return keyed.order_by("sort_keys__value", "sort_keys__tiebreak", "sort_keys__standing_id")

    def _rows(self, ids: Sequence[int]) -> list[Row]:
        found = _shown(Standing.objects.filter(public=True)).order_by().in_bulk(ids)
        standings = [found[pk] for pk in ids if pk in found]
        if self.paper:  # Leaving out unfinished episodes lets a run drop its bad tasks.
            return [Row(None, standing) for standing in standings]
        return _ranked(standings, self.ranges) if standings else []


def _mentions(word: str) -> Q:
    """Only what a row shows is searched."""
    byline = Q(submission__team__name__icontains=word) | Q(
        submission__team=None, submission__owner__username__icontains=word
    )
    found = Q(submission__anonymous=False) & byline
    for field in ("name", "model", "provider"):
        found |= Q(**{f"submission__{field}__icontains": word})
    return found


def _shown(standings: QuerySet[Standing]) -> QuerySet[Standing]:
    fields = [*SHOWN_OF_A_STANDING, *(f"submission__{field}" for field in SHOWN_OF_A_RUN)]
    return standings.select_related("submission__owner", "submission__team").only(*fields)


def _ranked(standings: Sequence[Standing], stored: RankRanges | None) -> list[Row]:
    ranks = ranks_of(standings[0].scoring_id, [standing.pk for standing in standings])
    ranges: dict[Any, RankRange] = {}
    if stored:
        ranges = {pk: found for (pk, _), found in zip(stored.contenders, stored.ranges, strict=False)}
    return [Row(ranks.get(standing.pk), standing, ranges.get(standing.pk)) for standing in standings]


def with_ranks(standings: Sequence[Standing]) -> list[Row]:
    """For any standings of one scoring."""
    return _ranked(standings, current_ranges(standings[0].scoring_id)) if standings else []


def paper_scoring(split: Split) -> Scoring | None:
    """The current scoring if it has the scorer of the track's paper, or else the last that had."""
    paper, current = split.track.paper, split.current_scoring
    if split.hidden or not paper or not current:
        return None
    if current.scorer == paper.scorer:
        return current
    earlier = split.scorings.filter(scorer=paper.scorer, stage=Stage.USED)
    return earlier.order_by("id").last() if current.based_on_id else None


def unpublished(split: Split, user: User) -> list[Row]:
    runs = Submission.objects.filter(own(user), split=split, withdrawn_at=None)
    standings = Standing.objects.filter(scoring=split.current_scoring_id, public=False, submission__in=runs)
    return [Row(None, standing) for standing in _shown(standings)[:PAGE_SIZE]]


def baselines_to_come(split: Split) -> int:
    # By status first, of which few are active. By split, it would read every run on the board.
    active = Submission.objects.filter(status__in=ACTIVE, owner=None, origin=Origin.BASELINE)
    return list(active.values_list("split", flat=True)).count(split.pk)
