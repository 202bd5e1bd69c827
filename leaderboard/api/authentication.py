from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from leaderboard.models import User
from leaderboard.services.tokens import user_of_token


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        match request.headers.get("Authorization", "").split():
            case []:
                return None
            case [scheme, token] if scheme.lower() == "bearer":
                if user := user_of_token(token):
                    return user, None
                raise AuthenticationFailed("This token is unknown or has been revoked.")
        raise AuthenticationFailed("Send the token as `Authorization: Bearer TOKEN`.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
