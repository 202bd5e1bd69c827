"""Who is asking, and whether over TLS. Only a trusted proxy's word is taken for either."""

import logging
import re
from functools import cache, lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port

from leaderboard.web.headers import View

MAX_HOPS = 10
LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")
WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([^:]*):\d+")

Address = IPv4Address | IPv6Address

logger = logging.getLogger(__name__)


def client_address(peer: str, forwarded_for: str) -> str:
    """Reads X-Forwarded-For from the right. Whatever is left of the first untrusted address may be forged."""
    client = _parse(peer)
    if client is None:
        return peer
    for hop, entry in enumerate(reversed(forwarded_for.rsplit(",", MAX_HOPS))):
        # A proxy's visitor from its own machine is a visitor like any other.
        if not _is_trusted(client) or (hop and client.is_loopback):
            break
        if (before := _parse(entry.strip()[:60])) is None:
            break
        client = before
    return str(client)


def behind_proxy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        meta = request.META
        peer, forwarded_for = meta["REMOTE_ADDR"], meta.pop("HTTP_X_FORWARDED_FOR", "")
        scheme = meta.pop("HTTP_X_FORWARDED_PROTO", "").partition(",")[0].strip().lower()
        meta["REMOTE_ADDR"] = client_address(peer, forwarded_for)
        if settings.SCOUT_IS_PUBLIC:
            if (address := _parse(peer)) and _is_trusted(address):
                _restore_origin(meta, scheme)
                if not forwarded_for:
                    _warn_once(
                        f"A request came from the proxy at {peer} without X-Forwarded-For. Unless the proxy "
                        "sets that header, all visitors share one rate limit, and any can forge an address."
                    )
            elif scheme == "https":  # Redirecting it to https would go round for ever.
                return HttpResponse(
                    f"This request came through a proxy at {peer}, which is not in SCOUT_TRUSTED_PROXIES.\n",
                    "text/plain",
                    status=400,
                )
        return get_response(request)

    return middleware


def _restore_origin(meta: dict[str, str], scheme: str) -> None:
    """If a proxy passes on neither the scheme nor the host, assumes those of the site's public address."""
    public = urlsplit(settings.SCOUT_PUBLIC_URL)
    meta["wsgi.url_scheme"] = scheme if scheme in ("http", "https") else public.scheme
    if split_domain_port(meta.get("HTTP_HOST", ""))[0] in (*LOCAL_NAMES, public.hostname):
        meta["HTTP_HOST"] = public.netloc


def _is_trusted(address: Address) -> bool:
    return any(address in network for network in settings.SCOUT_TRUSTED_PROXIES)


@lru_cache(10_000)
def _parse(text: str) -> Address | None:
    if with_port := WITH_PORT.fullmatch(text):
        text = with_port[1] or with_port[2] or ""
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


@cache
def _warn_once(message: str) -> None:
    logger.warning(message)
