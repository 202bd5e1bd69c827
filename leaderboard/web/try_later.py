"""The answers that ask a client to come back: a rate limit, a full disk, or a service that is down.

Services are atomic, so such a request has left nothing half made.
"""

import sys
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.views import defaults

from leaderboard.base import disk_space, storage_outage
from leaderboard.base.errors import QuotaError, RateError
from leaderboard.web import API_PREFIX
from scenes.base.errors import StorageError

DOWN = "The site cannot reach its {} just now. Nothing is lost. Try again in a little while."
TITLES = {429: "Please wait a little", 503: "Back soon", 507: "Storage is full"}
RETRY_AFTER_OUTAGE_S = 10
RETRY_AFTER_FULL_DISK_S = 60


class TryLater:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, RateError):
            return too_many(request, error)
        if isinstance(error, StorageError):
            storage_outage.hold_work_back(
                error
            )  # It logs the cause once. The page must not name the storage.
            return _answer(request, 503, DOWN.format("storage"), RETRY_AFTER_OUTAGE_S)
        if disk_space.blame_the_disk(error):
            return _answer(request, 507, disk_space.STORAGE_FULL, RETRY_AFTER_FULL_DISK_S)
        return None


def too_many(request: HttpRequest, error: QuotaError) -> HttpResponse:
    return _answer(request, 429, str(error), error.wait_s, next_allowed_at=error.next_allowed_at)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's last resort. Any middleware may meet a database that is down, so that case is handled here."""
    if not isinstance(sys.exception(), OperationalError | InterfaceError):
        return defaults.server_error(request)
    vars(request)["user"] = None  # or the page would ask the database who is signed in
    return _answer(request, 503, DOWN.format("database"), RETRY_AFTER_OUTAGE_S)


def _answer(request: HttpRequest, status: int, detail: str, wait_s: int, **more: object) -> HttpResponse:
    response: HttpResponse
    if "text/html" in request.headers.get("Accept", "") and not request.path_info.startswith(API_PREFIX):
        response = render(
            request, "try_later.html", {"title": TITLES[status], "detail": detail}, status=status
        )
    else:
        response = JsonResponse({"detail": detail, **more}, status=status)
    response["Retry-After"] = wait_s
    add_never_cache_headers(response)
    return response
