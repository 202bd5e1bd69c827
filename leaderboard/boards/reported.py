"""A paper's results in the shape of a board's rows. Nothing here is saved, or ranked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from heapq import merge
from typing import Any

from benchmark.scores.metrics import POOLINGS, Metric, summarize
from benchmark.scores.papers import Reported
from benchmark.track import Track
from leaderboard.boards.board import Board
from leaderboard.boards.columns import COST, Column, score_column
from leaderboard.boards.rows import Row, RunValues, StandingValues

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


def beside_the_paper(board: Board, rows: Iterable[Row]) -> Iterator[Row]:
    """In the paper view, merges the paper's rows into `rows`, which are best first.

    Other views are unchanged.
    """
    if not board.paper:
        return iter(rows)

    def place(row: Row) -> float:
        return board.headline.sort_value(row.standing)

    return merge(sorted(reported_rows(board.track), key=place), rows, key=place)
