from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from django.conf import settings
from django.db.models import F
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, re_path
from django.utils.http import content_disposition_header, urlencode
from django.views.decorators.cache import cache_control

from leaderboard.boards.board import Board, with_ranks
from leaderboard.models import Standing
from leaderboard.web.api.rows import ViewQuery
from leaderboard.web.exports import badges
from leaderboard.web.exports.citations import cite_board
from leaderboard.web.exports.tables import FORMATS
from leaderboard.web.pages.boards.board import split_or_404
from scenes.base.errors import InputError

BADGE_MAX_AGE_S = 300
LINES_A_CHUNK = 100


def table(request: HttpRequest, slug: str, extension: str) -> HttpResponseBase:
    split, (write, media_type) = split_or_404(slug), FORMATS[extension]
    try:
        board = Board(split, ViewQuery.chosen(request.GET))
    except InputError as error:
        return HttpResponse(str(error), "text/plain; charset=utf-8", status=400)
    url = f"{settings.SCOUT_PUBLIC_URL}{split.get_absolute_url()}?{urlencode(request.GET, doseq=True)}"
    name = f"scout-{slug}-{board.scoring.scorer}-v{board.scoring.version}.{extension}"
    chunks = _in_chunks(write(board, url.rstrip("?")))
    return StreamingHttpResponse(chunks, headers=_as_download(media_type, name))


def citation(request: HttpRequest, slug: str) -> HttpResponse:
    headers = _as_download("application/x-bibtex", f"scout-{slug}.bib")
    return HttpResponse(cite_board(split_or_404(slug)) + "\n", headers=headers)


@cache_control(public=True, max_age=BADGE_MAX_AGE_S)
def badge(request: HttpRequest, pk: UUID) -> HttpResponse:
    """A badge is cached publicly, so a private run has none, even for its owner."""
    current = Standing.objects.filter(public=True, scoring=F("submission__split__current_scoring"))
    rows = current.select_related("submission__split__current_scoring").defer("tallies")
    standing = get_object_or_404(rows, submission=pk)
    return HttpResponse(badges.badge(standing.submission.split, with_ranks([standing])[0]), "image/svg+xml")


def _in_chunks(lines: Iterator[str]) -> Iterator[str]:
    while chunk := "".join(islice(lines, LINES_A_CHUNK)):
        yield chunk


def _as_download(media_type: str, name: str) -> dict[str, str | None]:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return {"Content-Type": f"{media_type}; charset=utf-8", "Content-Disposition": disposition}


urlpatterns = [
    re_path(
        rf"^splits/(?P<slug>[-\w]+)/leaderboard\.(?P<extension>{'|'.join(FORMATS)})$", table, name="export"
    ),
    path("splits/<slug:slug>/leaderboard.bib", citation, name="citation"),
    path("submissions/<uuid:pk>/badge.svg", badge, name="badge"),
]
