"""Accounts that sign in with GitHub. One is found by its GitHub id alone, never by name or address."""

from itertools import count

from django.db import transaction

from leaderboard.accounts.names import name_is_taken
from leaderboard.base.errors import ConflictError
from leaderboard.models import User
from leaderboard.models.accounts import BANNED


@transaction.atomic
def account_of(*, github_id: int, login: str) -> User:
    if not (user := User.objects.filter(github_id=github_id).first()):
        names = (login if number == 1 else f"{login}-{number}" for number in count(1))
        user = User.objects.create_user(next(n for n in names if not name_is_taken(n)), github_id=github_id)
    if not user.is_active:
        raise ConflictError(BANNED)
    return user


@transaction.atomic
def connect(*, user: User, github_id: int) -> None:
    if User.objects.filter(github_id=github_id).exclude(pk=user.pk).exists():
        raise ConflictError("That GitHub account signs in to another account here.")
    User.objects.filter(pk=user.pk).update(github_id=github_id)
