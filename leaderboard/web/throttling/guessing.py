"""Limits on guessing passwords, which a stranger cannot turn against the account's owner."""

from hashlib import sha256
from typing import Any
from unicodedata import normalize

from django.conf import settings
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

from leaderboard.base import rate_limits
from leaderboard.models import User

KNOWN_BROWSER = "known_browser"  # a cookie that says which account has signed in here before
KNOWN_FOR_S = 365 * 86_400


def count_sign_in(request: HttpRequest) -> None:
    """Call before the password is checked, so that a burst gains nothing and a refusal costs no hashing."""
    account = _key(request.POST.get("username", ""))
    known = request.get_signed_cookie(KNOWN_BROWSER, None, max_age=KNOWN_FOR_S) == account
    if known and rate_limits.PASSWORD.allows("known browser", account):
        return
    rate_limits.SIGN_IN.take(address := rate_limits.address_of(request))
    rate_limits.SIGN_IN_PAIR.take(account, address)
    if not rate_limits.SIGN_IN_ACCOUNT.allows(account):
        rate_limits.SIGN_IN_BESIEGED.take(
            account, rate_limits.network_of(request.META["REMOTE_ADDR"], wide=True)
        )


@receiver(user_logged_in)
def _note_sign_in(request: HttpRequest, user: User, **signal: Any) -> None:
    vars(request)[KNOWN_BROWSER] = _key(user.username)


def remember_browser(request: HttpRequest, response: HttpResponse) -> None:
    if account := vars(request).get(KNOWN_BROWSER):
        secure = settings.SESSION_COOKIE_SECURE
        response.set_signed_cookie(
            KNOWN_BROWSER, account, max_age=KNOWN_FOR_S, secure=secure, httponly=True, samesite="Lax"
        )


def _key(name: str) -> str:
    """A key for the name as the form reads it.

    It is a hash, since people sometimes type their passwords there.
    """
    return sha256(normalize("NFKC", name.strip()).encode(errors="replace")).hexdigest()[:32]
