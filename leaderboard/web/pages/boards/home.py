from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from benchmark.dialogue import Json
from benchmark.tracks import TRACKS
from leaderboard.boards.board import Board, BoardOptions
from leaderboard.boards.columns import COST, FINISHED
from leaderboard.splits.listing import splits_by_track
from leaderboard.web.pages.boards.board import paper_table
from leaderboard.web.pages.boards.glance import glance_at
from leaderboard.web.pages.boards.navigation import TrackBoards, boards_by_track
from leaderboard.web.pages.boards.table import BoardTable

ROWS = 8


def show(request: HttpRequest) -> HttpResponse:
    split = next(iter(splits_by_track()), None)
    track = split.track if split else next(iter(TRACKS.values()))
    context: Json = {
        "split": split,
        "track": track,
        "tracks": [(each, _leader(each)) for each in boards_by_track()],
        "paper_table": track.paper and paper_table(track.name),
    }
    if split:
        board = Board(split, BoardOptions())
        rows = board.leaders(ROWS)
        columns = [
            board.headline,
            *(board.columns[m.key] for m in track.measures if m.on_board),
            FINISHED,
            COST,
        ]
        context["table"] = BoardTable(
            rows, columns, board.scope, board.pooling, yardsticks=board.yardsticks()
        )
        context["glance"] = glance_at(board, rows)
    return render(request, "home.html", context)


def first_board(request: HttpRequest) -> HttpResponse:
    if split := next(iter(splits_by_track()), None):
        return redirect(split)
    return render(request, "no_splits.html", {"tracks": boards_by_track()})


def _leader(boards: TrackBoards) -> Json | None:
    if boards.splits and (rows := (board := Board(boards.splits[0], BoardOptions())).leaders(1)):
        score = f"{board.headline.show(rows[0].standing)} {board.headline.label}"
        return {"name": rows[0].submission.name, "score": score}
    return None
