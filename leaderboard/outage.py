"""A storage outage. Pages that need the storage say 503, and a worker takes no work until it is back."""

import logging
import threading
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from leaderboard.storage import shelf
from scenes.errors import StorageError

LOOK_EVERY_S = 1.0
RETRY_AFTER_S = 10
PROBE = b"Scout checks with this file that the storage is back."
UNAVAILABLE = "The site cannot reach its storage just now. Nothing is lost. Try again in a little while."

logger = logging.getLogger(__name__)
_waiting = threading.Lock()


def storage_is_up() -> bool:
    return not _waiting.locked()


def hold_work_back(error: StorageError) -> None:
    """Until the storage takes a file again."""
    if _waiting.acquire(blocking=False):
        logger.warning("Waiting for the storage. %s", error, extra={"event": "outage"})
        threading.Thread(target=_wait, name="storage", daemon=True).start()


def _wait() -> None:
    try:
        while not _takes_a_file():
            pass
        logger.warning("The storage is back.")
    finally:
        _waiting.release()


def _takes_a_file() -> bool:
    time.sleep(LOOK_EVERY_S)
    try:
        return shelf().blobs.has(shelf().blobs.put(PROBE))
    except StorageError:
        return False


class Unavailable:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, StorageError):
            return None
        hold_work_back(error)  # which logs the cause once, and keeps the storage's address off the page
        response: HttpResponse
        if "text/html" in request.headers.get("Accept", "") and not request.path_info.startswith("/api/v1/"):
            response = render(request, "503.html", {"detail": UNAVAILABLE}, status=503)
        else:
            response = JsonResponse({"detail": UNAVAILABLE}, status=503)
        response["Retry-After"] = RETRY_AFTER_S
        add_never_cache_headers(response)
        return response
