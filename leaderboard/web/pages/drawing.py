"""Pictures as responses. Those that are not stored are drawn on request, once, and one at a time."""

import threading
from collections.abc import Callable
from hashlib import sha256

from cachetools import LRUCache
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response

from leaderboard.base import rate_limits
from leaderboard.base.storage import split_store
from scenes.blobs import Digest

PICTURES_BYTES = 64 << 20
ASSETS_BYTES = 256 << 20

_pictures: LRUCache[str, bytes] = LRUCache(PICTURES_BYTES, getsizeof=len)
_pictures_lock, _drawing = threading.Lock(), threading.Lock()


def stored(request: HttpRequest, digest: Digest) -> HttpResponse:
    """A JPEG from the storage, for a viewer who may see it."""
    return _unless_unchanged(request, digest, lambda: split_store().blobs.get(digest))


def drawn(request: HttpRequest, subject: object, draw: Callable[[], bytes]) -> HttpResponse:
    """A JPEG that depends on `repr(subject)` alone, for a viewer who may see it."""
    tag = sha256(repr(subject).encode()).hexdigest()

    def draw_once() -> bytes:
        rate_limits.PICTURES.take(rate_limits.address_of(request))
        with _drawing:
            jpeg = _kept(tag) or draw()
            with _pictures_lock:
                _pictures[tag] = jpeg
        return jpeg

    return _unless_unchanged(request, tag, lambda: _kept(tag) or draw_once())


def _unless_unchanged(request: HttpRequest, tag: str, jpeg: Callable[[], bytes]) -> HttpResponse:
    # A browser keeps the picture, and asks each time whether it may still show it.
    headers = {"ETag": f'"{tag}"', "Cache-Control": "private, no-cache"}
    unchanged = get_conditional_response(request, etag=headers["ETag"])
    return unchanged or HttpResponse(jpeg(), "image/jpeg", headers=headers)


def _kept(tag: str) -> bytes | None:
    with _pictures_lock:
        return _pictures.get(tag)
