"""The routes that machines call. They come before all other middleware, so they need no host name or TLS."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

from scout_site.monitoring.health import Readiness

View = Callable[[HttpRequest], HttpResponse]


def alive() -> HttpResponse:
    return JsonResponse({"alive": True})


def ready(readiness: Readiness) -> HttpResponse:
    checks = readiness.passed()
    passes = all(checks.values())
    return JsonResponse({"ready": passes, "checks": checks}, status=200 if passes else 503)


def monitoring(get_response: View) -> View:
    readiness = Readiness()
    routes: dict[str, View] = {
        "/healthz": lambda request: alive(),
        "/readyz": lambda request: ready(readiness),
    }

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (view := routes.get(request.path_info.removesuffix("/"))):
            return get_response(request)
        response = view(request)
        response["Cache-Control"], response["Content-Length"] = "no-store", len(response.content)
        return response

    return middleware
