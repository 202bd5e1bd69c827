"""Which HTTP responses are compressed."""

import re

from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

TEXT = re.compile(r"text/|application/[^;]*json|image/svg")
MIN_BYTES = 1_200  # Less goes in one packet anyway.


class Compression(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_text = response.status_code == 200 and TEXT.match(response.get("Content-Type", ""))
        is_short = int(response.get("Content-Length") or MIN_BYTES) < MIN_BYTES
        if not is_text or is_short or _size_could_give_a_secret_away(request):
            return response
        return super().process_response(request, response)


def _size_could_give_a_secret_away(request: HttpRequest) -> bool:
    """Guards against BREACH, in which another site has a signed-in browser fetch pages that hold guesses.

    Browsers say when another site is behind a request. A response to a POST may show a new token.
    """
    is_prompted = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return request.method != "GET" or (is_prompted and bool(request.COOKIES))
