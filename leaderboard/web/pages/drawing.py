"""Pictures that the web process draws: on request, once, and one at a time."""

import threading
from collections.abc import Callable
from hashlib import sha256

from cachetools import LRUCache
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response

from leaderboard.base import rate_limits

PICTURES_BYTES = 64 << 20
ASSETS_BYTES = 256 << 20

_pictures: LRUCache[str, bytes] = LRUCache(PICTURES_BYTES, getsizeof=len)
_pictures_lock, _drawing = threading.Lock(), threading.Lock()


def drawn(request: HttpRequest, subject: object, draw: Callable[[], bytes]) -> HttpResponse:
    """A JPEG that depends on `repr(subject)` alone, for a viewer who may see it."""
    tag = f'"{sha256(repr(subject).encode()).hexdigest()}"'
    # A browser keeps the picture, and asks each time whether it may still show it.
    headers = {"ETag": tag, "Cache-Control": "private, no-cache"}
    if unchanged := get_conditional_response(request, etag=tag):
        return unchanged
    if not (jpeg := _kept(tag)):
        rate_limits.PICTURES.take(rate_limits.address_of(request))
        with _drawing:
            jpeg = _kept(tag) or draw()
            with _pictures_lock:
                _pictures[tag] = jpeg
    return HttpResponse(jpeg, "image/jpeg", headers=headers)


def _kept(tag: str) -> bytes | None:
    with _pictures_lock:
        return _pictures.get(tag)
