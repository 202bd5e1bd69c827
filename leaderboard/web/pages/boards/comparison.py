from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from benchmark.dialogue import Json
from benchmark.scores.metrics import POOLINGS
from leaderboard.boards.columns import DATE, Column, columns_of
from leaderboard.boards.comparison import Pair, RunComparison
from leaderboard.web.api.comparison import comparison_for
from scenes.base.errors import InputError


@never_cache
def show(request: HttpRequest) -> HttpResponse:
    try:
        comparison = comparison_for(request)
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
                "score": [metric.display(n) for n in (side.score.value, side.score.low, side.score.high)],
            }
            for side in sides
        ],
        "pairs": [_in_words(comparison, pair) for pair in comparison.pairs],
        "numbers": [(column.label, _cells(comparison, column)) for column in columns if column is not DATE],
    }
    return render(request, "compare.html", context)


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
