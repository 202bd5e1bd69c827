"""Figures of how runs drove."""

from collections.abc import Mapping, Sequence

from benchmark.dialogue import Json
from leaderboard.web.figures.behaviour import Chart, Series, bar_layout, percent
from leaderboard.web.figures.specs import figure


def _shares(
    series: Sequence[Series], *, key: str, name: str, count: str, of: str | None = None, axis: str, alt: str
) -> Json:
    """A bar for each row under `key`: its `count` as a share of its own `of`, or else of all rows' counts."""
    traces, rows = [], []
    for run in series:
        found = run.data[key]
        totals = [row[of] if of else sum(other[count] for other in found) for row in found]
        shares = [row[count] / total for row, total in zip(found, totals, strict=True)]
        traces.append(run.bars(y=[row[name] for row in found], x=shares, hovertemplate="%{x:.1%}"))
        rows += [
            [run.name, row[name], row[count], total, percent(share)]
            for row, total, share in zip(found, totals, shares, strict=True)
        ]
    names = list(dict.fromkeys(each for trace in traces for each in trace["y"]))
    layout = bar_layout(names, series, {"title": {"text": axis}, "tickformat": ".0%", "range": [0, 1]})
    return figure(
        traces, layout, alt=alt, columns=["Run", name.capitalize(), "Count", "Of", "Share"], rows=rows
    )


def _chart(title: str, caption: str, *, on_hidden_splits: bool = True, **bars: str) -> Chart:
    def draw(series: Sequence[Series]) -> Json:
        return _shares(series, alt=f"{title}, as bars.", **bars)

    return Chart(title, caption, lambda run: run.of_track.get(bars["key"]), draw, on_hidden_splits)


CHARTS: Mapping[str, Chart] = {
    "outcomes": _chart(
        "How drives ended",
        "A collision does not end a drive.",
        key="outcomes",
        name="outcome",
        count="episodes",
        axis="Share of scenarios",
    ),
    "actions": _chart(
        "Actions chosen",
        "An unreadable reply is driven as KEEP_STRAIGHT.",
        key="actions",
        name="action",
        count="decisions",
        axis="Share of decisions",
    ),
    "situations": _chart(
        "Safe arrival by situation",
        "A generated safety-critical scenario is named after its hazard.",
        on_hidden_splits=False,
        key="situations",
        name="situation",
        count="safe_arrivals",
        of="episodes",
        axis="Safe arrival",
    ),
}
