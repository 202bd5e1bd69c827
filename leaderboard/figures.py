"""Plotly figures, as the JSON that plotly.js draws."""

from collections.abc import Sequence
from html import escape

from benchmark.dialogue import Json
from benchmark.metrics import Metric
from leaderboard.selectors.board import Row

BARS = 12
LABEL_LENGTH = 28
RANKED_COLOR, UNRANKED_COLOR = "#0b7a75", "#9aa5b1"


def headline_bars(metric: Metric, rows: Sequence[Row]) -> Json:
    rows = rows[:BARS]
    values = [row.standing.scores["all_episodes"][metric.pooling][metric.key] for row in rows]
    places = list(range(len(rows)))  # not the names, since two runs may share one
    return {
        "data": [
            {
                "type": "bar",
                "orientation": "h",
                "x": values,
                "y": places,
                "text": list(map(metric.display, values)),
                "textposition": "outside",
                "cliponaxis": False,
                "hoverinfo": "skip",
                "marker": {"color": [RANKED_COLOR if row.rank else UNRANKED_COLOR for row in rows]},
            }
        ],
        "layout": {
            "height": 70 + 34 * len(rows),
            "margin": {"t": 8, "r": 56, "b": 44, "l": 8, "pad": 6},
            "xaxis": {
                "title": {"text": escape(metric.label)},
                "tickformat": "~%" if metric.unit == "share" else "",
                "rangemode": "nonnegative",
                "gridcolor": "rgba(128,128,128,0.2)",
                "zeroline": False,
                "fixedrange": True,
            },
            "yaxis": {
                "tickvals": places,
                "ticktext": [_label(row.submission.name) for row in rows],
                "autorange": "reversed",
                "automargin": True,
                "fixedrange": True,
            },
        },
    }


def _label(name: str) -> str:
    """Plotly reads labels as HTML."""
    short = name if len(name) <= LABEL_LENGTH else name[: LABEL_LENGTH - 1] + "\N{HORIZONTAL ELLIPSIS}"
    return escape(short, quote=False)
