"""Rooms and reconstructions, drawn by the web process."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from django.http import HttpRequest, HttpResponse

from leaderboard.pages import easel
from leaderboard.storage import shelf
from scenes.blobs import Blobs

if TYPE_CHECKING:
    from benchmark.mapping.reconstruction import Reconstructor


def drawn(request: HttpRequest, subject: object, draw: Callable[["Reconstructor"], bytes]) -> HttpResponse:
    return easel.drawn(request, subject, lambda: draw(_reconstructor(shelf().blobs)))


@cache
def _reconstructor(blobs: Blobs) -> "Reconstructor":
    from benchmark.mapping.reconstruction import Reconstructor  # slow to load, and few pages need it

    return Reconstructor(blobs, memory_cap_bytes=easel.ASSETS_BYTES)
