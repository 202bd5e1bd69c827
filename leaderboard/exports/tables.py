"""Every row of a view. Each format names the split, the scorer and its version."""

import csv
import io
import json
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from django.utils import timezone

from benchmark import latex
from benchmark.dialogue import Json
from leaderboard.api.rows import RowOutput
from leaderboard.columns import COST, DATE, FINISHED, SPENDING, Column, interval_of
from leaderboard.models.submissions import Moderation
from leaderboard.selectors.board import Board, Row
from leaderboard.selectors.reported import beside_the_paper, paper_columns
from leaderboard.templatetags.runs import why_unranked

FORMULA_STARTS = ("=", "+", "-", "@")


def provenance(board: Board) -> Json:
    return {
        "split": board.split.slug,
        "scorer": board.scoring.scorer,
        "scorer_version": board.scoring.version,
        "protocol_version": board.split.protocol_version,
        "manifest_digest": board.split.manifest_digest,
        "tasks_left_out": len(board.scoring.excluded),
        "scope": board.scope,
        "pooling": board.pooling,
    }


def as_json(board: Board, url: str) -> str:
    results = RowOutput(beside_the_paper(board, board), many=True).data
    exported = {"url": url, "exported_at": timezone.now().isoformat(timespec="seconds")}
    return json.dumps({**provenance(board), **exported, "count": len(results), "results": results})


def as_csv(board: Board, url: str) -> str:
    """Shares are unrounded fractions, and what is unknown is empty."""
    columns = {column.key: column for column in paper_columns(board.track)} if board.paper else {}
    numbers = [column for column in {**board.columns, **columns}.values() if column is not DATE]

    def bound(row: Row, end: int) -> float | None:
        return (interval_of(row.standing, board.scope, board.pooling) or (None, None))[end]

    def of_run(field: str) -> Callable[[Row], object]:
        return lambda row: getattr(row.submission, field)

    def of_column(column: Column) -> Callable[[Row], object]:
        return lambda row: column.read(row.standing)

    cells: dict[str, Callable[[Row], object]] = {
        "rank": lambda row: row.rank,
        "rank_best": lambda row: row.rank_range and row.rank_range[0],
        "rank_worst": lambda row: row.rank_range and row.rank_range[1],
        **{field: of_run(field) for field in ("name", "model")},
        "owner": of_run("byline"),
        **{column.field or column.key: of_column(column) for column in numbers},
        f"{board.headline.key}_low": lambda row: bound(row, 0),
        f"{board.headline.key}_high": lambda row: bound(row, 1),
        "episodes": lambda row: row.standing.scores["all_episodes"]["episodes"],
        **{field: of_run(field) for field in ("origin", "provider", "reasoning_effort", "max_pictures")},
        **{field: of_run(field) for field in ("price_source", "open_weights", "attempt", "moderation", "id")},
        "unranked_reason": lambda row: why_unranked(row.submission),
        "submitted_at": lambda row: (at := row.standing.submitted_at) and at.isoformat(timespec="seconds"),
    }
    about, text = provenance(board), io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*cells, *about])
    for row in beside_the_paper(board, board):
        writer.writerow(map(inert, [*(cell(row) for cell in cells.values()), *about.values()]))
    return text.getvalue()


def inert(cell: object) -> object:
    """A spreadsheet shows a cell that starts with an apostrophe as text, where it would run a formula."""
    if isinstance(cell, str) and unicodedata.normalize("NFKC", cell).lstrip().startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell


def as_latex(board: Board, url: str) -> str:
    columns: Sequence[Column] = [
        column
        for column in board.columns.values()
        if column is COST or (column is not DATE and column.key not in SPENDING)
        if not column.metric or column.metric.group == board.track.headline.group
    ]
    if board.paper:
        columns = [*paper_columns(board.track), FINISHED]

    def cells(row: Row) -> list[str]:
        run, bounds = row.submission, interval_of(row.standing, board.scope, board.pooling)
        first, *others = (column.show(row.standing) for column in columns)
        interval = "\N{EN DASH}".join(map(board.headline.display, bounds)) if bounds else "\N{EN DASH}"
        notes = [run.get_origin_display()]
        if not run.is_ranked:
            notes.append("disqualified" if run.moderation == Moderation.DISQUALIFIED else "not ranked")
        return [str(row.rank or "\N{EN DASH}"), run.name, ", ".join(notes), first, interval, *others]

    heads = ["Rank", "Run", "Obtained", columns[0].label, "95% interval", *(c.label for c in columns[1:])]
    caption = (
        f"{board.track.title} on Scout's split {board.split.slug}, scorer {board.scoring.citation}, "
        f"protocol v{board.split.protocol_version}: {board.pooling} averages over "
        f"{'finished' if board.paper else 'all'} episodes, as of {timezone.now():%Y-%m-%d}."
    )
    rows, first = (
        list(map(cells, beside_the_paper(board, board))),
        1 if board.paper else 0,
    )  # It has no ranks.
    align = ("rll" + "r" * (len(columns) + 1))[first:]
    table = latex.table(heads[first:], [row[first:] for row in rows], align=align, caption=caption, wide=True)
    return f"% {url}\n% Needs the packages booktabs and graphicx.\n{table}"


# By file extension: the writer, and the media type.
FORMATS: Mapping[str, tuple[Callable[[Board, str], str], str]] = {
    "csv": (as_csv, "text/csv"),
    "json": (as_json, "application/json"),
    "tex": (as_latex, "application/x-tex"),
}
