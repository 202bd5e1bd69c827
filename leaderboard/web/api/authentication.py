from django.http import HttpRequest
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from leaderboard.accounts.tokens import is_banned_token, user_of_token
from leaderboard.models import User
from leaderboard.models.accounts import BANNED

BEARER = "scout.bearer"  # a key in a request's META, so that the rate limits and the view share one lookup


def bearer_of(request: HttpRequest) -> User | None:
    if BEARER not in request.META:
        token = _token_in(request)
        request.META[BEARER] = user_of_token(token) if token else None
    user: User | None = request.META[BEARER]
    return user


def _token_in(request: HttpRequest) -> str | None:
    match request.META.get("HTTP_AUTHORIZATION", "").split():
        case [scheme, token] if scheme.lower() == "bearer":
            return str(token)
    return None


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if user := bearer_of(request):
            return user, None
        if token := _token_in(request):
            raise AuthenticationFailed(
                BANNED if is_banned_token(token) else "This token is unknown or has been revoked."
            )
        if request.META.get("HTTP_AUTHORIZATION", "").strip():
            raise AuthenticationFailed("Send the token as `Authorization: Bearer TOKEN`.")
        return None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
