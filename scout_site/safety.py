"""Settings that are unsafe in public. `serve` and `worker` refuse them, and `scout check` lists them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks

from scenes.base.errors import InputError
from scout_site.secret_key import is_strong

LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")


def refuse_unsafe_settings(*, listening_on: str | None = None) -> None:
    faults = [*_malformed(), *(_unsafe() if settings.SCOUT_IS_PUBLIC else [])]
    if listening_on and not ip_address(listening_on.partition("%")[0]).is_loopback:
        faults += _exposed(listening_on)
    if faults:
        listed = "".join(f"\n- {fault.msg} {fault.hint}" for fault in faults)
        raise InputError(f"Scout will not start with these settings:{listed}")


def check_deployment(**given: Any) -> list[checks.Error]:
    if settings.SCOUT_IS_PUBLIC:
        return [*_malformed(), *_unsafe()]
    cure = "Set it to the address that visitors type, such as https://scout.example.org."
    return [*_malformed(), _fault(1, "SCOUT_PUBLIC_URL names no public address.", cure)]


def _fault(number: int, what: str, cure: str) -> checks.Error:
    return checks.Error(what, hint=cure, id=f"scout.E{number:03}")


def _malformed() -> Iterator[checks.Error]:
    if not re.fullmatch(r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?", settings.SCOUT_PUBLIC_URL):
        yield _fault(
            2,
            "SCOUT_PUBLIC_URL is not the address of a whole site.",
            "Give a scheme and a host, with no path or password, as in https://scout.example.org.",
        )
    for name, rate in settings.SCOUT_RATE_LIMITS.items():
        from leaderboard.base.rate_limits import LIMITS

        if name not in LIMITS:
            yield _fault(3, f"SCOUT_RATE_LIMITS has no limit {name!r}.", f"Choose from {', '.join(LIMITS)}.")
        elif not re.fullmatch(r"[1-9][0-9]{0,8}/([1-9][0-9]{0,3} ?)?(second|minute|hour|day)s?", rate):
            cure = f"Write it as in {name}={LIMITS[name].default}."
            yield _fault(3, f"SCOUT_RATE_LIMITS gives {name} the rate {rate!r}.", cure)


def _unsafe() -> Iterator[checks.Error]:
    if settings.DEBUG:
        yield _fault(
            4, "SCOUT_DEBUG is on, so an error would show visitors keys and hidden tasks.", "Unset it."
        )
    if urlsplit(settings.SCOUT_PUBLIC_URL).scheme == "http":
        yield _fault(
            5,
            "SCOUT_PUBLIC_URL is plain http, so passwords and API keys would travel unencrypted.",
            "Put a proxy with TLS in front, and give its https:// address.",
        )
    if not is_strong(settings.SECRET_KEY):
        cure = (
            "Run `scout rotate-key`."
            if settings.SCOUT_SECRET_KEY_FILE
            else "Set SCOUT_SECRET_KEY to what `openssl rand -hex 32` prints. If the site has run, put "
            "the old key in SCOUT_OTHER_SECRET_KEYS and run `scout rotate-key`."
        )
        yield _fault(6, "The secret key is weak: it needs 50 random characters.", cure)
    if (path := settings.SCOUT_SECRET_KEY_FILE) and path.stat().st_mode & 0o007:
        yield _fault(7, "Every user of this machine may open the secret key.", f"Run `chmod 600 {path}`.")
    for network in settings.SCOUT_TRUSTED_PROXIES:
        if network.prefixlen < 7:  # The widest private networks are 10.0.0.0/8 and fc00::/7.
            yield _fault(
                8,
                f"SCOUT_TRUSTED_PROXIES has {network}, so visitors could name their own addresses.",
                "List your proxies alone.",
            )
    for host in settings.SCOUT_ALLOWED_ENDPOINT_HOSTS:
        with suppress(ValueError):
            if ip_address(host.strip(" []")).is_link_local:
                yield _fault(
                    9,
                    f"SCOUT_ALLOWED_ENDPOINT_HOSTS has {host}, where a cloud hands out its credentials.",
                    "Take it out.",
                )
    encrypted = settings.EMAIL_USE_TLS or settings.EMAIL_USE_SSL
    if settings.EMAIL_HOST_PASSWORD and not encrypted and settings.EMAIL_HOST not in LOCAL_NAMES:
        yield _fault(
            10,
            "SCOUT_EMAIL_URL would send its password, and the links that reset others, unencrypted.",
            "Begin it with smtp+tls:// or smtp+ssl://.",
        )


def _exposed(address: str) -> Iterator[checks.Error]:
    if not settings.SCOUT_IS_PUBLIC:
        yield _fault(
            11,
            f"Other machines can reach {address}, and SCOUT_PUBLIC_URL names no public address.",
            "Set it to the https:// address of a proxy with TLS, or leave --host out.",
        )
    if not os.environ.get("SCOUT_TRUSTED_PROXIES", "").strip():
        yield _fault(
            12,
            f"Other machines can reach {address}, and nothing says which of them is the proxy.",
            "Set SCOUT_TRUSTED_PROXIES to its address or network.",
        )
