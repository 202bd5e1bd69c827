"""The mapping track's figures of what runs did."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import fmean

from benchmark.dialogue import Json
from benchmark.mapping.analysis.breakdowns import SIZES
from benchmark.mapping.scoring import THRESHOLDS
from leaderboard.web.figures import NEUTRAL, behaviour, figure, label
from leaderboard.web.figures.behaviour import Chart, Series, bar_layout, percent, turn_axis

MAX_CATEGORIES_DRAWN = 24


def _share_axis(title: str) -> Json:
    return {"title": {"text": title}, "tickformat": "~%", "hoverformat": ".2%", "rangemode": "nonnegative"}


def _recall(series: Sequence[Series]) -> Json:
    thresholds, marked, traces = series[0].data["recall"]["thresholds"], list(THRESHOLDS.values()), []
    for number, run in enumerate(series):
        curve, group = run.data["recall"][run.pooling], {"legendgroup": str(number)}
        dots = {"x": marked, "y": [curve[thresholds.index(t)] for t in marked], "marker": run.marker(8)}
        traces += [
            run.line(x=thresholds, y=curve, **group),
            run.line(mode="markers", showlegend=False, hoverinfo="skip", cliponaxis=False, **dots, **group),
        ]
    guide = {
        "type": "line",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": NEUTRAL, "width": 1, "dash": "dot"},
    }
    layout = {
        "xaxis": {
            "title": {"text": "IoU threshold"},
            "range": [-0.02, 1],
            "showgrid": False,
            "tickvals": [*marked, 0.25, 0.75],
        },
        "yaxis": _share_axis(f"Objects above it, {series[0].pooling}") | {"rangemode": "tozero"},
        "shapes": [guide | {"x0": threshold, "x1": threshold} for threshold in marked],
        "hovermode": "x unified",
    }
    return figure(
        traces,
        layout,
        alt="The share of objects whose IoU is above each threshold from 0 to 1.",
        columns=["IoU above", *(run.name for run in series)],
        rows=[
            [f"{threshold:.2f}", *(percent(run.data["recall"][run.pooling][index]) for run in series)]
            for index, threshold in enumerate(thresholds)
        ],
    )


def _score_by_turn(series: Sequence[Series]) -> Json:
    curves, traces = [run.data["score_by_turn"] for run in series], []
    for number, (run, curve) in enumerate(zip(series, curves, strict=True)):
        steps = run.line(x=curve["turns"], y=curve[run.pooling], legendgroup=str(number))
        end = {
            "x": curve["turns"][-1:],
            "y": curve[run.pooling][-1:],
            "marker": run.marker(8),
            "cliponaxis": False,
        }
        if len(curve["turns"]) > curve["turns"][-1]:
            steps["line"]["shape"] = "hv"
        else:  # On a hidden split, the score between two points is not known.
            steps |= {"mode": "lines+markers", "marker": run.marker(4)}
        traces += [steps, steps | end | {"mode": "markers", "showlegend": False, "hoverinfo": "skip"}]
    layout = {
        "xaxis": turn_axis(max(curve["turns"][-1] for curve in curves)) | {"rangemode": "nonnegative"},
        "yaxis": _share_axis(f"Mean IoU, {series[0].pooling}"),
        "hovermode": "x unified",
    }
    return figure(
        traces,
        layout,
        alt="The mean IoU of what had been submitted after each turn.",
        columns=["Run", "Turn", "Mean IoU"],
        rows=[
            [run.name, turn, percent(score)]
            for run, curve in zip(series, curves, strict=True)
            for turn, score in zip(curve["turns"], curve[run.pooling], strict=True)
        ],
    )


def _words(name: str) -> str:
    return name.rpartition("/")[2].removeprefix("frl_apartment_").replace("_", " ")


def _ticks(names: Sequence[str]) -> Json:
    """Groups are placed by number, since two long names may look alike once they are cut."""
    return {
        "type": "linear",
        "tickvals": list(range(len(names))),
        "ticktext": [label(_words(n), 22) for n in names],
    }


def _breakdown(key: str, heading: str, series: Sequence[Series]) -> Json:
    groups = [{row["name"]: row for row in run.data[key]} for run in series]
    counts = {name: row["targets"] for rows in groups for name, row in rows.items()}
    names = sorted(counts, key=SIZES.index if key == "by_size" else lambda name: (-(counts[name] or 0), name))
    scores = [{name: row["mean_iou"] for name, row in rows.items()} for rows in groups]
    # A hidden split does not say which categories are the commonest.
    drawn = list(names) if None in counts.values() else names[:MAX_CATEGORIES_DRAWN]
    if key != "by_size":
        drawn.sort(key=lambda name: -fmean(score[name] for score in scores if name in score))
    del drawn[MAX_CATEGORIES_DRAWN // 2 : -MAX_CATEGORIES_DRAWN // 2]
    # Bars for several runs over dozens of categories would fill a page.
    dotted, traces = key == "by_category" and len(series) > 1, []
    for run, score in zip(series, scores, strict=True):
        points = {"x": [score.get(name) for name in drawn], "y": list(range(len(drawn)))}
        dots = run.line(mode="markers", orientation="h", marker=run.marker(9), cliponaxis=False, **points)
        traces.append(dots if dotted else run.bars(**points))
    layout = bar_layout(drawn, series[:1] if dotted else series, _share_axis("Mean IoU"))
    layout["yaxis"] |= _ticks(drawn) | {"showgrid": dotted}
    return figure(
        traces,
        layout,
        alt=f"Mean IoU by {heading.lower()}.",
        columns=[heading, "Objects", *(run.name for run in series)],
        rows=[
            [_words(name), counts[name], *(percent(score.get(name)) for score in scores)] for name in names
        ],
    )


def _frequencies(series: Sequence[Series]) -> Json:
    rows = sorted(series[0].data["by_category"], key=lambda row: (-row["targets"], row["name"]))
    drawn = rows[:MAX_CATEGORIES_DRAWN]
    names = [row["name"] for row in drawn]
    trace = series[0].bars(
        x=[row["targets"] for row in drawn],
        y=list(range(len(drawn))),
        name="Objects",
        marker={"color": NEUTRAL},
    )
    layout = bar_layout(names, series[:1], {"title": {"text": "Objects"}})
    layout["showlegend"] = False
    layout["yaxis"] |= _ticks(names)
    return figure(
        [trace],
        layout,
        alt=f"How many objects there are in the {len(drawn)} commonest of {len(rows)} categories.",
        columns=["Category", "Objects", "Rooms"],
        rows=[[_words(row["name"]), row["targets"], row["rooms"]] for row in rows],
    )


def _by(key: str, heading: str, caption: str) -> Chart:
    title = f"Score by {heading.lower()}"
    return Chart(title, caption, lambda run: run.of_track.get(key), partial(_breakdown, key, heading))


CHARTS: Mapping[str, Chart] = {
    "recall": Chart(
        "Recall against IoU threshold",
        "Over all objects. The dots are the board's three thresholds.",
        lambda run: run.of_track.get("recall"),
        _recall,
    ),
    "score-by-turn": Chart(
        "Score against turn",
        "Mean IoU, had every episode stopped after this turn.",
        lambda run: run.of_track.get("score_by_turn"),
        _score_by_turn,
    ),
    **behaviour.CHARTS,
    "by-room-type": _by("by_room_type", "Room type", "Objects are pooled, and one that is missed scores 0."),
    "by-size": _by("by_size", "Object size", "By the longest side of the true box."),
    "by-category": _by(
        "by_category",
        "Category",
        f"The {MAX_CATEGORIES_DRAWN} commonest or, on a hidden split, the best and the worst.",
    ),
    "categories": Chart(
        "Category frequencies",
        f"The split's objects, in up to {MAX_CATEGORIES_DRAWN} of the commonest categories.",
        lambda run: run.of_track.get("by_category"),
        _frequencies,
        on_hidden_splits=False,
    ),
}
