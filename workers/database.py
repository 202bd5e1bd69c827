"""A worker's few database connections, which all its threads share.

Episodes wait on models for hours, so they hold no connection and queue their operations here. Paid replies
and lease renewals wait in the same queue, so it is for short transactions only.
"""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import InterfaceError, InternalError, OperationalError, connection

from leaderboard.base.disk_space import blame_the_disk
from leaderboard.base.storage import keep_this_thread_away
from scenes.base.pending_calls import PendingCalls

P = ParamSpec("P")
T = TypeVar("T")

POSTGRES_CONNECTIONS = 4
RETRY_AFTER_S = 0.5
# PostgreSQL raises InternalError when it ends a transaction that a frozen worker left open.
OUTAGES = (OperationalError, InterfaceError, InternalError)

logger = logging.getLogger(__name__)


class Database:
    def __init__(self) -> None:
        # SQLite has one write lock, and threads that compete for it starve, so it gets a single connection.
        connections = 1 if connection.vendor == "sqlite" else POSTGRES_CONNECTIONS
        self._threads = ThreadPoolExecutor(connections, "database", initializer=keep_this_thread_away)
        self._failed_at = 0.0
        self.calls = PendingCalls()

    def __call__(self, service: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Retries through an outage of any length, so `service` must be safe to repeat."""

        def attempt() -> T:
            try:
                return service(*args, **kwargs)
            except OUTAGES:
                connection.close()
                raise

        with self.calls.one():
            while True:
                try:
                    return self._threads.submit(attempt).result()
                except OUTAGES as error:
                    blame_the_disk(error)
                    if time.monotonic() - self._failed_at > 4 * RETRY_AFTER_S:
                        logger.warning("Waiting for the database: %s", error)
                    self._failed_at = time.monotonic()
                    time.sleep(RETRY_AFTER_S)


def apart(work: Callable[[], object]) -> None:
    """Runs slow work outside the shared queue: in the caller's thread, on a connection opened for it."""
    try:
        work()
    finally:
        connection.close()
