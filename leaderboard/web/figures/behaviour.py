"""Figures of what runs did, for any track."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

from benchmark.analysis import MIN_HIDDEN_TASKS
from benchmark.dialogue import Json
from benchmark.scores.metrics import Pooling
from leaderboard.boards.analyses import Analysed
from leaderboard.boards.colours import NEUTRAL, Style, styles_of
from leaderboard.web.figures.specs import figure, label, no_figure

NO_TURNS = "This needs the episodes' turns, which are not on record."
TOO_FEW = f"On a hidden split, no figure rests on fewer than {MIN_HIDDEN_TASKS} tasks."
NOT_READY = {
    "unscored": "There is no figure until the run has been scored.",
    "pending": "This figure is still being worked out. Come back in a moment.",
    "unavailable": "This figure could not be worked out under the current scoring.",
}
KIND_COLOURS = ("#1f8f89", "#a3d5cf", "#4b5bb5", "#f07fa8")  # No model has these; lightness tells them apart.
PLOT_PX, PANEL_PX, LEGEND_LINE_PX = 380, 130, 16


@dataclass(frozen=True, slots=True)
class Series:
    """One run's part in a figure."""

    name: str
    style: Style
    data: Json
    pooling: Pooling = "macro"  # the reader's choice, for a figure that has both

    def line(self, **trace: object) -> Json:
        look = {"color": self.style.colour, "dash": self.style.dash, "width": 2}
        return {"type": "scatter", "mode": "lines", "name": label(self.name, 32), "line": look, **trace}

    def marker(self, size: int) -> Json:
        return {"color": self.style.colour, "symbol": self.style.symbol, "size": size}

    def bars(self, **trace: object) -> Json:
        hatching = {"shape": self.style.pattern, "fillmode": "overlay", "fgcolor": "#fff", "fgopacity": 0.8}
        look = {"color": self.style.colour, "pattern": hatching}
        return {"type": "bar", "orientation": "h", "name": label(self.name, 32), "marker": look, **trace}


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    caption: str
    data_of: Callable[[Analysed], object]  # returns something false for a run that has nothing to show
    draw: Callable[[Sequence[Series]], Json]
    on_hidden_splits: bool = True

    def of(self, runs: Sequence[Analysed], pooling: Pooling = "macro") -> Json:
        if not runs:
            return no_figure("There are no runs to show yet.")
        if runs[0].aggregates_only and not self.on_hidden_splits:
            return no_figure("This would describe a hidden split's tasks.")
        styles = styles_of(run.submission.model for run in runs)
        names = _told_apart([run.submission.name for run in runs])
        series = [
            Series(name, style, run.summary | run.of_track, pooling)
            for run, name, style in zip(runs, names, styles, strict=True)
            if run.summary and self.data_of(run)
        ]
        if not series:
            return no_figure(_why_empty(runs[0]))
        drawn = self.draw(series)
        layout = drawn["layout"]
        # A lone series needs its name too, when others were left out.
        if layout.setdefault("showlegend", len(runs) > 1):
            layout["legend"] = {"tracegroupgap": 0}
        layout["height"] = layout.get("height", PLOT_PX) + LEGEND_LINE_PX * (len(runs) - 1)
        return drawn


def _told_apart(names: Sequence[str]) -> list[str]:
    """Numbers the names that are alike. The number goes first, since labels are cut at the end."""
    return (
        [f"{n}. {name}" for n, name in enumerate(names, 1)] if len(set(names)) < len(names) else list(names)
    )


def _why_empty(run: Analysed) -> str:
    if not run.summary:
        return NOT_READY[run.state]
    return TOO_FEW if run.aggregates_only else NO_TURNS


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.2%}"


def bar_layout(names: Sequence[str], series: Sequence[Series], xaxis: Json) -> Json:
    """For horizontal bars, with the first name and the first series on top."""
    return {
        "xaxis": xaxis,
        "yaxis": {
            "type": "category",
            "autorange": "reversed",
            "showgrid": False,
            "dtick": 1,
            "ticklabelstandoff": 5,
        },
        "height": max(PLOT_PX, 90 + len(names) * (8 + 10 * len(series))),
        "hovermode": "y unified",
        "bargap": 0.55 if len(names) * len(series) < 8 else 0.3,
    }


