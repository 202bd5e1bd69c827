"""A view of a board, for a paper. Its cells read as the page's do."""

from collections.abc import Iterator

from django.utils import timezone

from benchmark.scores import latex
from leaderboard.boards.board import Board
from leaderboard.boards.cells import DASH, attempts_text, interval_text, text_and_aside
from leaderboard.boards.columns import COST, DATE, FINISHED, SPENDING, Column
from leaderboard.boards.labels import KINDS, TRAININGS, how_obtained, tags, what_it_is
from leaderboard.boards.reported import beside_the_paper, paper_columns
from leaderboard.boards.rows import Row
from leaderboard.models.submissions import ORIGINS


def as_latex(board: Board, url: str) -> Iterator[str]:
    columns = _columns(board)

    def cells(row: Row) -> list[str]:
        run, (texts, asides) = row.submission, zip(*(text_and_aside(row, c) for c in columns), strict=True)
        interval = interval_text(row, board.headline, board.scope, board.pooling) or DASH
        notes = [how_obtained(run), what_it_is(run), *(words for words, _ in tags(run)), *asides]
        last = run.description if board.paper else attempts_text(row, board.headline, board.pooling)
        note = " · ".join(filter(None, [*notes, last]))
        return [str(row.rank or DASH), run.name, run.model, texts[0], interval, *texts[1:], note]

    heads = ["Rank", "Run", "Model", columns[0].label, "95% interval", *(c.label for c in columns[1:])]
    skipped = 1 if board.paper else 0  # The paper view has no ranks.
    rows = (cells(row)[skipped:] for row in beside_the_paper(board, board))
    align = ("rll" + "r" * (len(columns) + 1))[skipped:]
    yield f"% {url}\n% Needs the package booktabs.\n"
    yield from latex.tables(heads[skipped:], rows, align=align, caption=_caption(board))


def _columns(board: Board) -> list[Column]:
    """The headline and the cost come first, so that the first table can stand alone."""
    if board.paper:
        others = [*paper_columns(board.track), FINISHED]
    else:
        group = board.scoring.headline.group

        def belongs(column: Column) -> bool:
            if column.metric:
                return column.metric.group == group
            return column.is_shown_by_default and column not in (DATE, *SPENDING.values())

        others = [column for column in board.columns.values() if column is board.sorted_by or belongs(column)]
    return [board.headline, COST, *(c for c in others if c.key not in (board.headline.key, COST.key))]


def _caption(board: Board) -> str:
    scoring, headline = board.scoring, board.scoring.headline
    sentences = [
        f"{board.track.title} on Scout\N{RIGHT SINGLE QUOTATION MARK}s split {board.split.slug}, scorer "
        f"{scoring.citation}, protocol v{board.split.protocol_version}: {board.pooling} averages over "
        f"{'finished' if board.paper else 'all'} episodes, as of {timezone.now():%Y-%m-%d}."
    ]
    if not board.paper:
        ties = f", with ties going to the better {scoring.tie_break.label}" if scoring.tie_break else ""
        sentences.append(f"Ranks are on the whole board, by {headline.pooling} {headline.label}{ties}.")
    if board.sorted_by is not board.headline:
        sentences.append(f"Sorted by {board.sorted_by.label}.")
    if filters := _filters(board):
        sentences.append(f"Filtered to: {'; '.join(filters)}.")
    return " ".join(sentences)


def _filters(board: Board) -> list[str]:
    view = board.view
    words = [
        ORIGINS.get(view.origin),
        KINDS.get(view.kind),
        TRAININGS.get(view.trained_on_generators),
        "open weights" * view.open_weights,
        view.q and f"rows that mention \N{LEFT DOUBLE QUOTATION MARK}{view.q}\N{RIGHT DOUBLE QUOTATION MARK}",
        "the best run of each owner and model" * (view.runs == "best"),
    ]
    return [str(each) for each in words if each]
