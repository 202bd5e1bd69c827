"""SQLite's file, which does not shrink unless it is told to. PostgreSQL reuses freed space by itself."""

import logging
import time

from django.db import OperationalError, connection

from leaderboard.base import disk_space
from leaderboard.base.sql import execute

INCREMENTAL = 2
PAGES_AT_ONCE = 1_000
REST_S = 0.05  # SQLite has no queue of writers, so those that wait need a gap to find.

logger = logging.getLogger(__name__)


def make_shrinkable() -> None:
    """Rewrites the file once, so that it can shrink.

    If the disk lacks the space, a later start tries again.
    """
    if connection.vendor != "sqlite" or _pragma("auto_vacuum") == INCREMENTAL:
        return
    if disk_space.has_space(2 * _pragma("page_count") * _pragma("page_size")):
        try:
            execute(f"PRAGMA auto_vacuum = {INCREMENTAL}")
            execute("VACUUM")
        except OperationalError as error:
            logger.warning("Could not rewrite the database so that it can shrink: %s", error)
        _empty_the_log()


def shrink() -> None:
    """Frees pages a few at a time, so that replies are saved in between."""
    if connection.vendor != "sqlite":
        return
    while _pragma("auto_vacuum") == INCREMENTAL and _pragma("freelist_count"):
        # The pragma runs to its end only in a script. As a single statement, it would free one page.
        with connection.wrap_database_errors:
            connection.connection.executescript(f"PRAGMA incremental_vacuum({PAGES_AT_ONCE})")
        time.sleep(REST_S)
    _empty_the_log()


def _empty_the_log() -> None:
    """Truncates the write-ahead log. It gives up at once if the log is in use, so that no writer waits."""
    patience_ms = _pragma("busy_timeout")
    execute("PRAGMA busy_timeout = 0")
    execute("PRAGMA wal_checkpoint(TRUNCATE)")
    execute(f"PRAGMA busy_timeout = {patience_ms}")


def _pragma(name: str) -> int:
    return int(execute(f"PRAGMA {name}")[0][0])
