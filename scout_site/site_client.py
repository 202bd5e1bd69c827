"""Talks to a Scout site. Needs no Django."""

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
        self._http = httpx2.Client(headers={"Authorization": f"Bearer {token}"}, timeout=60)

    def call(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self._http.request(method, f"{self.url}/api/v1/{path}", **options)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
            raise InputError(
                f"SCOUT_URL must look like https://scout.example.org, not {self.url!r}."
            ) from None
        except httpx2.HTTPError as error:
            raise SiteDownError(f"Cannot reach {self.url}: {error}") from error
        if response.is_success:
            return response.json() if response.content else None
        kind = (
            SiteDownError
            if response.is_server_error
            else SiteBusyError
            if response.status_code == 409
            else InputError
        )
        raise kind(f"{self.url} answered HTTP {response.status_code}: {printable(response.text, 600)}")
