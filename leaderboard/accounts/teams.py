"""An account is in one team at most. A run belongs for good to the team that it was submitted in."""

import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from leaderboard.accounts.erasing import abandon
from leaderboard.accounts.names import name_is_taken
from leaderboard.base.errors import ConflictError
from leaderboard.models import Team, User
from leaderboard.runs.access import holding_key_of
from leaderboard.runs.keys import erase_keys
from leaderboard.runs.quota import lock_account
from leaderboard.runs.status import lock_submissions
from scenes.base.errors import InputError


@transaction.atomic
def found_team(*, user: User, name: str) -> None:
    _lock_teamless(user)
    if name_is_taken(name):
        raise ConflictError(f"The name {name} is taken.")
    team = Team(name=name, leader=user, invitation=_secret())
    try:
        team.full_clean()
    except ValidationError:
        raise InputError("A team's name is up to 50 letters, digits, - and _.") from None
    team.save()
    User.objects.filter(pk=user.pk).update(team=team)


@transaction.atomic
def join_team(*, user: User, invitation: str) -> None:
    _lock_teamless(user)
    if not (team := Team.objects.select_for_update(no_key=True).filter(invitation=invitation).first()):
        raise ConflictError("This invitation has been replaced. Ask the team for its new one.")
    User.objects.filter(pk=user.pk).update(team=team)


@transaction.atomic
def remove_member(*, user: User, member_id: int) -> None:
    """Anyone may leave, and the leader may remove others. Either way the old invitation stops working."""
    member = User.objects.filter(pk=member_id, team=user.team_id).first()
    team = _lock_team(user, *filter(None, [member]))
    if user.pk not in (member_id, team.leader_id):
        raise ConflictError("Only the team's leader can remove another member.")
    if not member or member.team_id != team.pk:
        raise ConflictError("That account is not in your team.")
    team.members.filter(pk=member_id).update(team=None)
    if member_id == team.leader_id:
        team.leader = team.members.order_by("id").first()
    team.invitation = _secret()
    team.save()
    ownerless = Q(team=team, owner__deleted_at__isnull=False)
    lock_submissions(ownerless | Q(holding_key_of(member), team=team))
    for submission in [] if team.leader else lock_submissions(ownerless):
        abandon(submission)
    erase_keys(member, only=Q(team=team))
    if not (team.leader or team.submissions.exists()):
        team.delete()


@transaction.atomic
def replace_invitation(*, user: User) -> None:
    Team.objects.filter(pk=_lock_team(user).pk).update(invitation=_secret())


def _lock_teamless(user: User) -> None:
    lock_account(user)
    if user.team_id:
        raise ConflictError("You are in a team already. Leave it first.")


def _lock_team(user: User, *others: User) -> Team:
    lock_account(user, *others)
    if not user.team_id:
        raise ConflictError("You are not in a team.")
    return Team.objects.get(pk=user.team_id)


def _secret() -> str:
    return secrets.token_urlsafe(32)
