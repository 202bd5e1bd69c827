import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from django.db.models import OuterRef, Q, QuerySet

from benchmark.scores.metrics import Pooling
from leaderboard.base.sql import execute
from leaderboard.boards.attempts import with_attempts
from leaderboard.boards.columns import Column, Scope, columns_of
from leaderboard.boards.listings import BEST_FIRST, front_of, is_its_entrants_best
from leaderboard.boards.ranks import TopRanges, all_ranks, current_ranges, ranks_of
from leaderboard.boards.rows import Row, read_rows
from leaderboard.boards.searching import mentions
from leaderboard.models import Listing, Scoring, SortKey, Split, Standing, User
from leaderboard.models.standings import FILTERED_BY
from leaderboard.models.submissions import ACTIVE, Origin, Submission
from leaderboard.runs.access import own
from scenes.base.errors import InputError

PAGE_SIZE = 50
BATCH_SIZE = 500
PUBLISHED = "SELECT COUNT(*) FROM leaderboard_standing WHERE scoring_id = %s AND public"
IN_ORDER = f"""
    SELECT standing_id FROM leaderboard_sortkey WHERE scoring_id = %s AND "column" = %s AND public
    ORDER BY {", ".join(BEST_FIRST)} LIMIT %s OFFSET %s
"""


@dataclass(frozen=True, slots=True)
class BoardOptions:
    """What a reader has chosen. Its fields are the query parameters of the page, the API and the exports."""

    sort: str = ""
    pooling: Pooling | None = None
    q: str = ""
    origin: str = ""
    open_weights: bool = False
    kind: str = ""
    trained_on_generators: str = ""
    runs: Literal["all", "best"] = "all"
    view: Literal["board", "paper"] = "board"

    @property
    def wanted(self) -> dict[str, str | bool]:
        """The values that a run's fields must have."""
        return {name: value for name in FILTERED_BY if (value := getattr(self, name))}

    @property
    def is_filtered(self) -> bool:
        return bool(self.q or self.wanted or self.runs == "best")


