from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache

from leaderboard.accounts import losses, teams
from leaderboard.models import Team, User
from leaderboard.web.pages.accounts.account import signed_in
from leaderboard.web.pages.buttons import button
from leaderboard.web.pages.confirming import ask_first
from scenes.base.errors import InputError


def _change(request: HttpRequest, act: Callable[..., None], **given: Any) -> HttpResponse:
    try:
        act(user=signed_in(request), **given)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("account")
    return redirect(_team_card())


@button(on="account")
def found(request: HttpRequest) -> HttpResponse:
    return _change(request, teams.found_team, name=request.POST.get("name", "").replace("\0", "").strip())


@login_required
@never_cache
def join(request: HttpRequest, invitation: str) -> HttpResponse:
    if request.method == "POST":
        return _change(request, teams.join_team, invitation=invitation)
    return render(request, "accounts/join.html", {"team": get_object_or_404(Team, invitation=invitation)})


@button(on="account")
def remove(request: HttpRequest, member_id: int) -> HttpResponse:
    user = signed_in(request)
    member = User.objects.filter(pk=member_id, team=user.team_id).first()
    act = "Leave the team" if member == user else "Remove the member"
    question = ask_first(request, act, losses.of_leaving(member) if member else [], back=_team_card())
    return question or _change(request, teams.remove_member, member_id=member_id)


@button(on="account")
def replace_invitation(request: HttpRequest) -> HttpResponse:
    question = ask_first(request, "Replace the link", losses.OF_REPLACING_INVITATION, back=_team_card())
    return question or _change(request, teams.replace_invitation)


def _team_card() -> str:
    return reverse("account", fragment="team")


urlpatterns = [
    path("account/team/", found, name="team_found"),
    path("account/team/invitation/", replace_invitation, name="team_invitation"),
    path("account/team/members/<int:member_id>/remove/", remove, name="team_remove"),
    path("teams/join/<slug:invitation>/", join, name="team_join"),
]
