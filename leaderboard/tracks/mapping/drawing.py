"""Rooms and reconstructions, drawn by the web process."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from django.http import HttpRequest, HttpResponse

from leaderboard.base.storage import split_store
from leaderboard.web.pages import drawing
from scenes.blobs import Blobs
from scenes.render import Renderer

if TYPE_CHECKING:
    from benchmark.mapping.reconstruction import Reconstructor


def drawn(request: HttpRequest, subject: object, draw: Callable[["Reconstructor"], bytes]) -> HttpResponse:
    return drawing.drawn(request, subject, lambda: draw(_reconstructor(split_store().blobs)))


def web_renderer() -> Renderer:
    return _reconstructor(split_store().blobs).renderer


@cache
def _reconstructor(blobs: Blobs) -> "Reconstructor":
    from benchmark.mapping.reconstruction import Reconstructor  # slow to load, and few pages need it

    return Reconstructor(blobs, memory_cap_bytes=drawing.ASSETS_BYTES)
