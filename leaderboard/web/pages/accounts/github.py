"""Signing in with GitHub. Scout asks for no scope, and keeps no token."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from requests import RequestException

from leaderboard.accounts import github
from leaderboard.base import rate_limits
from leaderboard.models import User
from leaderboard.web.pages.accounts.onward import destination
from scenes.base.errors import InputError

SITE_URL = "https://github.com"
API_URL = "https://api.github.com"
DESTINATION = "after_github"  # in the session


def _client() -> Any:
    if not settings.SCOUT_GITHUB_CLIENT_ID:
        raise Http404
    from authlib.integrations.django_client import OAuth  # slow to load, and many sites do without

    return OAuth().register(
        "github",
        client_id=settings.SCOUT_GITHUB_CLIENT_ID,
        client_secret=settings.SCOUT_GITHUB_CLIENT_SECRET,
        authorize_url=f"{SITE_URL}/login/oauth/authorize",
        access_token_url=f"{SITE_URL}/login/oauth/access_token",
        api_base_url=f"{API_URL}/",
        client_kwargs={
            "code_challenge_method": "S256",
            "token_endpoint_auth_method": "client_secret_post",
            "default_timeout": 10,
        },
    )


def start(request: HttpRequest) -> HttpResponse:
    request.session[DESTINATION] = destination(request)
    back = settings.SCOUT_PUBLIC_URL + reverse("github_return")
    response: HttpResponse = _client().authorize_redirect(request, back)
    return response


def finish(request: HttpRequest) -> HttpResponse:
    client, onward = _client(), request.session.pop(DESTINATION, "") or reverse("account")
    from authlib.integrations.django_client import OAuthError

    try:
        answer = client.get("user", token=client.authorize_access_token(request))
        answer.raise_for_status()
        profile = answer.json()
        if isinstance(request.user, User):
            github.connect(user=request.user, github_id=profile["id"])
        else:
            if not User.objects.filter(github_id=profile["id"]).exists():
                rate_limits.SIGN_UP.take(rate_limits.address_of(request))
            login(request, github.account_of(github_id=profile["id"], login=profile["login"]))
    except (OAuthError, RequestException):
        messages.error(request, "GitHub did not confirm who you are. Try again.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect(onward) if request.user.is_authenticated else redirect_to_login(onward)


urlpatterns = [
    path("accounts/github/", start, name="github"),
    path("accounts/github/return/", finish, name="github_return"),
]
