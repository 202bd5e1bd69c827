"""The numbers in a board's row: how each is worked out, read, shown and sorted, for any track."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from operator import attrgetter
from typing import Any, Literal, TypeAlias

from django.db.models import BigIntegerField, Count, QuerySet, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from benchmark.dialogue import Json
from benchmark.scores.metrics import POOLINGS, Metric, Pooling, Tally, measure
from benchmark.scores.statistics import estimate
from benchmark.track import Track
from leaderboard.base.amounts import dollars, duration, rounded
from leaderboard.boards.rows import AnyStanding
from leaderboard.boards.searching import search_fields
from leaderboard.models import Scoring, Standing, Turn
from leaderboard.models.standings import FILTERED_BY

Scope: TypeAlias = Literal["all_episodes", "finished_only"]
LAST = 1e300


@dataclass(frozen=True, slots=True)
class Column:
    key: str
    label: str
    read: Callable[[AnyStanding], float | None]
    display: Callable[[float], str]
    higher_is_better: bool
    order: str  # the name of its sort keys
    metric: Metric | None = None  # for a score
    field: str = ""  # the field of `Standing`, for a column of what was spent
    is_shown_by_default: bool = True

    def show(self, standing: AnyStanding) -> str:
        return "\N{EN DASH}" if (value := self.read(standing)) is None else self.display(value)

    def sort_value(self, standing: AnyStanding) -> float:
        return _best_lowest(self.read(standing), higher_is_better=self.higher_is_better)


def _best_lowest(value: float | None, *, higher_is_better: bool) -> float:
    if value is None:
        return LAST
    return -value if higher_is_better else value


def rank_key(metric: Metric, scores: Json) -> float:
    return _best_lowest(metric.overall(scores), higher_is_better=metric.higher_is_better)


def _spent(key: str, label: str, field: str, display: Callable[[float], str]) -> Column:
    return Column(key, label, attrgetter(field), display, higher_is_better=False, order=key, field=field)


def interval_of(standing: AnyStanding, scope: Scope, pooling: Pooling) -> Sequence[float] | None:
    """The 95% interval of the headline metric."""
    bounds: Sequence[float] | None = standing.intervals.get(scope, {}).get(pooling)
    return bounds


def _finished(standing: AnyStanding) -> float | None:
    episodes: int | None = standing.scores["finished_only"]["episodes"]
    return episodes


def _timestamp(standing: AnyStanding) -> float | None:
    return standing.submitted_at.timestamp() if standing.submitted_at else None


COST = _spent("cost", "Cost per task", "cost_per_task_usd", dollars)
TOKENS = replace(_spent("tokens", "Tokens per task", "tokens_per_task", rounded), is_shown_by_default=False)
TIME = _spent("time", "Time per task", "seconds_per_task", duration)
SPENDING = {column.key: column for column in (COST, TOKENS, TIME)}
FINISHED = Column("finished", "Finished", _finished, str, higher_is_better=True, order="finished")
DATE = Column("date", "Date", _timestamp, str, True, order="date")


def spending_of(standing: AnyStanding) -> Json:
    return {column.field: column.read(standing) for column in SPENDING.values()}


def score_column(metric: Metric, scope: Scope, pooling: Pooling) -> Column:
    def read(standing: AnyStanding) -> float | None:
        value: float | None = standing.scores[scope][pooling][metric.key]
        return value

    return replace(measure_column(metric), read=read, order=f"{scope}.{pooling}.{metric.key}", metric=metric)


def measure_column(metric: Metric) -> Column:
    def read(standing: AnyStanding) -> float | None:
        value: float | None = standing.measures.get(metric.key)
        return value

    return Column(
        metric.key,
        metric.label,
        read,
        metric.display,
        metric.higher_is_better,
        metric.key,
        is_shown_by_default=metric.on_board,
    )


def columns_of(track: Track[Any], scope: Scope, pooling: Pooling) -> Mapping[str, Column]:
    scores = [score_column(metric, scope, pooling) for metric in track.metrics]
    columns = [*scores, *map(measure_column, track.measures), FINISHED, *SPENDING.values(), DATE]
    return {column.key: column for column in columns}


def headline_columns(scoring: Scoring) -> list[Column]:
    """The headline metric's columns: one for each pooling, and one for the paper view."""
    headline, track = scoring.headline, scoring.split.track
    columns = [score_column(headline, "all_episodes", pooling) for pooling in POOLINGS]
    if track.paper:
        columns.append(score_column(headline, "finished_only", track.paper.pooling))
    return columns


def sort_values(scoring: Scoring, standing: Standing) -> dict[str, float]:
    """The standing's value in each order that a board offers."""
    track = scoring.split.track
    columns = [c for pooling in POOLINGS for c in columns_of(track, "all_episodes", pooling).values()]
    return {column.order: column.sort_value(standing) for column in [*columns, *headline_columns(scoring)]}


def listing_fields(scoring: Scoring, standing: Standing) -> list[Json]:
    """The fields of each `Listing` of a published standing."""
    run = standing.submission
    team_id = None if run.anonymous else run.team_id
    owner_id = None if run.anonymous or team_id else run.owner_id
    # An anonymous run is grouped with no other, or the row that it replaced would reveal its owner.
    entrant = str(run.pk) if run.anonymous else f"{team_id} {owner_id} {run.model}"
    shared = {
        **{name: getattr(standing, name) for name in ("scoring_id", "tie_key", "submitted_at", "ranked")},
        **spending_of(standing),
        "standing_id": standing.pk,
        "tiebreak": standing.sort_key,
        "entrant": int.from_bytes(sha256(entrant.encode()).digest()[:8], signed=True),
        **{name: getattr(run, name) for name in FILTERED_BY},
        "owner_id": owner_id,
        "team_id": team_id,
        **search_fields(run),
    }
    return [shared | {"column": c.order, "value": c.sort_value(standing)} for c in headline_columns(scoring)]


def fields_from_tallies(scoring: Scoring, tallies: Mapping[str, Tally]) -> Json:
    def intervals(chosen: Mapping[str, Tally]) -> dict[str, Sequence[float | None] | None]:
        found = {pooling: estimate(scoring.headline, chosen, pooling) for pooling in POOLINGS}
        return {pooling: None if e.low is None else [e.low, e.high] for pooling, e in found.items()}

    finished = {name: tally for name, tally in tallies.items() if tally.finished}
    overall = intervals(tallies)
    return {
        "measures": measure(scoring.split.track.measures, list(tallies.values())),
        "intervals": {
            "all_episodes": overall,
            "finished_only": overall if len(finished) == len(tallies) else intervals(finished),
        },
    }


def fields_from_turns(turns: QuerySet[Turn]) -> Json:
    """Spending per task that has a reply. A total is unknown if any reply's part of it is."""
    tokens = [Cast(KT(f"usage__{kind}_tokens"), BigIntegerField()) for kind in ("input", "output")]
    totals = turns.aggregate(
        turns=Count("id"),
        tasks=Count("episode", distinct=True),
        priced=Count("cost_usd"),
        counted=Count("usage"),
        usd=Sum("cost_usd"),
        waited_s=Sum("seconds"),
        tokens=Sum(tokens[0] + tokens[1]),
    )

    def per_task(total: str, *, known: bool) -> float | None:
        return float(totals[total]) / totals["tasks"] if known and totals["turns"] else None

    return {
        "cost_per_task_usd": per_task("usd", known=totals["priced"] == totals["turns"]),
        "tokens_per_task": per_task("tokens", known=totals["counted"] == totals["turns"]),
        "seconds_per_task": per_task("waited_s", known=bool(totals["waited_s"])),
    }
