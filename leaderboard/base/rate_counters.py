"""Where requests are counted: in this process, and in Redis for all of them together."""

import logging
import threading
import time
from functools import cache

from cachetools import TLRUCache
from django.conf import settings
from limits import RateLimitItem
from limits.storage import RedisStorage
from limits.strategies import FixedWindowRateLimiter

MAX_LOCAL_COUNTERS = 100_000
# A large allowance is reported to Redis a twentieth at a time, so most requests make no round trip.
BATCHED_FROM, BATCHES = 100, 20
REDIS_TIMEOUT_S = 0.25
REDIS_RETRY_S = 5.0

logger = logging.getLogger(__name__)


class LocalStorage:
    """Counts in memory.

    The `limits` library's own store is unbounded, and scans all keys 100 times a second.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._windows: TLRUCache[str, list[float]] = TLRUCache(  # each is [count, end]
            MAX_LOCAL_COUNTERS, ttu=lambda key, window, now: window[1], timer=lambda: time.time()
        )

    def incr(self, key: str, expiry: int) -> int:
        with self._lock:
            if not (window := self._windows.get(key)):
                window = self._windows[key] = [0, time.time() + expiry]
            window[0] += 1
            return int(window[0])

    def get_expiry(self, key: str) -> float:
        with self._lock:
            return self._windows.get(key, [0, 0])[1]

    def fill(self, key: str, count: int, *, until: float) -> None:
        with self._lock:
            self._windows[key] = [count, until]


class Counters:
    """Each process also counts for itself, so the site and its limits still work while Redis is down."""

    def __init__(self, redis_url: str) -> None:
        self._redis_url, self._local = redis_url, LocalStorage()
        self._shared: FixedWindowRateLimiter | None = None
        self._retry_at = 0.0

    def count(self, rate: RateLimitItem, *key: str) -> float | None:
        """Counts a request. Returns None if it is allowed, or else the seconds until one will be."""
        name = rate.key_for(*key)
        count = self._local.incr(name, rate.get_expiry())
        if count <= rate.amount:
            batch = rate.amount // BATCHES if rate.amount >= BATCHED_FROM else 1
            if count % batch or (end := self._share(rate, key, batch)) is None:
                return None
            self._local.fill(name, rate.amount, until=end)  # so a flood never reaches Redis
        return self._local.get_expiry(name) - time.time()

    def _share(self, rate: RateLimitItem, key: tuple[str, ...], batch: int) -> float | None:
        """Adds a batch to the count in Redis.

        Returns the window's end if all processes together have filled it.
        """
        if not self._redis_url or time.monotonic() < self._retry_at:
            return None
        if self._retry_at:  # One request finds out whether Redis is back, and the others do not wait.
            self._retry_at = time.monotonic() + REDIS_RETRY_S
        try:
            shared = self._shared = self._shared or self._connect()
            is_allowed = shared.hit(rate, *key, cost=batch)
            # Redis gives whole seconds, and may round down.
            end = None if is_allowed else shared.storage.get_expiry(rate.key_for(*key)) + 0.5
        except Exception as error:  # also a URL that Celery can read and the Redis client cannot
            if not self._retry_at:
                logger.warning("Redis is not answering, so this process counts requests alone: %s", error)
            self._retry_at = time.monotonic() + REDIS_RETRY_S
            return None
        self._retry_at = 0.0
        return end

    def _connect(self) -> FixedWindowRateLimiter:
        storage = RedisStorage(
            self._redis_url,
            key_prefix="scout",
            socket_timeout=REDIS_TIMEOUT_S,
            socket_connect_timeout=REDIS_TIMEOUT_S,
        )
        return FixedWindowRateLimiter(storage)


@cache
def counters() -> Counters:
    return Counters(settings.SCOUT_REDIS_URL)
