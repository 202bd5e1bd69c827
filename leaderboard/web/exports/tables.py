"""Every row of a view, written as it is read. Each format names the split, the scorer and its version."""

import csv
import json
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter

import msgspec
from django.utils import timezone

from benchmark.dialogue import Json
from benchmark.scores.spreadsheets import inert
from leaderboard.boards.board import Board
from leaderboard.boards.columns import DATE, interval_of
from leaderboard.boards.reported import beside_the_paper, paper_columns
from leaderboard.web.api.rows import row_json
from leaderboard.web.exports.latex_table import as_latex

JSON_FORMAT = 1
CSV_OF_A_RUN = (
    *("origin", "provider", "reasoning_effort", "max_pictures", "price_source", "open_weights"),
    *("attempt", "moderation", "id", "kind", "trained_on_generators", "keep_pictures"),
)


def provenance(board: Board) -> Json:
    return {
        "split": board.split.slug,
        "scorer": board.scoring.scorer,
        "scorer_version": board.scoring.version,
        "headline": board.headline.key,
        "tie_break": board.scoring.tie_break_key or None,
        "protocol_version": board.split.protocol_version,
        "manifest_digest": board.split.manifest_digest,
        "tasks_left_out": len(board.scoring.excluded),
        "scope": board.scope,
        "pooling": board.pooling,
        "rank_pooling": None if board.paper else board.scoring.headline.pooling,
    }


def as_json(board: Board, url: str) -> Iterator[str]:
    """The count comes last, since a run may be withdrawn while the rows are sent."""
    now = timezone.now().isoformat(timespec="seconds")
    exported = {"format": JSON_FORMAT, "url": url, "exported_at": now}
    yield json.dumps(provenance(board) | exported).removesuffix("}") + ', "results": ['
    count = 0
    for count, row in enumerate(beside_the_paper(board, board), 1):
        yield "," * (count > 1) + msgspec.json.encode(row_json(row)).decode()
    yield f'], "count": {count}}}'


def as_csv(board: Board, url: str) -> Iterator[str]:
    """Shares are unrounded fractions, and what is unknown is empty."""
    columns = {column.key: column for column in paper_columns(board.track)} if board.paper else {}
    numbers = [column for column in {**board.columns, **columns}.values() if column is not DATE]

    read_run, about, writer = attrgetter(*CSV_OF_A_RUN), provenance(board), csv.writer(_Echo())
    yield writer.writerow(
        [
            *("rank", "rank_best", "rank_worst", "name", "model", "owner"),
            *(column.field or column.key for column in numbers),
            *(f"{board.headline.key}_low", f"{board.headline.key}_high", "episodes"),
            *(*CSV_OF_A_RUN, "unranked_reason", "submitted_at", *about),
            *("finished_attempts", "mean_of_attempts", "own_tasks_left_out"),
        ]
    )
    same_in_all = list(map(inert, about.values()))
    for row in beside_the_paper(board, board):
        run, standing = row.submission, row.standing
        yield writer.writerow(
            [
                *(row.rank, *(row.rank_range or (None, None))),
                *map(inert, (run.name, run.model, run.byline)),
                *[column.read(standing) for column in numbers],
                *(interval_of(standing, board.scope, board.pooling) or (None, None)),
                standing.scores["all_episodes"]["episodes"],
                *map(inert, (*read_run(run), run.why_unranked)),
                standing.submitted_at and standing.submitted_at.isoformat(timespec="seconds"),
                *same_in_all,
                *(row.finished_attempts, row.mean_of_attempts, run.tasks_left_out),
            ]
        )


class _Echo:
    """A file that makes a CSV writer return each line."""

    def write(self, line: str) -> str:
        return line


# By file extension: the writer, and the media type.
FORMATS: Mapping[str, tuple[Callable[[Board, str], Iterator[str]], str]] = {
    "csv": (as_csv, "text/csv"),
    "json": (as_json, "application/json"),
    "tex": (as_latex, "application/x-tex"),
}
