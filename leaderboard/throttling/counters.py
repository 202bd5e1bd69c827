"""Where requests are counted: in Redis, for all web processes, or else in this process."""

import logging
import threading
import time
from functools import cache

from cachetools import TLRUCache
from django.conf import settings
from limits import RateLimitItem
from limits.storage import RedisStorage, Storage
from limits.strategies import FixedWindowRateLimiter

MAX_LOCAL_COUNTERS = 100_000
REDIS_TIMEOUT_S = 0.25
REDIS_RETRY_S = 5.0

logger = logging.getLogger(__name__)


class LocalStorage(Storage):
    """The library's own has no bound, and a thread that scans all its keys a hundred times a second."""

    base_exceptions = ()

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._windows: TLRUCache[str, list[float]] = TLRUCache(  # each is [count, end]
            MAX_LOCAL_COUNTERS, ttu=lambda key, window, now: window[1], timer=lambda: time.time()
        )

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        with self._lock:
            if not (window := self._windows.get(key)):
                window = self._windows[key] = [0, time.time() + expiry]
            window[0] += amount
            return int(window[0])

    def get(self, key: str) -> int:
        with self._lock:
            return int(self._windows.get(key, [0, 0])[0])

    def get_expiry(self, key: str) -> float:
        with self._lock:
            return self._windows.get(key, [0, 0])[1]

    def clear(self, key: str) -> None:
        with self._lock:
            self._windows.pop(key, None)

    def reset(self) -> None:
        with self._lock:
            self._windows.clear()

    def check(self) -> bool:
        return True


class Counters:
    """While Redis is down each process counts for itself, so the site neither stops nor stands open."""

    def __init__(self, redis_url: str) -> None:
        self._redis_url, self._local = redis_url, FixedWindowRateLimiter(LocalStorage())
        self._shared: FixedWindowRateLimiter | None = None
        self._retry_at = 0.0

    def count(self, rate: RateLimitItem, *key: str) -> float | None:
        """None if there was room, else the seconds until there will be."""
        if self._redis_url and time.monotonic() >= self._retry_at:
            if self._retry_at:  # One request finds out whether it is back, and the others do not wait.
                self._retry_at = time.monotonic() + REDIS_RETRY_S
            try:
                self._shared = self._shared or self._connect()
                wait_s = _count(self._shared, rate, key)
            except Exception as error:  # also a URL that Celery can read and the Redis client cannot
                if not self._retry_at:
                    logger.warning("Redis is not answering, so this process counts requests alone: %s", error)
                self._retry_at = time.monotonic() + REDIS_RETRY_S
            else:
                self._retry_at = 0.0
                return wait_s
        return _count(self._local, rate, key)

    def _connect(self) -> FixedWindowRateLimiter:
        timeouts = {"socket_timeout": REDIS_TIMEOUT_S, "socket_connect_timeout": REDIS_TIMEOUT_S}
        return FixedWindowRateLimiter(RedisStorage(self._redis_url, key_prefix="scout", **timeouts))  # type: ignore[arg-type]


def _count(limiter: FixedWindowRateLimiter, rate: RateLimitItem, key: tuple[str, ...]) -> float | None:
    if limiter.hit(rate, *key):
        return None
    return limiter.storage.get_expiry(rate.key_for(*key)) - time.time()


@cache
def counters() -> Counters:
    return Counters(settings.SCOUT_REDIS_URL)
