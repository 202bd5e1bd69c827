"""Talks to a Scout site. Needs no Django."""

import logging
import time
from contextlib import suppress
from typing import Any

import httpx2

from benchmark.clients.loose_json import printable
from benchmark.clients.network import users_route
from scenes.base.errors import InputError

MAX_WAIT_S = 60  # A longer wait, such as for next month's quota, is the user's to decide on.
MAX_WAITS = 30
QUIET_WAIT_S = 2

logger = logging.getLogger(__name__)


class SiteDownError(InputError):
    """The site did not answer. Try again after at least `wait_s`."""

    def __init__(self, message: str, *, wait_s: float = 0) -> None:
        super().__init__(message)
        self.wait_s = wait_s


class SiteBusyError(InputError):
    """The site refused because the request conflicts with its present state."""


class SiteClient:
    def __init__(self, url: str, token: str) -> None:
        self.url = url.rstrip("/")
        if not token.isascii() or not token.isprintable():
            raise InputError("SCOUT_TOKEN has an unusual character in it. Copy it again.")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx2.Client(headers=headers, timeout=60, **users_route(self.url))

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.send(method, path, **options)
        with suppress(ValueError):
            return None if response.status_code == 204 else response.json()
        raise SiteDownError(f"{self.url} did not answer as a Scout site does. Check SCOUT_URL.")

    def send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        """Waits out a rate limit. The site has done nothing with a request that it turned away."""
        for _ in range(MAX_WAITS):
            try:
                return self._send_once(method, path, **options)
            except SiteDownError as error:
                if not 0 < error.wait_s <= MAX_WAIT_S:
                    raise
                if error.wait_s > QUIET_WAIT_S:
                    logger.warning("%s Waiting.", error)
                time.sleep(error.wait_s)
        return self._send_once(method, path, **options)

    def _send_once(self, method: str, path: str, **options: Any) -> httpx2.Response:
        try:
            response = self._http.request(method, f"{self.url}/api/v1/{path}", **options)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
            raise InputError(
                f"SCOUT_URL must look like https://scout.example.org, not {self.url!r}."
            ) from None
        except httpx2.HTTPError as error:
            raise SiteDownError(f"Cannot reach {self.url}: {error}") from error
        status = response.status_code
        if response.is_success:
            return response
        said = response.text
        with suppress(ValueError, LookupError, TypeError):
            said = str(response.json()["detail"])
        complaint = f"{self.url} answered HTTP {status}: {printable(said, 600)}"
        if status >= 500 or status in (408, 429):
            asked = response.headers.get("Retry-After", "") if status == 429 else ""
            raise SiteDownError(complaint, wait_s=float(asked) if asked.isdecimal() else 0)
        raise SiteBusyError(complaint) if status == 409 else InputError(complaint)
