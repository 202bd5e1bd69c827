import hashlib
import secrets

from django.core.exceptions import ValidationError
from django.db import transaction

from leaderboard.accounts.names import name_is_taken
from leaderboard.audit import record
from leaderboard.base.sql import select
from leaderboard.models import ApiToken, User
from scenes.base.errors import InputError


def issue_token(*, user: User) -> str:
    """The token is returned once and cannot be read again."""
    token = f"scout_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, prefix=token[:12], digest=_digest(token))
    return token


def revoke_token(*, user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()


def user_of_token(token: str) -> User | None:
    where = "is_active AND id IN (SELECT user_id FROM leaderboard_apitoken WHERE digest = %s)"
    return next(iter(select(User, where, _digest(token))), None)


def is_banned_token(token: str) -> bool:
    return ApiToken.objects.filter(digest=_digest(token), user__is_active=False).exists()


@transaction.atomic
def issue_token_as_host(*, name: str, staff: bool) -> str:
    made = not User.objects.filter(username=name).exists()
    token = issue_token(user=(user := ensure_account(name=name, staff=staff)))
    record(actor=None, act="issue token", subject=user, made_account=made, made_staff=staff)
    return token


def ensure_account(*, name: str, staff: bool) -> User:
    """Finds or makes an account for `scout token`. The host vouches for it, so it is approved."""
    if not (user := User.objects.filter(username=name).first()):
        if name_is_taken(name):
            alike = User.objects.filter(username__iexact=name).first()
            raise InputError(
                f"The account is spelt {alike}." if alike else f"The name {name} is a team's, or reserved."
            )
        user = User(username=name)
        user.set_unusable_password()
    user.approved, user.approval_request, user.approval_refused = True, "", False
    if staff:
        user.is_staff = user.is_superuser = True
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(f"{name!r} cannot name an account. {' '.join(error.messages)}") from None
    user.save()
    return user


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
