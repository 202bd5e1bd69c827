from collections.abc import Sequence

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import urlencode

from benchmark.dialogue import Json
from benchmark.scores.metrics import POOLINGS
from benchmark.scores.statistics import MIN_TASKS
from leaderboard.boards import board as boards
from leaderboard.boards.board import PAGE_SIZE, Board, BoardOptions
from leaderboard.boards.columns import COST, FINISHED, SPENDING, Column
from leaderboard.boards.reported import beside_the_paper, paper_columns, reported_rows
from leaderboard.boards.rows import Row
from leaderboard.models import Split, User
from leaderboard.models.submissions import Kind, Origin, Training
from leaderboard.splits.listing import open_season_after
from leaderboard.web.api.papers import paper_or_404
from leaderboard.web.api.rows import AxisQuery, ViewQuery
from leaderboard.web.exports.citations import cite_board
from leaderboard.web.pages.boards.glance import glance_at
from leaderboard.web.pages.boards.navigation import boards_by_track
from leaderboard.web.pages.boards.table import BoardTable
from leaderboard.web.track_pages import tasks_link
from scenes.base.errors import InputError

RUNS_IN_BEHAVIOUR = 5
PARAMETERS = (*BoardOptions.__dataclass_fields__, "axis")
NOT_FILTERS = ("sort", "pooling", "view", "axis")
# By parameter: a filter's label, its words for no choice, and its choices.
MENUS = {
    "origin": ("How it was obtained", "Any origin", Origin.choices),
    "kind": ("Bare or agent", "Models and agents", Kind.choices),
    "trained_on_generators": ("Training", "Any training", Training.choices),
    "runs": ("Which runs", "All runs", [("best", "best per owner and model")]),
}


def split_or_404(slug: str) -> Split:
    return get_object_or_404(Split.objects.select_related("current_scoring"), slug=slug)


def paper(request: HttpRequest, track: str) -> HttpResponse:
    found, table, tracks = paper_or_404(track)[0], paper_table(track), boards_by_track()
    splits = [split for each in tracks if each.track is found for split in each.splits]
    context = {
        "track": found,
        "tracks": tracks,
        "table": table,
        "has_costs": COST in table.columns,
        "comparable": list(filter(boards.paper_scoring, splits)),
    }
    return render(request, "paper.html", context)


def show(request: HttpRequest, slug: str) -> HttpResponse:
    split, error = split_or_404(slug), ""
    try:
        board, axis = Board(split, ViewQuery.chosen(request.GET)), AxisQuery.column(request.GET)
        chosen = {name: request.GET[name] for name in PARAMETERS if request.GET.get(name)}
    except InputError as fault:
        board, axis, chosen, error = Board(split, BoardOptions()), COST, {}, str(fault)

    def url_with(**changes: str) -> str:
        return "?" + urlencode({name: value for name, value in (chosen | changes).items() if value})

    def sort_url(column: Column) -> str:
        return url_with(sort="" if column is board.headline else column.key)

    page = Paginator(board, PAGE_SIZE).get_page(request.GET.get("page"))  # type: ignore[arg-type, var-annotated]
    rows = list(page)
    if board.paper:
        columns = [*paper_columns(board.track), FINISHED]
        rows = _with_reported(board, rows, page.start_index() - 1, is_last=not page.has_next())
        table = BoardTable(rows, columns, board.scope, board.pooling)
    else:
        columns = [
            column
            for column in board.columns.values()
            if column.is_shown_by_default or column is board.sorted_by
        ]
        table = BoardTable(rows, columns, board.scope, board.pooling, board.sorted_by, sort_url)
    own = (
        boards.unpublished(split, request.user) if isinstance(request.user, User) and not board.paper else []
    )
    counted = split.task_count - len(board.scoring.excluded)
    kept = {name: chosen[name] for name in NOT_FILTERS if name in chosen}
    leaders = board.leaders(RUNS_IN_BEHAVIOUR) if page.number == 1 and not board.paper else []
    context = {
        "split": split,
        "track": board.track,
        "board": board,
        "view": board.view,
        "error": error,
        "page": page,
        "table": table,
        "unpublished": BoardTable(own, columns, board.scope, board.pooling),
        "counted": counted,
        "has_intervals": counted >= MIN_TASKS,
        "ranges_pending": counted >= MIN_TASKS and any(row.rank for row in rows) and not board.ranges,
        "has_paper_view": boards.paper_scoring(split),
        "open_season": open_season_after(split),
        "baselines_to_come": boards.baselines_to_come(split),
        "query": url_with().rstrip("?"),
        "kept": kept,
        "unfiltered_query": urlencode(kept),
        "menus": _menus(board.view),
        "poolings": [(pooling, url_with(pooling=pooling)) for pooling in POOLINGS],
        "axis": axis,
        "axis_query": url_with(axis=axis.key),
        "axes": [(key, url_with(axis=key)) for key in SPENDING],
        "leaders": [row.submission for row in leaders],
        "bibtex": cite_board(split),
        "tasks_link": tasks_link(split),
        "tracks": boards_by_track(),
        "glance": board.view == BoardOptions() and glance_at(board, leaders),
    }
    return render(request, "board.html", context, status=400 if error else 200)


def paper_table(track_name: str) -> BoardTable:
    track, paper = paper_or_404(track_name)
    return BoardTable(reported_rows(track), paper_columns(track), "finished_only", paper.pooling)


def _with_reported(board: Board, rows: Sequence[Row], start: int, *, is_last: bool) -> list[Row]:
    after = next(iter(board[start - 1 : start]), None) if start > 0 else None
    return list(beside_the_paper(board, rows, after=after, until=None if is_last or not rows else rows[-1]))


def _menus(view: BoardOptions) -> list[Json]:
    return [
        {"name": name, "label": label, "any": words, "choices": choices, "chosen": getattr(view, name)}
        for name, (label, words, choices) in MENUS.items()
    ]
