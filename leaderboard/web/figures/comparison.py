from benchmark.dialogue import Json
from leaderboard.boards.colours import NEUTRAL, colour_of
from leaderboard.boards.comparison import RunComparison
from leaderboard.web.figures.board import names_axis, score_axis
from leaderboard.web.figures.specs import figure, label, no_figure

MARKS = ("circle", "square-open", "x", "diamond-open")  # Runs of one model share a colour.


def differences(comparison: RunComparison) -> Json:
    """Each pair's gap and its interval, in the colour of the better run where there is one."""
    metric, pairs = comparison.metric, comparison.pairs
    names = [f"{pair.first.letter} \N{MINUS SIGN} {pair.second.letter}" for pair in pairs]
    gaps = [(pair.difference.value or 0.0, pair.difference.low, pair.difference.high) for pair in pairs]
    words = [[None if number is None else metric.display_gap(number) for number in gap] for gap in gaps]
    dots = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [value for value, _, _ in gaps],
        "y": list(range(len(pairs))),
        "text": [label(value or "") for value, _, _ in words],
        "textposition": "top center",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "marker": {
            "size": 12,
            "color": [colour_of(p.better.run.model) if p.better else NEUTRAL for p in pairs],
        },
        "error_x": {
            "array": [None if high is None else high - value for value, _, high in gaps],
            "arrayminus": [None if low is None else value - low for value, low, _ in gaps],
            "visible": gaps[0][1] is not None,
            "width": 5,
        },
    }
    reach = 1.15 * max(abs(number or 0) for gap in gaps for number in gap) or 0.01
    axis = score_axis(metric, f"Difference in {metric.label}, {comparison.pooling}")
    layout = {
        "height": 380 if comparison.tasks else 110 + 45 * len(pairs),
        "xaxis": axis | {"zeroline": True, "range": [-reach, reach]},
        "yaxis": names_axis(names),
    }
    return figure(
        [dots],
        layout,
        alt=f"The difference in {metric.label} for each pair of runs, against a line at zero.",
        columns=["Pair", "Difference", "95% interval, from", "to"],
        rows=[[name, *gap] for name, gap in zip(names, words, strict=True)],
    )


def task_by_task(comparison: RunComparison) -> Json:
    if comparison.tasks is None:
        return no_figure("This split's tasks are hidden, so only totals are shown.")
    metric, sides = comparison.metric, comparison.sides
    tasks = sorted(comparison.tasks.items(), key=lambda task: -sum(score or 0 for score in task[1]))
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": label(side.title),
            "x": list(range(1, len(tasks) + 1)),
            "y": [scores[index] for _, scores in tasks],
            "hovertext": [label(f"{name}: {metric.display(scores[index])}", 80) for name, scores in tasks],
            "hoverinfo": "name+text",
            "cliponaxis": False,
            "marker": {"color": colour_of(side.run.model), "symbol": MARKS[index], "size": 7},
        }
        for index, side in enumerate(sides)
    ]
    layout = {
        "xaxis": {
            "title": {"text": "Tasks, from the highest mean score"},
            "showticklabels": False,
            "showgrid": False,
        },
        "yaxis": score_axis(metric, metric.label) | {"rangemode": "tozero"},
    }
    return figure(
        traces,
        layout,
        alt=f"Each run's {metric.label} on each of {len(tasks)} tasks.",
        columns=["Task", *(side.title for side in sides)],
        rows=[[name, *map(metric.display, scores)] for name, scores in tasks],
    )


FIGURES = {"differences": differences, "tasks": task_by_task}
