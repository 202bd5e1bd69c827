"""Keeps the viewer away from the user's own site, and its readers from changing anything."""

import os
from collections.abc import Callable
from pathlib import Path

from django.http import HttpRequest, HttpResponseNotAllowed, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.urls import reverse

from scout_site.bootstrap import load_site, set_up_site

SITE_VARIABLES = ("SCOUT_", "DATABASE_URL", "REDIS_URL")
KEPT_VARIABLES = ("SCOUT_DEBUG", "SCOUT_DISK_RESERVE_MB", "SCOUT_LOG_ERROR_TEXT")
UNLIMITED = str(10**6)


def set_up_viewer(home: Path, url: str) -> None:
    """Every setting of the user's site is dropped, so that a new one needs no mention here."""
    for name in [name for name in os.environ if name.startswith(SITE_VARIABLES)]:
        if name not in KEPT_VARIABLES:
            del os.environ[name]
    os.environ.update(
        SCOUT_HOME=str(home),
        SCOUT_PUBLIC_URL=url,
        SCOUT_PUBLIC_RUNS_PER_MONTH=UNLIMITED,
        SCOUT_LOG_FORMAT="text",
        SCOUT_LOG_LEVEL="error",
    )
    load_site()

    from django.conf import settings

    settings.MIDDLEWARE = [f"{__name__}.read_only", *settings.MIDDLEWARE]
    set_up_site()


def read_only(
    respond: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.method not in ("GET", "HEAD"):
            said = "This viewer only shows runs. For a whole site, run `scout serve`."
            return HttpResponseNotAllowed(["GET", "HEAD"], said, content_type="text/plain")
        if request.path == "/":  # The home page is about a public site.
            return HttpResponseRedirect(reverse("leaderboard"))
        vars(request)["in_viewer"] = True  # Templates leave out what only a site can do.
        return respond(request)

    return middleware
