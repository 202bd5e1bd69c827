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
    """It rewrites the file, once. Where there is no room for that, a later start tries again."""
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
    """A little at a time, so that replies are saved in between."""
    if connection.vendor != "sqlite":
        return
    while _pragma("auto_vacuum") == INCREMENTAL and _pragma("freelist_count"):
        # Only a script is run to its end. As a statement, it would free one page.
        with connection.wrap_database_errors:
            connection.connection.executescript(f"PRAGMA incremental_vacuum({PAGES_AT_ONCE})")
        time.sleep(REST_S)
    _empty_the_log()


def _empty_the_log() -> None:
    """It gives up at once if the log is in use, since writers would have to wait with it."""
    patience_ms = _pragma("busy_timeout")
    execute("PRAGMA busy_timeout = 0")
    execute("PRAGMA wal_checkpoint(TRUNCATE)")
    execute(f"PRAGMA busy_timeout = {patience_ms}")


def _pragma(name: str) -> int:
    return int(execute(f"PRAGMA {name}")[0][0])
