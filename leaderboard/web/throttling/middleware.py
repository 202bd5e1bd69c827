"""Counts each request, once, by its route. A route that is not named here is a page or a plain API call."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse

from leaderboard.base import rate_limits
from leaderboard.base.errors import RateError
from leaderboard.models import User
from leaderboard.web import API_PREFIX
from leaderboard.web.api.authentication import bearer_of
from leaderboard.web.throttling import guessing
from leaderboard.web.try_later import too_many

BY_ADDRESS = {
    **dict.fromkeys(["compare", "api-compare", "api-compare-figure"], rate_limits.COMPARISONS),
    **dict.fromkeys(["export", "download", "api-submission-download"], rate_limits.EXPORTS),
    **dict.fromkeys(["api-split-manifest", "api-split-file"], rate_limits.SPLIT_FILES),
    "github_return": rate_limits.SIGN_IN,
}
RELAYING = {"api-submission-relay", "api-submission-relay-answer"}
# A POST to one of these...
SIGNS_IN = {"login", "admin:login"}
CHECKS_A_PASSWORD = {"email_change", "password_change", "admin:password_change", "account_delete"}
CALLS_AN_ENDPOINT = {
    "submit",
    "resume",
    "api-submission-list",
    "api-submission-resume",
    "resend",
    "api-submission-resend",
}
UPLOADS = {"upload", "api-submission-list"}


class Throttle:
    """Must come after the CSRF check, so that another site cannot use up a visitor's allowance."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        guessing.remember_browser(request, response)
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        assert request.resolver_match
        route, is_api = request.resolver_match.view_name, request.path_info.startswith(API_PREFIX)
        try:
            _count_request(request, route, is_api=is_api)
            if request.method in ("POST", "PUT"):  # Django's form views take either.
                _count_act(request, route, is_api=is_api)
        except RateError as error:
            return too_many(request, error)
        return None


def _count_request(request: HttpRequest, route: str, *, is_api: bool) -> None:
    if limit := BY_ADDRESS.get(route):
        limit.take(rate_limits.address_of(request))
    elif is_api and (user := bearer_of(request)):
        (rate_limits.RELAY if route in RELAYING else rate_limits.API_ACCOUNT).take(user.pk)
    else:
        (rate_limits.API if is_api else rate_limits.PAGES).take(rate_limits.address_of(request))


def _count_act(request: HttpRequest, route: str, *, is_api: bool) -> None:
    if route in SIGNS_IN:
        guessing.count_sign_in(request)
    elif route == "password_reset":
        rate_limits.MAIL.take(rate_limits.address_of(request))
    elif route in CHECKS_A_PASSWORD or route in CALLS_AN_ENDPOINT or route in UPLOADS:
        if not isinstance(user := bearer_of(request) if is_api else request.user, User):
            return
        if route in CHECKS_A_PASSWORD:
            rate_limits.PASSWORD.take(user.pk)
        elif route in UPLOADS and request.content_type == "multipart/form-data":
            rate_limits.UPLOADS.take(user.pk)
        else:
            rate_limits.PREFLIGHT.take(user.pk)
            rate_limits.PREFLIGHT_ADDRESS.take(rate_limits.address_of(request))
