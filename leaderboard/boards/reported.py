"""A paper's results in the shape of a board's rows. Nothing here is saved, or ranked."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from heapq import merge
from typing import Any

from benchmark.scores.metrics import POOLINGS, Metric, summarize
from benchmark.scores.papers import Reported
from benchmark.track import Track
from leaderboard.boards.board import Board, BoardOptions
from leaderboard.boards.columns import COST, Column, score_column
from leaderboard.boards.rows import Row, RunValues, StandingValues
from leaderboard.boards.searching import is_mentioned

REPORTED = "reported"


def reported_rows(track: Track[Any]) -> list[Row]:
    return [_row(track, result) for result in track.paper.results] if track.paper else []


def _row(track: Track[Any], result: Reported) -> Row:
    scores = {scope: gaps | {"episodes": None} for scope, gaps in summarize(track.metrics, []).items()}
    for pooling, values in result.scores.items():
        scores["finished_only"][pooling].update(values)
    run = RunValues(name=result.name, model=result.model, origin=REPORTED, description=result.note)
    return Row(StandingValues(scores, cost_per_task_usd=result.cost_per_task_usd), run)


def reported_metrics(track: Track[Any]) -> list[Metric]:
    """The metrics that the paper reports.

    The first leads its page, since it may lack a board's headline.
    """
    return [
        column.metric for column in paper_columns(track) if column.metric and column.key == column.metric.key
    ]


def paper_columns(track: Track[Any]) -> list[Column]:
    """The columns in which the paper reports any figure, the headline first."""
    paper = track.paper
    assert paper
    columns = []
    for pooling in sorted(POOLINGS, key=lambda pooling: pooling != paper.pooling):
        for metric in track.metrics:
            if any(metric.key in result.scores.get(pooling, ()) for result in paper.results):
                column = score_column(metric, "finished_only", pooling)
                aside = replace(column, key=f"{metric.key}_{pooling}", label=f"{metric.label}, {pooling}")
                columns.append(column if pooling == paper.pooling else aside)
    return [*columns, COST] if any(result.cost_per_task_usd for result in paper.results) else columns


def beside_the_paper(
    board: Board, rows: Iterable[Row], *, after: Row | None = None, until: Row | None = None
) -> Iterator[Row]:
    """In the paper view, merges the paper's rows that pass the filters into `rows`, which are best first.

    For one page, `after` is the last row of the page before, and `until` its own last if another follows.
    """
    if not board.paper:
        return iter(rows)

    def place(row: Row) -> float:
        return board.headline.sort_value(row.standing)

    first, last = place(after) if after else -math.inf, place(until) if until else math.inf
    here = [
        row for row in reported_rows(board.track) if first < place(row) <= last and _passes(row, board.view)
    ]
    return merge(sorted(here, key=place), rows, key=place)


def _passes(row: Row, view: BoardOptions) -> bool:
    run = row.submission
    fits = all(getattr(run, name) == value for name, value in view.wanted.items())
    return fits and all(is_mentioned(word, run) for word in view.q.split())
