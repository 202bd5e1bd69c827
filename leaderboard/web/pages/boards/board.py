from collections.abc import Sequence

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode

from benchmark.dialogue import Json
from benchmark.scores.metrics import POOLINGS
from benchmark.scores.statistics import MIN_TASKS, Estimate
from benchmark.tracks import TRACKS
from leaderboard.boards import board as boards
from leaderboard.boards.board import PAGE_SIZE, Board, BoardOptions
from leaderboard.boards.columns import COST, FINISHED, SPENDING, Column, interval_of
from leaderboard.boards.reported import beside_the_paper, paper_columns, reported_rows
from leaderboard.boards.rows import Row
from leaderboard.models import Split, User
from leaderboard.models.submissions import Origin, PriceSource
from leaderboard.splits.listing import splits_by_track
from leaderboard.web.api.papers import paper_or_404
from leaderboard.web.api.rows import AxisQuery, ViewQuery
from leaderboard.web.exports.citations import cite_board
from leaderboard.web.pages.boards.table import BoardTable
from leaderboard.web.track_pages import tasks_link
from scenes.base.errors import InputError

ROWS_AT_HOME = 8
RUNS_IN_BEHAVIOUR = 5
VIEW_PARAMETERS = tuple(BoardOptions.__dataclass_fields__)


def split_or_404(slug: str) -> Split:
    return get_object_or_404(Split.objects.select_related("current_scoring"), slug=slug)


def home(request: HttpRequest) -> HttpResponse:
    split = next(iter(splits_by_track()), None)
    track = split.track if split else next(iter(TRACKS.values()))
    context: Json = {"split": split, "track": track, "paper_table": track.paper and _paper_table(track.name)}
    if split:
        board = Board(split, BoardOptions())
        rows = board[:ROWS_AT_HOME]
        columns = [board.headline, *(board.columns[m.key] for m in track.measures), FINISHED, COST]
        context |= {"table": BoardTable(rows, columns, board.scope, board.pooling), **_glance(board, rows)}
    return render(request, "home.html", context)


def first_board(request: HttpRequest) -> HttpResponse:
    if split := next(iter(splits_by_track()), None):
        return redirect(split)
    return render(request, "no_splits.html", _tabs())


def paper(request: HttpRequest, track: str) -> HttpResponse:
    found, tabs = paper_or_404(track)[0], _tabs()
    alike = [split for split in tabs["splits"] if split.track is found and boards.paper_scoring(split)]
    table = _paper_table(track)
    context = {
        "track": found,
        "table": table,
        "has_costs": COST in table.columns,
        "comparable": alike,
        **tabs,
    }
    return render(request, "paper.html", context)


def show(request: HttpRequest, slug: str) -> HttpResponse:
    split, error = split_or_404(slug), ""
    try:
        board, axis = Board(split, ViewQuery.chosen(request.GET)), AxisQuery.column(request.GET)
        chosen = {name: request.GET[name] for name in VIEW_PARAMETERS if request.GET.get(name)}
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
        table = BoardTable(list(beside_the_paper(board, rows)), columns, board.scope, board.pooling)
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
        "baselines_to_come": boards.baselines_to_come(split),
        "query": url_with().rstrip("?"),
        "kept": {name: chosen[name] for name in ("sort", "pooling", "view") if name in chosen},
        "origins": Origin.choices,
        "poolings": [(pooling, url_with(pooling=pooling)) for pooling in POOLINGS],
        "axis": axis,
        "axis_query": url_with(axis=axis.key),
        "axes": [(key, url_with(axis=key)) for key in SPENDING],
        "leaders": _to_explain(rows),
        "bibtex": cite_board(split),
        "tasks_link": tasks_link(split),
        **_tabs(),
        **(_glance(board, rows) if not chosen and page.number == 1 else {}),
    }
    return render(request, "board.html", context, status=400 if error else 200)


def _tabs() -> Json:
    papers = [track for track in TRACKS.values() if track.paper]
    return {"splits": splits_by_track(), "papers": papers}


def _paper_table(track_name: str) -> BoardTable:
    track, paper = paper_or_404(track_name)
    return BoardTable(reported_rows(track), paper_columns(track), "finished_only", paper.pooling)


def _to_explain(rows: Sequence[Row]) -> list[object]:
    """Chooses the rows for the figures: ranked runs, before those that only show what a score means."""
    ranked_first = sorted(rows, key=lambda row: not row.standing.ranked)
    return [row.submission for row in ranked_first[:RUNS_IN_BEHAVIOUR]]


def _glance(board: Board, rows: Sequence[Row]) -> Json:
    """Which run is best, whether its lead is real, and what it cost."""
    by_rank = {row.rank: row for row in rows}
    if not (best := by_rank.get(1)) or best.submission.origin == Origin.BASELINE:
        return {}
    metric, bounds = board.scoring.headline, interval_of(best.standing, board.scope, board.pooling)
    glance: Json = {
        "run": best.submission,
        "prices": dict(PriceSource.choices).get(best.submission.price_source),
        "score": board.headline.show(best.standing),
        "interval": bounds and list(map(metric.display, bounds)),
        "spent": {
            key: column.read(best.standing) and column.show(best.standing) for key, column in SPENDING.items()
        },
    }
    if 2 in by_rank and board.ranges and (lead := board.ranges.lead):
        glance["second"], glance["lead"] = by_rank[2].submission, list(map(metric.display_gap, lead))
        glance["clear"] = Estimate(*lead).excludes_zero
    return {"glance": glance}
