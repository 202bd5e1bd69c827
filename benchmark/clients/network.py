"""How connections are made: directly from a site, and through the user's proxy from their own machine."""

import os
import socket
import ssl
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import httpx2

from scenes.base.errors import InputError

CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_DIR")
PROBE_EVERY_S = 30
# macOS calls the first of these TCP_KEEPALIVE.
PROBE_OPTIONS = ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL")


def direct_route() -> dict[str, Any]:
    """Options of an `httpx2.Client` that takes nothing from its host's environment."""
    return {"trust_env": False, "verify": _tls(())}


def users_route(url: str) -> dict[str, Any]:
    """Options of an `httpx2.Client` for `url`, with the proxy and the authorities that the user has set."""
    authorities = tuple((name, os.environ[name]) for name in CA_VARIABLES if os.environ.get(name))
    return {"trust_env": False, "verify": _tls(authorities), "proxy": _proxy(url)}


def keep_alive(connection: socket.socket) -> None:
    """Turns on TCP keep-alive, since routers forget a connection that is silent while a model thinks."""
    with suppress(OSError):  # It may have closed already.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for option in filter(None, (getattr(socket, name, None) for name in PROBE_OPTIONS)):
            connection.setsockopt(socket.IPPROTO_TCP, option, PROBE_EVERY_S)


@cache
def _tls(authorities: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    if not authorities:
        return httpx2.create_ssl_context(trust_env=False)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for name, path in authorities:
        try:
            is_folder = name.endswith("_DIR") or Path(path).is_dir()
            context.load_verify_locations(**{"capath" if is_folder else "cafile": path})
        except OSError as error:
            raise InputError(f"{name} names {path}, where no certificates can be read: {error}") from None
    return context


def _proxy(url: str) -> httpx2.Proxy | None:
    # Requests' rules are the ones that users know. httpx2's ignore ranges of addresses in NO_PROXY.
    from requests.utils import get_environ_proxies, select_proxy

    try:
        if not (address := select_proxy(url, get_environ_proxies(url))):
            return None
    except ValueError:  # The request itself will say what is wrong with `url`.
        return None
    scheme, _, place = address.strip().rpartition("://")
    try:
        return httpx2.Proxy(f"{ {'': 'http', 'socks': 'socks5'}.get(scheme, scheme) }://{place}")
    except (ValueError, httpx2.InvalidURL):  # The errors' own text would show the proxy's password.
        raise InputError(
            "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY must look like http://host:3128 or "
            "socks5://host:1080, with any password percent-encoded."
        ) from None
