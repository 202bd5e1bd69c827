from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from leaderboard.models import Team
from leaderboard.pages.account import signed_in
from leaderboard.services import teams
from scenes.errors import InputError


@login_required
@require_POST
def change(request: HttpRequest, act: Callable[..., None], **given: Any) -> HttpResponse:
    try:
        act(user=signed_in(request), **given)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("account")
    return redirect(reverse("account", fragment="team"))


def found(request: HttpRequest) -> HttpResponse:
    return change(request, teams.found_team, name=request.POST.get("name", "").replace("\0", "").strip())


@login_required
@never_cache
def join(request: HttpRequest, invitation: str) -> HttpResponse:
    if request.method == "POST":
        return change(request, teams.join_team, invitation=invitation)
    return render(request, "accounts/join.html", {"team": get_object_or_404(Team, invitation=invitation)})


urlpatterns = [
    path("account/team/", found, name="team_found"),
    path("account/team/invitation/", change, {"act": teams.replace_invitation}, name="team_invitation"),
    path(
        "account/team/members/<int:member_id>/remove/",
        change,
        {"act": teams.remove_member},
        name="team_remove",
    ),
    path("teams/join/<slug:invitation>/", join, name="team_join"),
]
