"""Which threads answer a request. Slow routes have pools of their own, so that pages never wait for them."""

import logging
import threading
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue

from django.urls import Resolver404, resolve

from leaderboard.web.frontend import FRONTENDS
from leaderboard.web.throttling.middleware import RELAYING
from scout_site.server.spooling import RefusedRequestError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ThreadPool:
    """Threads for one kind of slow request.

    A waiting request holds a connection, so their number is limited.
    """

    what: str  # completes the message "Too many ..."
    threads: int
    threads_per_address: int
    waiting: int = 80
    waiting_per_address: int = 40


TRANSFERS = ThreadPool("downloads and uploads", threads=3, threads_per_address=1)
VIEWS = ThreadPool("episode pages, pictures and comparisons", threads=3, threads_per_address=2)
ACTS = ThreadPool(
    "changes", threads=4, threads_per_address=2
)  # These requests hash passwords, and wait on DNS, mail or locks.
# A relay brings paid replies, as many at once as its runs have episodes.
RELAY = ThreadPool("relay requests", threads=4, threads_per_address=3, waiting=160, waiting_per_address=160)
POOLS = (TRANSFERS, VIEWS, ACTS, RELAY)

POOL_OF_ROUTE = {
    **dict.fromkeys(
        ["export", "download", "api-submission-download", "staff-submission-evidence"], TRANSFERS
    ),
    **dict.fromkeys(["replay", "replay-turn", "replay-panel", "replay-picture", "api-episode"], VIEWS),
    **dict.fromkeys(["compare", "api-compare", "api-compare-figure", "api-split-file"], VIEWS),
    **{route: VIEWS for frontend in FRONTENDS.values() for route in frontend.slow_routes},
    **dict.fromkeys(RELAYING, RELAY),
    "github_return": ACTS,
}


def pool_of(method: str, path: str, *, is_upload: bool = False) -> ThreadPool | None:
    """The pool for a request, or None for a page or anything else as quick."""
    try:
        route = resolve(f"/{path.lstrip('/')}").view_name  # Waitress joins leading slashes in the same way.
    except Resolver404:
        return None
    return TRANSFERS if is_upload else POOL_OF_ROUTE.get(route, None if method in ("GET", "HEAD") else ACTS)


class PoolThreads:
    """Runs a pool's requests. Addresses take turns, so that one with thirty does not hold up one with one."""

    def __init__(self, pool: ThreadPool) -> None:
        self._pool, self._lock = pool, threading.Lock()
        self._started = SimpleQueue[tuple[str, Callable[[], None]]]()
        self._waiting: dict[str, deque[Callable[[], None]]] = {}  # by address, in the order of their turns
        self._running = Counter[str]()
        for _ in range(pool.threads):  # Daemons, unlike an executor's, so that no download holds up a stop.
            threading.Thread(target=self._serve, name="pool", daemon=True).start()

    def add(self, address: str, work: Callable[[], None]) -> None:
        pool = self._pool
        with self._lock:
            if len(self._waiting.get(address, ())) >= pool.waiting_per_address:
                raise RefusedRequestError(
                    429,
                    f"Too many {pool.what} from this address: {pool.waiting_per_address} are waiting. "
                    "Try again when they are done.",
                )
            if sum(map(len, self._waiting.values())) >= pool.waiting and address in self._waiting:
                raise RefusedRequestError(
                    503, f"Too many {pool.what} are waiting. Try again in a little while."
                )
            self._waiting.setdefault(address, deque()).append(work)
            self._start_next()

    def _start_next(self) -> None:
        allowed = [each for each in self._waiting if self._running[each] < self._pool.threads_per_address]
        if not allowed or self._running.total() >= self._pool.threads:
            return
        address = min(allowed, key=self._running.__getitem__)
        work = (queue := self._waiting.pop(address)).popleft()
        if queue:
            self._waiting[address] = queue
        self._running[address] += 1
        self._started.put((address, work))

    def _serve(self) -> None:
        while True:
            address, work = self._started.get()
            try:
                work()
            except Exception:
                logger.exception("Could not answer a request")
            with self._lock:
                self._running -= Counter([address])
                self._start_next()
