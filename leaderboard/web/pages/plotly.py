"""plotly.js, from the installed package. It is 4.7 MB, so it is compressed once and not on each request."""

import gzip
from functools import cache
from importlib.metadata import version
from importlib.resources import files

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.vary import vary_on_headers

ROUTE = f"assets/plotly-{version('plotly')}.js"
YEAR_S = 365 * 24 * 3600


@cache_control(public=True, max_age=YEAR_S, immutable=True)
@vary_on_headers("Accept-Encoding")
def script(request: HttpRequest) -> HttpResponse:
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(_compressed(), "text/javascript", headers={"Content-Encoding": "gzip"})
    return HttpResponse(_source(), "text/javascript")


def _source() -> bytes:
    return (files("plotly") / "package_data" / "plotly.min.js").read_bytes()


@cache
def _compressed() -> bytes:
    return gzip.compress(_source(), compresslevel=6)
