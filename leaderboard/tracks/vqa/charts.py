from collections.abc import Mapping, Sequence

from benchmark.dialogue import Json
from benchmark.vqa.analysis import UNPARSED
from benchmark.vqa.kinds import SCORED_TYPES, TITLE_OF
from leaderboard.boards.colours import NEUTRAL
from leaderboard.web.figures.behaviour import Chart, Series, bar_layout, percent
from leaderboard.web.figures.specs import figure

ROW_PX = 21
SHARE_AXIS = {"tickformat": ".0%", "rangemode": "tozero"}


def _by_type(series: Sequence[Series]) -> Json:
    """Accuracy by type of question, as dots, since 29 groups of bars would not fit a screen."""
    chance = {TITLE_OF[row["type"]]: row["chance"] for run in series for row in run.data["by_type"]}
    names = [TITLE_OF[name] for name in SCORED_TYPES if TITLE_OF[name] in chance]
    traces = [_ticks("chance", names, [chance[name] for name in names])]
    for run in series:
        rows = run.data["by_type"]
        dots = run.line(
            mode="markers",
            y=[TITLE_OF[row["type"]] for row in rows],
            x=[row["accuracy"] for row in rows],
            customdata=[[row["correct"], row["questions"]] for row in rows],
            hovertemplate="%{x:.1%} (%{customdata[0]:,} of %{customdata[1]:,})",
        )
        traces.append(dots | {"marker": run.marker(9), "cliponaxis": False})
    layout = bar_layout(names, series, SHARE_AXIS | {"title": {"text": "Accuracy"}, "range": [-0.02, 1.02]})
    layout["yaxis"] |= {"showgrid": True, "tickfont": {"size": 11}}
    return figure(
        traces,
        layout | {"height": max(300, 110 + ROW_PX * len(names)), "showlegend": True},
        alt=f"Accuracy on each of {len(names)} types of question, beside what guessing would score.",
        columns=["Run", "Type", "Category", "Accuracy", "Chance", "Questions"],
        rows=[
            [run.name, r["type"], r["category"], percent(r["accuracy"]), percent(r["chance"]), r["questions"]]
            for run in series
            for r in run.data["by_type"]
        ],
    )


def _letters(series: Sequence[Series]) -> Json:
    def shares(run: Series, key: str) -> dict[str, float]:
        total = sum(row[key] for row in run.data["letters"])
        return {row["letter"]: row[key] / total for row in run.data["letters"]}

    given, right = [shares(run, "given") for run in series], shares(series[0], "right")
    names = sorted(set[str]().union(*given))
    traces = [
        run.bars(y=names, x=[own.get(name, 0) for name in names], hovertemplate="%{x:.1%}")
        for run, own in zip(series, given, strict=True)
    ]
    letters = [name for name in names if name != UNPARSED]
    traces.append(_ticks("in the key", letters, [right.get(letter, 0) for letter in letters]))
    return figure(
        traces,
        bar_layout(names, series, SHARE_AXIS | {"title": {"text": "Share of replies"}})
        | {"showlegend": True},
        alt="How often each letter was given, beside how often it is the right one.",
        columns=["Run", "Letter", "Given", "Right"],
        rows=[
            [run.name, name, percent(own.get(name, 0)), percent(right.get(name, 0))]
            for run, own in zip(series, given, strict=True)
            for name in names
        ],
    )


def _ticks(name: str, rows: Sequence[str], shares: Sequence[float]) -> Json:
    marker = {"symbol": "line-ns-open", "size": 15, "color": NEUTRAL, "line": {"width": 2}}
    place = {"y": rows, "x": shares, "hovertemplate": "%{x:.1%}"}
    return {"type": "scatter", "mode": "markers", "name": name, "marker": marker, **place}


CHARTS: Mapping[str, Chart] = {
    "accuracy-by-type": Chart(
        "Accuracy by type",
        "A type with few questions is noisy: hover for its count.",
        lambda run: run.of_track.get("by_type"),
        _by_type,
    ),
    "letters": Chart(
        "Letters given",
        "A favourite letter is a sign of guessing. “None” is a reply that chose no option.",
        lambda run: run.of_track.get("letters"),
        _letters,
    ),
}
