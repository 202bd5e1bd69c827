"""Whether this process can do its work. Anyone may ask, so the answer names a check and never its error."""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Mapping
from functools import cache

from celery import current_app
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from leaderboard.base import disk_space, storage_outage
from leaderboard.base.storage import split_store
from leaderboard.installation.operations import live_workers
from leaderboard.models import Split
from leaderboard.queue.heartbeats import process_name

FRESH_FOR_S = 1.0
HANGS_AFTER_S = 5.0

Check = Callable[[], bool]

logger = logging.getLogger(__name__)


def _database() -> bool:
    Split.objects.exists()
    return True


@cache
def _newest_migrations() -> frozenset[tuple[str, str]]:
    return frozenset(MigrationLoader(None).graph.leaf_nodes())


def _migrations() -> bool:
    return _newest_migrations() <= set(MigrationRecorder(connection).applied_migrations())


def _broker() -> bool:
    with current_app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
    return True


def _storage() -> bool:
    split_store().slugs()
    return not storage_outage.storage_is_stalled()


def worker_is_well(pid: int | None = None) -> bool:
    """Whether a worker on this machine has a recent heartbeat, which is stored the same way as replies."""
    return live_workers().filter(name=process_name(pid), stalled=False).exists()


def free_bytes() -> int:
    return shutil.disk_usage(settings.SCOUT_HOME).free


CHECKS: dict[str, Check] = {
    "database": _database,
    "migrations": _migrations,
    "broker": _broker,
    "storage": _storage,
    "disk": disk_space.has_space,
}


class Readiness:
    """Runs the checks in one thread, at most once a second. Other callers get the latest result."""

    def __init__(self, checks: Mapping[str, Check] = CHECKS) -> None:
        self._checks, self._checking = checks, threading.Lock()
        self._passed: dict[str, bool] = {}
        self._stale_at = 0.0
        self._under_way: tuple[str, float] | None = None  # a check's name, and when it began

    def passed(self) -> dict[str, bool]:
        if self._checking.acquire(blocking=not self._passed):
            try:
                if time.monotonic() >= self._stale_at:
                    self._passed = {name: self._passes(name) for name in self._checks}
                    self._stale_at = time.monotonic() + FRESH_FOR_S
            finally:
                self._under_way = None
                self._checking.release()
        elif under_way := self._under_way:
            # A frozen server gives no error, and the last answer would stand for as long as it is frozen.
            name, began = under_way
            if self._passed[name] and time.monotonic() - began >= HANGS_AFTER_S:
                self._passed = self._passed | {name: False}
                logger.warning("The %s check hangs.", name)
        return self._passed

    def _passes(self, name: str) -> bool:
        cause, self._under_way = None, (name, time.monotonic())
        try:
            passes = self._checks[name]()
        except Exception as error:  # Each service has its own errors.
            passes, cause = False, error
        if passes != self._passed.get(name, True):
            logger.warning("The %s check %s.", name, "passes again" if passes else "fails", exc_info=cause)
        return passes
