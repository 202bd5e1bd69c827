"""Figures of a board's rows, or a paper's: who is best, and at what cost."""

from collections.abc import Mapping, Sequence

from benchmark.dialogue import Json
from benchmark.scores.metrics import Metric, Pooling
from benchmark.scores.pareto import pareto_front
from leaderboard.boards.colours import NEUTRAL, colour_of, styles_of
from leaderboard.boards.columns import COST, Column, Scope, interval_of, score_column
from leaderboard.boards.reported import REPORTED
from leaderboard.boards.rows import Row
from leaderboard.models.submissions import OWN_PRICE_SOURCES
from leaderboard.web.figures.specs import figure, label, no_figure
from leaderboard.web.figures.spending_axis import SpendingAxis

BARS = 12
POINTS = 50
NAMES_IN_LEGEND = 8
FADED = 0.4  # the opacity of what is not ranked


def score_axis(metric: Metric, title: str) -> Json:
    ticks = {"tickformat": "~%"} if metric.unit == "share" else {"ticksuffix": f" {metric.unit}"}
    return {"title": {"text": label(title, 80)}, **ticks}


def names_axis(names: Sequence[str]) -> Json:
    """Rows are placed by index, since two runs may share a name."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [label(name, 26) for name in names],
        "range": [len(names) - 0.4, -0.6],
        "showgrid": False,
    }


def headline_bars(rows: Sequence[Row], metric: Metric, scope: Scope, pooling: Pooling) -> Json:
    column = score_column(metric, scope, pooling)
    scored = [(row, value) for row in rows if (value := column.read(row.standing)) is not None]
    if not scored:
        return no_figure("No run has a score here yet.")
    runs, values = [row.submission for row, _ in scored], [value for _, value in scored]
    names, places = [row.submission.name for row, _ in scored], list(range(len(scored)))
    intervals = [interval_of(row.standing, scope, pooling) for row, _ in scored]
    ends = [bounds or (value, value) for bounds, value in zip(intervals, values, strict=True)]
    mixed = any(run.origin != REPORTED for run in runs)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": places,
        "width": min(0.62, len(scored) / 10),
        "hovertext": [_hover(row, column) for row, _ in scored],
        "hoverinfo": "text",
        "marker": {
            "color": [colour_of(run.model) for run in runs],
            "opacity": [1 if run.is_ranked else FADED for run in runs],
            "pattern": {"shape": ["/" * (mixed and run.origin == REPORTED) for run in runs], "solidity": 0.6},
        },
    }
    bounded = [(place, values[place], bounds) for place, bounds in enumerate(intervals) if bounds]
    whiskers = {
        "type": "scatter",
        "mode": "markers",
        "x": [value for _, value, _ in bounded],
        "y": [place for place, _, _ in bounded],
        "marker": {"opacity": 0},
        "hoverinfo": "skip",
        "error_x": {
            "array": [high - value for _, value, (_, high) in bounded],
            "arrayminus": [value - low for _, value, (low, _) in bounded],
            "thickness": 1.5,
            "width": 4,
        },
    }
    numbers = {
        "type": "scatter",
        "mode": "text",
        "x": [high for _, high in ends],
        "y": places,
        "text": [label(f"\N{EN SPACE}{metric.display(value)}") for value in values],
        "textposition": "middle right",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    layout = {
        "height": max(380, 70 + 26 * len(scored)),
        "showlegend": False,
        "margin": {"r": 52},
        "xaxis": score_axis(metric, f"{metric.label}, {pooling}")
        | {"range": [0, 1.02 * max(high for _, high in ends) or 1]},
        "yaxis": names_axis(names),
    }
    return figure(
        [bars, whiskers, numbers],
        layout,
        alt=f"{metric.label} as bars. {names[0]} is first, with {metric.display(values[0])}.",
        columns=["Run", metric.label, "95% interval, from", "to"],
        rows=[
            [name, *map(metric.display, [value, *(bounds or (None, None))])]
            for name, value, bounds in zip(names, values, intervals, strict=True)
        ],
    )


def metric_bars(rows: Sequence[Row], metrics: Sequence[Metric], scope: Scope, pooling: Pooling) -> Json:
    """A value that is not known has no bar and no number, where a zero has its number."""
    columns = [score_column(metric, scope, pooling) for metric in metrics]
    rows = [row for row in rows if any(column.read(row.standing) is not None for column in columns)]
    traces = []
    for row, style in zip(rows, styles_of(row.submission.model for row in rows), strict=True):
        values = [column.read(row.standing) for column in columns]
        traces.append(
            {
                "type": "bar",
                "name": label(row.submission.name),
                "orientation": "h",
                "x": values,
                "y": [label(metric.label) for metric in metrics],
                "text": ["" if value is None else label(metrics[0].display(value)) for value in values],
                "textposition": "outside",
                "constraintext": "none",
                "cliponaxis": False,
                "hoverinfo": "name+text",
                "marker": {"color": style.colour, "pattern": {"shape": style.pattern}},
            }
        )
    return figure(
        traces,
        {
            "height": 180 + 18 * len(rows) * len(metrics),
            "margin": {"r": 44},
            "xaxis": score_axis(metrics[0], f"{metrics[0].group or 'Score'}, {pooling}"),
            "yaxis": {"autorange": "reversed"},
        },
        alt=f"{', '.join(metric.label for metric in metrics)} for each model, as bars.",
        columns=["Run", *(metric.label for metric in metrics)],
        rows=[[row.submission.name, *(column.show(row.standing) for column in columns)] for row in rows],
    )


def score_against(
    spending: Column, rows: Sequence[Row], metric: Metric, scope: Scope, pooling: Pooling
) -> Json:
    """Rows that spent an unknown amount are left out."""
    column = score_column(metric, scope, pooling)
    read = [(row, spending.read(row.standing), column.read(row.standing)) for row in rows]
    points = [(row, x, y) for row, x, y in read if x is not None and y is not None]
    if not points:
        return no_figure(f"No run here has a known {spending.label.lower()}.")
    sign = 1 if metric.higher_is_better else -1
    front = pareto_front(
        {i: (x, sign * y) for i, (row, x, y) in enumerate(points) if row.submission.is_ranked}
    )
    axis = SpendingAxis(spending, [x for _, x, _ in points])
    line = {
        "type": "scatter",
        "mode": "lines",
        "name": "Pareto front",
        "showlegend": False,
        "x": [axis.place(points[index][1]) for index in front],
        "y": [points[index][2] for index in front],
        "line": {"color": NEUTRAL, "dash": "dash", "width": 1.5},
        "hoverinfo": "skip",
    }
    top = 1.15 * max(y for _, _, y in points) or 1
    sides = _sides({i: (axis.share(points[i][1]), points[i][2] / top) for i in reversed(front)})
    dots, mixed = [], any(row.submission.origin != REPORTED for row, _, _ in points)
    styles = styles_of(row.submission.model for row, _, _ in points)
    for index, ((row, x, y), style) in enumerate(zip(points, styles, strict=True)):
        own_prices = spending is COST and row.submission.price_source in OWN_PRICE_SOURCES
        dagger = "\N{DAGGER}" * (mixed and row.submission.origin == REPORTED)
        dots.append(
            {
                "type": "scatter",
                "mode": "markers+text" if index in sides else "markers",
                "name": label(row.submission.name, 22) + dagger,
                "x": [axis.place(x)],
                "y": [y],
                "text": [label(row.submission.name, 26) + dagger],
                "textposition": sides.get(index, "top left"),
                "showlegend": index not in sides,
                "cliponaxis": False,
                "hovertext": [_hover(row, column, spending)],
                "hoverinfo": "text",
                "opacity": 1 if row.submission.is_ranked else FADED,
                "marker": {
                    "color": style.colour,
                    "symbol": style.symbol + "-open" * own_prices,
                    "size": 12 if index in front else 9,
                    "line": {"width": 2 * own_prices},
                },
            }
        )
    layout = {
        "showlegend": 0 < len(points) - len(sides) <= NAMES_IN_LEGEND,
        "legend": {"font": {"size": 11}, "itemclick": False, "itemdoubleclick": False},
        **axis.layout(),
        "yaxis": score_axis(metric, f"{metric.label}, {pooling}") | {"range": [0, top]},
    }
    on_front = ", ".join(points[index][0].submission.name for index in front) or "no ranked run"
    return figure(
        [line, *dots],
        layout,
        alt=f"{metric.label} against {spending.label.lower()}. The Pareto front is: {on_front}.",
        columns=["Run", spending.label, metric.label, "On the front"],
        rows=[
            [row.submission.name, spending.display(x), metric.display(y), "yes" if index in front else "no"]
            for index, (row, x, y) in enumerate(points)
        ],
    )


def _sides(places: Mapping[int, tuple[float, float]]) -> dict[int, str]:
    """On which side of each point its name goes.

    `places` are shares of the axes. Names that collide are left out.
    """
    sides: dict[int, str] = {}
    for index, (across, up) in places.items():
        offered = ["top left"] * (across > 0.4) + ["bottom right" if up > 0.06 else "middle right"] * (
            across < 0.55
        )
        taken = {side.split()[1] for other, side in sides.items() if abs(places[other][1] - up) < 0.1}
        if free := [side for side in offered if side.split()[1] not in taken]:
            sides[index] = free[0]
    return sides


def _hover(row: Row, *columns: Column) -> str:
    run = row.submission
    lines = [run.name, *(f"{column.label}: {column.show(row.standing)}" for column in columns)]
    if run.origin == REPORTED:
        lines.append(f"As reported. {run.description}")
    return "<br>".join(label(line, 100) for line in lines)
