"""Words and numbers on a submission's page."""

from collections.abc import Sequence

from django import template

from benchmark import analysis
from benchmark.dialogue import Json
from benchmark.scores.metrics import Metric

register = template.Library()
DASH = "\N{EN DASH}"


@register.filter
def shown_as(value: float | None, metric: Metric) -> str:
    return metric.display(value)


@register.filter
def share(value: object) -> str:
    return f"{value:.2%}" if isinstance(value, int | float) else DASH


@register.filter
def centimetres(metres: object) -> str:
    return f"{100 * metres:.1f} cm" if isinstance(metres, int | float) else DASH


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def tool_name(name: str) -> str:
    return "Tools that do not exist" if name == analysis.UNKNOWN else name


@register.filter
def total(rows: Sequence[Json], key: str) -> int:
    return sum(row[key] for row in rows)


@register.filter
def range_of_episodes(episodes: Sequence[Json], metric: Metric) -> list[Json]:
    """The best, the median and the worst that were played, each with its `place`."""
    played = [row for row in episodes if "id" in row and row["score"] is not None]
    played.sort(key=lambda row: row["score"], reverse=metric.higher_is_better)
    places = {len(played) // 2: "Middling", len(played) - 1: "Worst", 0: "Best"} if played else {}
    return [played[index] | {"place": place} for index, place in sorted(places.items())]
