"""The answer to a request for a split or a run whose track is no longer installed."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from scenes.base.errors import NotInstalledError

DETAIL = (
    "This belongs to a track that is not installed here, or to a later version of it. "
    "Its splits and runs are kept until it is."
)


class MissingTrack(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, NotInstalledError):
            return None
        if "text/html" in request.headers.get("Accept", ""):
            return render(request, "404.html", {"detail": DETAIL}, status=404)
        return JsonResponse({"detail": DETAIL}, status=404)
