"""The routes that machines call. They come before all other middleware, so they need no host name or TLS."""

import logging
import time
from collections.abc import Mapping

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST

from leaderboard.web.headers import View
from scout_site.monitoring.health import Readiness
from scout_site.monitoring.logs import route_of
from scout_site.monitoring.metrics import Metrics

READY_PATH = "/readyz"


def monitoring(get_response: View) -> View:
    readiness = Readiness()
    metrics = Metrics(readiness)
    routes = {**probes(readiness), "/metrics": lambda request: _scrape(request, metrics)}

    logging.getLogger("django.request").addFilter(_is_not_a_failed_probe)

    def middleware(request: HttpRequest) -> HttpResponse:
        if response := answer(request, routes):
            return response
        started = time.perf_counter()
        response = get_response(request)
        route = "static" if request.path_info.startswith(settings.STATIC_URL) else route_of(request)
        metrics.count(route, response.status_code, time.perf_counter() - started)
        return response

    return middleware


def probes(readiness: Readiness) -> dict[str, View]:
    return {
        "/healthz": lambda request: JsonResponse({"alive": True}),
        READY_PATH: lambda request: _ready(readiness),
    }


def answer(request: HttpRequest, routes: Mapping[str, View]) -> HttpResponse | None:
    if not (view := routes.get(request.path_info.removesuffix("/"))):
        return None
    response = view(request)
    response["Cache-Control"], response["Content-Length"] = "no-store", len(response.content)
    return response


def _is_not_a_failed_probe(record: logging.LogRecord) -> bool:
    """`Readiness` logs a failing check once. Django would log the 503 again at every probe."""
    path = getattr(getattr(record, "request", None), "path_info", "")
    return bool(record.exc_info) or path.removesuffix("/") != READY_PATH


def _ready(readiness: Readiness) -> HttpResponse:
    checks = readiness.passed()
    passes = all(checks.values())
    return JsonResponse({"ready": passes, "checks": checks}, status=200 if passes else 503)


def _scrape(request: HttpRequest, metrics: Metrics) -> HttpResponse:
    """/metrics needs a token, since behind a proxy every caller has a private address."""
    if not (token := settings.SCOUT_METRICS_TOKEN):
        return JsonResponse({"detail": "Metrics are off. SCOUT_METRICS_TOKEN turns them on."}, status=404)
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        detail = "Send SCOUT_METRICS_TOKEN as `Authorization: Bearer TOKEN`."
        return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(metrics.page(), content_type=CONTENT_TYPE_LATEST)
