from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache

from benchmark.dialogue import Json
from benchmark.scores.metrics import POOLINGS
from leaderboard.boards.board import Board, BoardOptions, unpublished
from leaderboard.boards.columns import DATE, Column, columns_of
from leaderboard.boards.comparison import LETTERS, Pair, RunComparison
from leaderboard.boards.searching import is_mentioned
from leaderboard.models import User
from leaderboard.web.api.comparison import comparison_for
from leaderboard.web.api.rows import ViewQuery
from scenes.base.errors import InputError

RUNS_OFFERED = 8


@never_cache
def show(request: HttpRequest) -> HttpResponse:
    try:
        comparison, sought = comparison_for(request), ViewQuery.chosen(request.GET).q
    except InputError as error:
        return render(request, "compare.html", {"error": error}, status=400 if request.GET else 200)
    metric, sides = comparison.metric, comparison.sides
    columns = columns_of(comparison.split.track, "all_episodes", comparison.pooling).values()
    context = {
        "comparison": comparison,
        "split": comparison.split,
        "metric": metric,
        "poolings": POOLINGS,
        "runs": [side.run for side in sides],
        "sides": [
            {
                "side": side,
                "without_it": len(sides) > 2 and _url(comparison, [s.run.pk for s in sides if s is not side]),
                "score": [metric.display(n) for n in (side.score.value, side.score.low, side.score.high)],
            }
            for side in sides
        ],
        "sought": sought,
        "has_space": len(sides) < len(LETTERS),
        "offers": _offers(request, comparison, sought) if len(sides) < len(LETTERS) else [],
        "pairs": [_in_words(comparison, pair) for pair in comparison.pairs],
        "numbers": [(column.label, _cells(comparison, column)) for column in columns if column is not DATE],
    }
    return render(request, "compare.html", context)


def _url(comparison: RunComparison, runs: Sequence[object]) -> str:
    query = {"run": list(map(str, runs)), "metric": comparison.metric.key, "pooling": comparison.pooling}
    return f"?{urlencode(query, doseq=True)}"


def _offers(request: HttpRequest, comparison: RunComparison, sought: str) -> list[Json]:
    """Runs that could be added: the reader's own unpublished ones, and the best on the board."""
    board = Board(comparison.split, BoardOptions(q=sought, pooling=comparison.pooling))
    own = unpublished(comparison.split, request.user) if isinstance(request.user, User) else []
    own = [row for row in own if all(is_mentioned(word, row.submission) for word in sought.split())]
    chosen = [side.run.pk for side in comparison.sides]
    return [
        {
            "row": row,
            "score": board.headline.show(row.standing),
            "url": _url(comparison, [*chosen, row.submission.pk]),
        }
        for rows in (own, board.best(RUNS_OFFERED + len(chosen)))
        for row in [row for row in rows if row.submission.pk not in chosen][:RUNS_OFFERED]
    ]


def _in_words(comparison: RunComparison, pair: Pair) -> Json:
    gap = pair.difference
    value, *bounds = (
        comparison.metric.display_gap(n) for n in (gap.value, gap.low, gap.high) if n is not None
    )
    return {"pair": pair, "gap": value, "interval": " to ".join(bounds)}


def _cells(comparison: RunComparison, column: Column) -> list[tuple[str, bool]]:
    """Each run's figure, and whether it alone is the best."""
    standings = [side.row.standing for side in comparison.sides]
    first, second, *_ = sorted(map(column.sort_value, standings))
    return [(column.show(each), column.sort_value(each) == first < second) for each in standings]
