from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from leaderboard.accounts import losses
from leaderboard.accounts.tokens import issue_token, revoke_token, user_of_token
from leaderboard.models import Split, Submission, User
from leaderboard.runs.access import Viewer, own, visible_to
from leaderboard.runs.quota import quotas_of
from leaderboard.web.pages.buttons import button
from leaderboard.web.pages.confirming import ask_first

RUNS_PER_PAGE = 20
# A cookie carries a new token to the page that shows it, since the database must hold only its hash.
NEW_TOKEN, NEW_TOKEN_LASTS_S = "new_token", 60


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


@login_required
@never_cache
def show(request: HttpRequest) -> HttpResponse:
    user, now, token = signed_in(request), timezone.now(), request.COOKIES.get(NEW_TOKEN)
    page = Paginator(visible_to(Viewer(user)).filter(own(user)), RUNS_PER_PAGE).get_page(
        request.GET.get("page")
    )
    context = {
        "new_token": token if token and user_of_token(token) == user else None,
        "tokens": user.tokens.order_by("-id"),
        "reports": user.reports.all()[:RUNS_PER_PAGE],
        "page": page,
        "runs": [(run, _headline(run)) for run in page],
        "quotas": list(
            quotas_of(user, list(Split.objects.installed().filter(retired_at=None)), at=now).items()
        ),
        "site_url": settings.SCOUT_PUBLIC_URL,
        "sends_mail": settings.SCOUT_SENDS_MAIL,
        "github": bool(settings.SCOUT_GITHUB_CLIENT_ID),
    }
    response = render(request, "accounts/account.html", context)
    if token:
        response.delete_cookie(NEW_TOKEN, path=reverse("account"))
    return response


@button(on="account")
def make_token(request: HttpRequest) -> HttpResponse:
    response = redirect("account")
    response.set_cookie(
        NEW_TOKEN,
        issue_token(user=signed_in(request)),
        max_age=NEW_TOKEN_LASTS_S,
        path=reverse("account"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response


@login_required
def open_run(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Mails link here, since a private run's own address is a 404 until its owner has signed in."""
    return redirect("submission", pk)


def _headline(run: Submission) -> str:
    if not run.split.is_installed:
        return "track not installed"
    headline, scores = run.split.headline, vars(run)["scores"]
    return headline.display(scores and headline.overall(scores))


@button(on="account")
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens = signed_in(request).tokens.filter(pk=token_id)
    lost = [loss for token in tokens for loss in losses.of_revoking_token(token)]
    if question := ask_first(request, "Revoke the token", lost, back=reverse("account")):
        return question
    revoke_token(user=signed_in(request), token_id=token_id)
    return redirect("account")


urlpatterns = [
    path("account/", show, name="account"),
    path("account/runs/<uuid:pk>/", open_run, name="own_run"),
    path("account/tokens/", make_token, name="make_token"),
    path("account/tokens/<int:token_id>/revoke/", revoke, name="revoke"),
]
