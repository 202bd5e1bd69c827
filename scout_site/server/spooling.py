"""Who may send a large body, and how much at once. It is decided from the headers alone."""

import shutil
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from importlib import import_module

from django.conf import settings
from django.contrib.auth import get_user
from django.db import close_old_connections
from django.http import HttpRequest, parse_cookie

from benchmark.uploads.limits import in_megabytes
from leaderboard.base.rate_limits import network_of
from leaderboard.models import User
from leaderboard.web.api.authentication import bearer_of
from scout_site.server.proxy import client_address

FREE_BYTES = 1 << 20  # what anyone may send, and what may come with an archive
BODIES_PER_ACCOUNT = 16  # of the largest size that is held in memory
ACCOUNTS_PER_ADDRESS = 2
RETRY_AFTER_S = 10


class RefusedRequestError(Exception):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def sender_of(headers: Mapping[str, str]) -> User:
    """`headers` are named as Waitress names them."""
    close_old_connections()
    request = HttpRequest()
    request.META["HTTP_AUTHORIZATION"] = headers.get("AUTHORIZATION", "")
    session_key = parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    # After a change of secret key Django renames the session, and the browser would never hear the name.
    vars(request.session)["cycle_key"] = lambda: None
    if not isinstance(user := bearer_of(request) or get_user(request), User):
        raise RefusedRequestError(
            401, f"Sign in, or send a valid token, to send more than {in_megabytes(FREE_BYTES)}."
        )
    return user


class Spool:
    """The bytes that this process has agreed to hold: uploads on its disk, and other bodies in memory."""

    def __init__(self) -> None:
        self._held, self._lock = Counter[tuple[object, ...]](), threading.Lock()

    def reserve(
        self, *, peer: str, headers: Mapping[str, str], size_bytes: int, is_upload: bool
    ) -> Callable[[], None]:
        """Reserves space for a body. Returns a function that frees it, to be called once."""
        user = sender_of(headers)
        address = network_of(client_address(peer, headers.get("X_FORWARDED_FOR", "")))
        most = BODIES_PER_ACCOUNT * settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if is_upload:
            most = settings.SCOUT_MAX_UPLOAD_BYTES + FREE_BYTES
            # Django copies the file out of the body. A body of unknown length may well be small.
            if 2 * int(headers.get("CONTENT_LENGTH", 0)) > shutil.disk_usage(tempfile.gettempdir()).free:
                raise RefusedRequestError(
                    507, "The site has no space for an upload of this size now. Tell its host."
                )
        holders = {
            ("account", user.pk, is_upload): most,
            ("address", address, is_upload): ACCOUNTS_PER_ADDRESS * most,
        }
        asked = Counter[tuple[object, ...]](dict.fromkeys(holders, size_bytes))
        with self._lock:
            for holder, limit in holders.items():
                if self._held[holder] + size_bytes > limit:
                    raise RefusedRequestError(
                        429,
                        f"This {holder[0]} is sending too much at once: the limit is {in_megabytes(limit)}. "
                        "Try again when the rest has arrived.",
                    )
            self._held += asked

        def release() -> None:
            with self._lock:
                self._held -= asked

        return release
