"""The rules, and the API's description as a page."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from leaderboard.models.submissions import MAX_PAUSE
from leaderboard.runs.hidden_access import email_is_enough
from leaderboard.web.api.openapi import sections


def rules(request: HttpRequest) -> HttpResponse:
    context = {
        "hidden_runs": settings.SCOUT_HIDDEN_RUNS_PER_MONTH,
        "public_runs": settings.SCOUT_PUBLIC_RUNS_PER_MONTH,
        "email_is_enough": email_is_enough(),
        "pause_days": MAX_PAUSE.days,
    }
    return render(request, "rules.html", context)


def api(request: HttpRequest) -> HttpResponse:
    return render(request, "api.html", {"sections": sections(), "site_url": settings.SCOUT_PUBLIC_URL})


urlpatterns = [
    path("rules/", rules, name="rules"),
    path("api/", api, name="api_docs"),
]