class Board:
    """A split's published rows in one view. It can be counted and sliced, so a Paginator takes it."""

    def __init__(self, split: Split, view: BoardOptions) -> None:
        self.split, self.view, self.track = split, view, split.track
        self.paper = self.track.paper if view.view == "paper" else None
        scoring = paper_scoring(split) if view.view == "paper" else split.current_scoring
        if not scoring:
            raise InputError(f"{split} is not scored as a paper's results are, so it has no paper view.")
        scoring.split = split
        self.scoring = scoring
        self.scope: Scope = "finished_only" if self.paper else "all_episodes"
        self.pooling = self.paper.pooling if self.paper else view.pooling or scoring.headline.pooling
        columns = columns_of(self.track, self.scope, self.pooling)
        self.headline = columns[scoring.headline.key]
        self.columns = {self.headline.key: self.headline, **columns}
        if view.sort and view.sort not in self.columns:
            raise InputError(f"There is no column {view.sort!r}. Sort by one of: {', '.join(self.columns)}.")
        self.sorted_by = self.columns[view.sort] if view.sort and not self.paper else self.headline

    def count(self) -> int:
        if self.view.runs == "best":
            return self._matching.values("entrant").distinct().count()
        if self.view.is_filtered:
            return self._matching.count()
        return int(execute(PUBLISHED, self.scoring.pk)[0][0])

    def __getitem__(self, part: slice) -> list[Row]:
        if not isinstance(part, slice):  # Templates try each attribute's name as a key first.
            raise TypeError("A board is read in slices.")
        return self._rows(self._ids(self.sorted_by, part.start or 0, part.stop))

    def __iter__(self) -> Iterator[Row]:
        """Reads the order and the ranks at the start, so that a change meanwhile repeats no row or rank."""
        ids, ranks = self._ids(self.sorted_by), {} if self.paper else all_ranks(self.scoring.pk)
        top = None if self.paper else self.ranges
        for start in range(0, len(ids), BATCH_SIZE):
            yield from _ranked(self._published(ids[start : start + BATCH_SIZE]), ranks, top)

    def best(self, count: int) -> list[Row]:
        return self._rows(self._ids(self.headline, 0, count))

    def leaders(self, count: int) -> list[Row]:
        """The best of the view's ranked rows, whatever it is sorted by."""
        ranked = self._chosen.filter(ranked=True).order_by(*BEST_FIRST)
        return self._rows(list(ranked.values_list("standing", flat=True)[:count]))

    def yardsticks(self) -> list[Row]:
        """The baselines that read the answers, and so show what a score means. The best is first."""
        baselines = Submission.objects.filter(split=self.split, origin=Origin.BASELINE, rankable=False)
        ids = Standing.objects.filter(scoring=self.scoring.pk, submission__in=baselines).order_by()
        rows = self._published(list(ids.values_list("id", flat=True)))
        return sorted(rows, key=lambda row: self.headline.sort_value(row.standing))

    def best_and_cheapest(self, count: int, spending: Column) -> list[Row]:
        """Among rows whose spending is known: the best `count`, and all on the Pareto front, however low."""
        spenders = self._chosen.filter(**{f"{spending.field}__isnull": False})
        best = spenders.order_by(*BEST_FIRST).values_list("standing", flat=True)[:count]
        rows = self._rows(list(dict.fromkeys([*best, *front_of(spenders, spending)])))
        return sorted(rows, key=lambda row: self.headline.sort_value(row.standing)) if self.paper else rows

    @cached_property
    def ranges(self) -> TopRanges | None:
        return current_ranges(self.scoring.pk)

    def _ids(self, column: Column, start: int = 0, stop: int | None = None) -> list[int]:
        if self.view.is_filtered:
            keys = self._chosen if column is self.headline else self._chosen_keys(column)
            return list(keys.order_by(*BEST_FIRST).values_list("standing", flat=True)[start:stop])
        most = sys.maxsize if stop is None else stop - start
        return [pk for (pk,) in execute(IN_ORDER, self.scoring.pk, column.order, most, start)]

    def _chosen_keys(self, column: Column) -> QuerySet[SortKey]:
        keys = SortKey.objects.filter(scoring=self.scoring.pk, column=column.order, public=True)
        if self.view.runs == "best":
            # This subquery runs only for the rows that fill the page. SQLite would scan the table if it named
            # the scoring, and PostgreSQL would if it had no limit.
            its_own = Listing.objects.filter(self._filters, standing=OuterRef("standing"))
            if_best = its_own.filter(is_its_entrants_best(self._matching)).values("standing")[:1]
            return keys.filter(standing__in=if_best)
        return keys.filter(standing__in=self._matching.values("standing"))

    @property
    def _filters(self) -> Q:
        return Q(Q(column=self.headline.order, **self.view.wanted), *map(mentions, self.view.q.split()))

    @cached_property
    def _matching(self) -> QuerySet[Listing]:
        return Listing.objects.filter(self._filters, scoring=self.scoring.pk)

    @property
    def _chosen(self) -> QuerySet[Listing]:
        matching = self._matching
        return matching.filter(is_its_entrants_best(matching)) if self.view.runs == "best" else matching

    def _rows(self, ids: Sequence[int]) -> list[Row]:
        rows = self._published(ids)
        # The paper view has no ranks: it leaves out unfinished episodes, so a run could drop its bad tasks.
        if self.paper or not rows:
            return rows
        return _ranked(rows, ranks_of(self.scoring.pk, ids), self.ranges)

    def _published(self, ids: Sequence[int]) -> list[Row]:
        """Loads those of `ids` that are still published, since a run may have been withdrawn meanwhile."""
        return with_attempts([row for row in read_rows(ids) if row.standing.public], self.split)


def _ranked(rows: list[Row], ranks: Mapping[int, int], top: TopRanges | None) -> list[Row]:
    ranges = top.ranges if top else {}
    for row in rows:
        row.rank, row.rank_range = ranks.get(row.standing.id), ranges.get(row.standing.id)
    return rows


def with_ranks(standings: Sequence[Standing]) -> list[Row]:
    """Makes ranked rows of any standings that belong to one scoring."""
    if not standings:
        return []
    scoring_id, ids = standings[0].scoring_id, [standing.pk for standing in standings]
    rows = with_attempts([Row(each, each.submission) for each in standings], standings[0].submission.split)
    return _ranked(rows, ranks_of(scoring_id, ids), current_ranges(scoring_id))


def paper_scoring(split: Split) -> Scoring | None:
    """The latest scoring with the paper's scorer among those that led to the board, so none rolled back."""
    paper, current = split.track.paper, split.current_scoring
    if split.hidden or not paper or not current:
        return None
    while current and current.scorer != paper.scorer:
        current = current.based_on
    return current


def unpublished(split: Split, user: User) -> list[Row]:
    runs = Submission.objects.filter(own(user), split=split, withdrawn_at=None)
    standings = Standing.objects.filter(scoring=split.current_scoring_id, public=False, submission__in=runs)
    return with_attempts(read_rows(list(standings.values_list("id", flat=True)[:PAGE_SIZE])), split)


def baselines_to_come(split: Split) -> int:
    # Filters by status first, since few runs are active. Filtering by split would read every run on the
    # board.
    active = Submission.objects.filter(status__in=ACTIVE, owner=None, origin=Origin.BASELINE)
    return list(active.values_list("split", flat=True)).count(split.pk)
