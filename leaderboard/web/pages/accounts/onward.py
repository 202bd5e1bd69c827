"""Where a visitor was going when they were asked to sign in, such as to a team's invitation."""

from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme, urlencode


def destination(request: HttpRequest) -> str:
    """A path on this site, or ""."""
    path = request.GET.get("next", "")
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else ""


def onward_query(request: HttpRequest) -> str:
    """Passes the destination on through a link to another way of signing in."""
    return f"?{urlencode({'next': path})}" if (path := destination(request)) else ""
