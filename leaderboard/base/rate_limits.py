"""Every rate limit, and whose requests it counts."""

import math
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, lru_cache
from ipaddress import ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from limits import RateLimitItem, parse

from leaderboard.base.errors import RateError
from leaderboard.base.rate_counters import counters

LIMITS: dict[str, "Limit"] = {}
_parsed = cache(parse)


@dataclass(frozen=True)
class Limit:
    name: str  # in SCOUT_RATE_LIMITS
    default: str
    what: str  # completes the message "Too many ..."
    locally: bool = False  # whether it also holds on a site that only its own machine can reach

    def __post_init__(self) -> None:
        LIMITS[self.name] = self

    @property
    def rate(self) -> RateLimitItem:
        return _parsed(settings.SCOUT_RATE_LIMITS.get(self.name, self.default))

    def allows(self, *key: object) -> bool:
        return self._count(key) is None

    def take(self, *key: object) -> None:
        if (wait_s := self._count(key)) is not None:
            wait_s = max(math.ceil(wait_s), 1)
            raise RateError(
                f"Too many {self.what}: the limit is {_in_words(self.rate)}. Try again in {_span(wait_s)}.",
                next_allowed_at=timezone.now() + timedelta(seconds=wait_s),
            )

    def _count(self, key: tuple[object, ...]) -> float | None:
        if not (self.locally or settings.SCOUT_IS_PUBLIC):
            return None
        return counters().count(self.rate, self.name, *map(str, key))


PAGES = Limit("pages", "300/10 seconds", "pages from this address")
API = Limit("api", "200/10 seconds", "API requests without a token from this address")
API_ACCOUNT = Limit("api-account", "500/10 seconds", "API requests from this account")
# Short windows, so that a relay that is held up is never silent for long enough to pause its run.
RELAY = Limit("relay", "2000/5 seconds", "relay requests from this account")
SPLIT_FILES = Limit("split-files", "1000/10 seconds", "requests for a split's files from this address")
# Two players at one address can exceed this limit, so its window is shorter than the time for which a page
# retries.
PICTURES = Limit("pictures", "80/4 seconds", "pictures drawn for this address")
COMPARISONS = Limit("comparisons", "120/minute", "comparisons from this address")
EXPORTS = Limit("exports", "30/minute", "exports and downloads from this address")
PREFLIGHT = Limit("preflight", "30/10 minutes", "runs started or resumed by this account")
PREFLIGHT_ADDRESS = Limit("preflight-address", "360/hour", "runs started or resumed from this address")
UPLOADS = Limit("uploads", "60/10 minutes", "uploads from this account")

# A class shares one address and acts all at once, so the limits on what people do from an address have long
# windows: a burst passes, and a steady flood does not.
SIGN_IN = Limit("sign-in", "360/2 hours", "attempts to sign in from this address", locally=True)
SIGN_IN_PAIR = Limit(
    "sign-in-pair", "10/10 minutes", "attempts to sign in to this account from this address", locally=True
)
SIGN_IN_ACCOUNT = Limit("sign-in-account", "30/hour", "attempts to sign in to this account", locally=True)
SIGN_IN_BESIEGED = Limit(
    "sign-in-besieged", "3/hour", "attempts from this network on a much-tried account", locally=True
)
PASSWORD = Limit("password", "10/10 minutes", "attempts at this account's password", locally=True)
SIGN_UP = Limit("sign-up", "240/day", "new accounts from this address", locally=True)
MAIL = Limit("mail", "240/day", "requests for mail from this address", locally=True)
MAIL_ACCOUNT = Limit("mail-account", "5/hour", "mails for this account", locally=True)
MAILBOX = Limit("mailbox", "5/hour", "mails to an address that is not confirmed", locally=True)


def address_of(request: HttpRequest) -> str:
    return network_of(request.META["REMOTE_ADDR"])


@lru_cache(10_000)
def network_of(address: str, *, wide: bool = False) -> str:
    """What counts as one client. An IPv6 subscriber has a whole /64, and often a /48."""
    narrow_bits, wide_bits = (32, 24) if ip_address(address).version == 4 else (64, 48)
    return str(ip_network((address, wide_bits if wide else narrow_bits), strict=False))


def _in_words(rate: RateLimitItem) -> str:
    unit = rate.GRANULARITY.name
    return f"{rate.amount:,} in {_plural(rate.multiples, unit)}"


def _span(seconds: int) -> str:
    for unit, size in (("hour", 3600), ("minute", 60)):
        if seconds > 2 * size:
            return _plural(round(seconds / size), unit)
    return _plural(seconds, "second")


def _plural(count: int, unit: str) -> str:
    return f"{count} {unit}{'s' * (count != 1)}"