def _calls_per_turn(series: Sequence[Series]) -> Json:
    """A panel for each run.

    Calls are divided by all the run's episodes, so the stack falls as episodes end.
    """
    kinds = list(
        dict.fromkeys(kind["kind"] for run in series for kind in run.data["calls_per_turn"]["kinds"])
    )
    colours, share = dict(zip(kinds, cycle(KIND_COLOURS))), 1 / len(series)
    traces: list[Json] = []
    rows, several = [], len(series) > 1
    layout: Json = {
        "barmode": "stack",
        "bargap": 0.12,
        "hovermode": "x unified",
        "annotations": [],
        "showlegend": True,
    }
    for number, run in enumerate(series):
        per_turn, episodes = run.data["calls_per_turn"], run.data["episodes_with_turns"]
        calls_axis, running_axis = (f"{2 * number + 1}" if number else ""), f"{2 * number + 2}"
        calls = {kind["kind"]: [count / episodes for count in kind["calls"]] for kind in per_turn["kinds"]}
        for kind, heights in calls.items():
            traces.append({
                "type": "bar", "name": kind, "legendgroup": kind, "x": per_turn["turns"], "y": heights,
                "showlegend": not any(trace["name"] == kind for trace in traces),
                "yaxis": f"y{calls_axis}", "marker": {"color": colours[kind]}, "hovertemplate": "%{y:.2f}",
            })  # fmt: skip
        traces.append({
            "type": "scatter", "mode": "lines", "name": "episodes running", "legendgroup": "running",
            "x": per_turn["turns"], "y": per_turn["episodes_running"], "showlegend": number == 0,
            "yaxis": f"y{running_axis}", "line": {"color": NEUTRAL, "width": 2, "shape": "hvh"},
        })  # fmt: skip
        top = 1 - number * share - several * 0.22 * share
        layout[f"yaxis{calls_axis}"] = {
            "domain": [max(0.0, 1 - (number + 1) * share), top],
            "title": {"text": "Calls" if several else "Calls per episode"},
            "rangemode": "tozero",
        }
        layout[f"yaxis{running_axis}"] = {
            "overlaying": f"y{calls_axis}", "side": "right", "showgrid": False, "range": [0, 1.05 * episodes],
            "tickmode": "array", "tickvals": [0, episodes], "title": {"text": "Running"},
        }  # fmt: skip
        if several:
            place = {
                "xref": "paper",
                "yref": "paper",
                "x": 0,
                "y": top,
                "xanchor": "left",
                "yanchor": "bottom",
            }
            dot = f'<span style="color:{run.style.colour}">\N{BLACK CIRCLE}</span>'
            layout["annotations"].append(
                {"text": f"{dot} <b>{label(run.name)}</b>", "showarrow": False, **place}
            )
        for index, (turn, running) in enumerate(
            zip(per_turn["turns"], per_turn["episodes_running"], strict=True)
        ):
            rows.append(
                [run.name, turn, running, *(round(calls[k][index], 3) if k in calls else 0 for k in kinds)]
            )
    last_turn = max(run.data["calls_per_turn"]["turns"][-1] for run in series)
    layout["xaxis"] = turn_axis(last_turn) | {"anchor": f"y{calls_axis}", "range": [0.4, last_turn + 0.6]}
    layout["height"] = max(PLOT_PX, 80 + PANEL_PX * len(series))
    alt = "Tool calls in each turn, stacked by kind, with a line for the episodes still running."
    columns = ["Run", "Turn", "Episodes running", *(f"{kind}, calls per episode" for kind in kinds)]
    return figure(traces, layout, alt=alt, columns=columns, rows=rows)


def turn_axis(last_turn: int) -> Json:
    return {"title": {"text": "Turn"}, "showgrid": False} | ({"dtick": 1} if last_turn <= 12 else {})


def _tool_totals(series: Sequence[Series]) -> Json:
    traces = []
    for run in series:
        tools, episodes = run.data["tools"], run.data["episodes_with_turns"]
        traces.append(
            run.bars(
                y=[tool["tool"] for tool in tools],
                x=[tool["calls"] / episodes for tool in tools],
                customdata=[[tool["calls"], tool["refused"]] for tool in tools],
                hovertemplate="%{x:.1f} (%{customdata[0]:,} in all, %{customdata[1]:,} refused)",
            )
        )
    names = list(dict.fromkeys(name for trace in traces for name in trace["y"]))
    return figure(
        traces,
        bar_layout(names, series, {"title": {"text": "Calls per episode"}}),
        alt="How often each tool was called in an episode.",
        columns=["Run", "Tool", "Kind", "Calls per episode", "Calls in all", "Refused in all"],
        rows=[
            [run.name, tool["tool"], tool["kind"], round(each, 2), tool["calls"], tool["refused"]]
            for run, trace in zip(series, traces, strict=True)
            for tool, each in zip(run.data["tools"], trace["x"], strict=True)
        ],
    )


CHARTS: Mapping[str, Chart] = {
    "calls-per-turn": Chart(
        "Tool calls per turn",
        "By kind, averaged over all episodes, so the bars fall as episodes end.",
        lambda run: ((run.summary or {})["calls_per_turn"] or {}).get("turns"),
        _calls_per_turn,
    ),
    "tools": Chart(
        "Calls to each tool",
        "Refused calls count too.",
        lambda run: (run.summary or {})["tools"],
        _tool_totals,
    ),
}
