import hashlib
import secrets

from django.core.exceptions import ValidationError

from leaderboard.models import ApiToken, User
from scenes.errors import InputError


def issue_token(*, user: User) -> str:
    """The token is returned once and cannot be read again."""
    token = f"scout_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, prefix=token[:12], digest=_digest(token))
    return token


def revoke_token(*, user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()


def user_of_token(token: str) -> User | None:
    return User.objects.filter(tokens__digest=_digest(token), is_active=True).first()


def ensure_account(*, name: str, staff: bool) -> User:
    if not (user := User.objects.filter(username=name).first()):
        user = User(username=name)
        user.set_unusable_password()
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
