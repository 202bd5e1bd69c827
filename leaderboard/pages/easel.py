"""Pictures that the web process draws: on request, once, and never at the cost of the other pages."""

import threading
from collections.abc import Callable
from hashlib import sha256

from cachetools import LRUCache
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response

from leaderboard.throttling import rates

MAX_WAITING = 3  # of the web server's threads, the one that draws included; a gallery has three pictures
PICTURES_BYTES = 64 << 20
ASSETS_BYTES = 256 << 20

_pictures: LRUCache[str, bytes] = LRUCache(PICTURES_BYTES, getsizeof=len)
_pictures_lock, _drawing, _places = threading.Lock(), threading.Lock(), threading.Semaphore(MAX_WAITING)


def drawn(request: HttpRequest, subject: object, draw: Callable[[], bytes]) -> HttpResponse:
    """A JPEG that depends on `repr(subject)` alone, for a viewer who may see it. A crowd gets 503."""
    tag = f'"{sha256(repr(subject).encode()).hexdigest()}"'
    # A browser keeps the picture, and asks each time whether it may still show it.
    headers = {"ETag": tag, "Cache-Control": "private, no-cache"}
    if unchanged := get_conditional_response(request, etag=tag):
        return unchanged
    if not (jpeg := _kept(tag)):
        rates.PICTURES.take(rates.address_of(request))
        if not _places.acquire(blocking=False):
            busy = {"Retry-After": "1", "Cache-Control": "no-store"}
            return HttpResponse("Too many pictures are being drawn.", "text/plain", 503, headers=busy)
        try:
            with _drawing:
                jpeg = _kept(tag) or draw()
                with _pictures_lock:
                    _pictures[tag] = jpeg
        finally:
            _places.release()
    return HttpResponse(jpeg, "image/jpeg", headers=headers)


def _kept(tag: str) -> bytes | None:
    with _pictures_lock:
        return _pictures.get(tag)
