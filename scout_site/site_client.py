"""Talks to a Scout site. Needs no Django."""

from contextlib import suppress
from typing import Any

import httpx2

from benchmark.clients.loose_json import printable
from scenes.errors import InputError


class SiteDownError(InputError):
    """Worth trying again."""


class SiteBusyError(InputError):
    """The site refused because of the state that things are in."""


class SiteClient:
    def __init__(self, url: str, token: str) -> None:
        self.url = url.rstrip("/")
        if not token.isascii() or not token.isprintable():
            raise InputError("SCOUT_TOKEN has an unusual character in it. Copy it again.")
        self._http = httpx2.Client(headers={"Authorization": f"Bearer {token}"} if token else {}, timeout=60)

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.send(method, path, **options)
        with suppress(ValueError):
            return None if response.status_code == 204 else response.json()
        raise SiteDownError(f"{self.url} did not answer as a Scout site does. Check SCOUT_URL.")

    def send(self, method: str, path: str, **options: Any) -> httpx2.Response:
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
            raise SiteDownError(complaint)
        raise SiteBusyError(complaint) if status == 409 else InputError(complaint)
