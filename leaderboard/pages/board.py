from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from benchmark.dialogue import Json
from leaderboard.models import Split, User
from leaderboard.selectors import board


def home(request: HttpRequest) -> HttpResponse:
    if split := Split.objects.first():
        return show(request, split.slug)
    return render(request, "no_splits.html")


def show(request: HttpRequest, slug: str) -> HttpResponse:
    split = get_object_or_404(Split.objects.select_related("current_scoring"), slug=slug)
    page = Paginator(board.board(split), board.PAGE_SIZE).get_page(request.GET.get("page"))
    rows = board.rows_of(split, page)
    own = board.unpublished(split, request.user) if isinstance(request.user, User) else []

    def with_cells(row: board.Row) -> Json:
        scores = row.standing.scores["all_episodes"]
        return {"row": row, "cells": [m.display(scores[m.pooling][m.key]) for m in split.track.metrics]}

    context = {
        "split": split,
        "splits": Split.objects.all(),
        "page": page,
        "rows": list(map(with_cells, rows)),
        "unpublished": list(map(with_cells, own)),
        "baselines_to_come": board.baselines_to_come(split),
    }
    return render(request, "board.html", context)
