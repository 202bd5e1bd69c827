"""A storage outage. A worker takes no work until it is over."""

import logging
import threading
import time

from leaderboard.base.storage import split_store
from scenes.base.errors import StorageError
from scenes.base.pending_calls import DISK_CALLS

LOOK_EVERY_S = 1.0
HANGS_AFTER_S = 5.0
PROBE = b"Scout checks with this file that the storage is back."

logger = logging.getLogger(__name__)
_waiting = threading.Lock()


def storage_is_up() -> bool:
    return not _waiting.locked()


def storage_is_stalled() -> bool:
    """Whether the storage is down, or this process has waited too long for one of its files."""
    return not storage_is_up() or DISK_CALLS.longest_s() >= HANGS_AFTER_S


def hold_work_back(error: StorageError) -> None:
    """Stops this process from claiming work until the storage accepts a file again."""
    if _waiting.acquire(blocking=False):
        logger.warning("Waiting for the storage. %s", error, extra={"event": "outage"})
        threading.Thread(target=_wait, name="storage", daemon=True).start()


def _wait() -> None:
    try:
        while not _takes_a_file():
            pass
        logger.warning("The storage is back.")
    finally:
        _waiting.release()


def _takes_a_file() -> bool:
    time.sleep(LOOK_EVERY_S)
    try:
        return split_store().blobs.has(split_store().blobs.put(PROBE))
    except StorageError:
        return False
