"""A worker's way to the database. Episodes wait on models for hours, so they hold no connection."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.db import InterfaceError, InternalError, OperationalError, connection

from leaderboard.space import blame_the_disk

P = ParamSpec("P")
T = TypeVar("T")

POSTGRES_CONNECTIONS = 4
RETRY_AFTER_S = 0.5
# PostgreSQL raises InternalError when it ends a transaction that a frozen worker left open.
OUTAGES = (OperationalError, InterfaceError, InternalError)

logger = logging.getLogger(__name__)


class Database:
    def __init__(self) -> None:
        # SQLite has one write lock, and threads that compete for it starve, so there they form one line.
        connections = 1 if connection.vendor == "sqlite" else POSTGRES_CONNECTIONS
        self._threads = ThreadPoolExecutor(connections, thread_name_prefix="database")
        self.last_failure_at = time.monotonic()

    @property
    def is_settled(self) -> bool:
        """Whether live workers have had time to renew their leases since the last outage or stall."""
        return _is_long_ago(self.last_failure_at)

    def __call__(self, service: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Retries through an outage of any length, so `service` must be safe to repeat."""

        def attempt() -> T:
            try:
                return service(*args, **kwargs)
            except OUTAGES:
                connection.close()
                raise

        while True:
            began = time.monotonic()
            try:
                result = self._threads.submit(attempt).result()
            except OUTAGES as error:
                blame_the_disk(error)
                if time.monotonic() - self.last_failure_at > 4 * RETRY_AFTER_S:
                    logger.warning("Waiting for the database: %s", error)
                self.last_failure_at = time.monotonic()
                time.sleep(RETRY_AFTER_S)
            else:
                if _is_long_ago(began):  # A stall holds up renewals too.
                    self.last_failure_at = time.monotonic()
                return result


def _is_long_ago(moment: float) -> bool:
    return time.monotonic() - moment > settings.SCOUT_LEASE_S / 3
