"""Answers 507 for a request that failed for lack of space. Services are atomic, so nothing is half made."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from leaderboard.space import NO_ROOM, RETRY_AFTER_S, blame_the_disk


class FullDisk:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not blame_the_disk(error):
            return None
        response: HttpResponse
        if request.path_info.startswith("/api/"):
            response = JsonResponse({"detail": NO_ROOM}, status=507)
        else:
            response = render(request, "507.html", {"detail": NO_ROOM}, status=507)
        response["Retry-After"] = RETRY_AFTER_S
        return response
