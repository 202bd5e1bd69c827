from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

from django.db.models import Q, QuerySet

from benchmark.metrics import Pooling
from benchmark.pareto import pareto_front
from leaderboard.columns import LAST, Column, Scope, columns_of
from leaderboard.models import RankRanges, Scoring, SortKey, Split, Standing, User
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
        if self.view.is_filtered:
            return len(self._chosen)
        return Standing.objects.filter(scoring=self.scoring, public=True).count()

    def __getitem__(self, part: slice) -> list[Row]:
        if not isinstance(part, slice):  # Templates try each attribute's name as a key first.
            raise TypeError("A board is read in slices.")
        return self._rows(self._ids(self.sorted_by, part))

    def __iter__(self) -> Iterator[Row]:
        ids = self._ids(self.sorted_by, slice(None))
        for start in range(0, len(ids), BATCH_SIZE):
            yield from self._rows(ids[start : start + BATCH_SIZE])

    def best(self, count: int) -> list[Row]:
        return self._rows(self._ids(self.headline, slice(count)))

    def best_and_cheapest(self, count: int, spending: Column) -> list[Row]:
        """Of the rows that spent something: the best, and all on the Pareto front however far down."""
        spent = dict(
            self._keys(spending).filter(value__gt=0, value__lt=LAST).values_list("standing", "value")
        )
        scores = dict(self._keys(self.headline).values_list("standing", "value"))
        ids = [pk for pk in scores if pk in spent and (not self.view.is_filtered or pk in self._chosen)]
        unranked = Standing.objects.filter(scoring=self.scoring, public=True, ranked=False)
        rivals = set(ids) - set(unranked.values_list("id", flat=True))
        front = pareto_front({pk: (spent[pk], -scores[pk]) for pk in ids if pk in rivals})
        return self._rows(list(dict.fromkeys([*ids[:count], *front])))

    @cached_property
    def ranges(self) -> RankRanges | None:
        return current_ranges(self.scoring.pk)

    def _keys(self, column: Column) -> QuerySet[SortKey]:
        """Reading these takes an index alone."""
        keys = SortKey.objects.filter(scoring=self.scoring, column=column.order, public=True)
        return keys.order_by("value", "tiebreak", "submitted_at", "standing_id")

    def _ids(self, column: Column, part: slice) -> list[int]:
        ids = self._keys(column).values_list("standing", flat=True)
        return [pk for pk in ids if pk in self._chosen][part] if self.view.is_filtered else list(ids[part])

    @cached_property
    def _chosen(self) -> set[int]:
        """The standings that pass the filters."""
        runs = Submission.objects.filter(*map(_mentions, self.view.q.split()), split=self.split)
        if self.view.origin:
            runs = runs.filter(origin=self.view.origin)
        if self.view.open_weights:
            runs = runs.filter(open_weights=True)
        rows = Standing.objects.filter(scoring=self.scoring, public=True, submission__in=runs).order_by()
        return (
            self._best_of_each(rows) if self.view.runs == "best" else set(rows.values_list("id", flat=True))
        )

    def _best_of_each(self, rows: QuerySet[Standing]) -> set[int]:
        order = self._keys(self.headline).values_list("standing", flat=True)
        places = {pk: place for place, pk in enumerate(order)}
        fields = (f"submission__{name}" for name in ("anonymous", "team", "owner", "model"))
        best: dict[object, tuple[bool, float, int]] = {}
        for pk, ranked, anonymous, team, owner, model in rows.values_list("id", "ranked", *fields):
            # An anonymous run stands alone, or the row that it replaced would name its owner.
            entrant = pk if anonymous else (team, None if team else owner, model)
            merit = (not ranked, places.get(pk, LAST), pk)
            best[entrant] = min(best.get(entrant, merit), merit)
        return {pk for _, _, pk in best.values()}

    def _rows(self, ids: Sequence[int]) -> list[Row]:
        found = _shown(Standing.objects.filter(public=True)).order_by().in_bulk(ids)
        standings = [found[pk] for pk in ids if pk in found]
        if self.paper:  # Leaving out unfinished episodes lets a run drop its bad tasks.
            return [Row(None, standing) for standing in standings]
        return _ranked(standings, self.ranges) if standings else []


def _mentions(word: str) -> Q:
    """Only what a row shows is searched."""
    byline = Q(team__name__icontains=word) | Q(team=None, owner__username__icontains=word)
    own_words = Q(name__icontains=word) | Q(model__icontains=word) | Q(provider__icontains=word)
    return own_words | (Q(anonymous=False) & byline)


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
