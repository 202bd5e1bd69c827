"""A full disk. Work stops at a reserve of free space, which is left for the replies that are on their way."""

import errno
import logging
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from scenes.base.variables import number_setting

T = TypeVar("T")

RESERVE_SETTING = "SCOUT_DISK_RESERVE_MB"
RESERVE_BYTES = 256 << 20
LOOK_EVERY_S = 0.5
REMIND_EVERY_S = 600.0

logger = logging.getLogger(__name__)


class DiskFullError(OSError):
    def __init__(self, path: Path, detail: str) -> None:
        super().__init__(errno.ENOSPC, detail, str(path))


def reserve_bytes(*, disk_bytes: int) -> int:
    return int(number_setting(RESERVE_SETTING, min(RESERVE_BYTES, disk_bytes // 10) / 2**20) * 2**20)


def spare_bytes(path: Path) -> int:
    """How much may be written at `path`, which need not exist yet. Below zero inside the reserve."""
    try:
        disk = shutil.disk_usage(path)
    except FileNotFoundError:
        return spare_bytes(path.absolute().parent)
    # Some network file systems report no size at all.
    return disk.free - reserve_bytes(disk_bytes=disk.total) if disk.total else 1 << 62


def require_space(path: Path, size_bytes: int = 0) -> None:
    if (lacking := size_bytes - spare_bytes(path)) >= 0:
        raise DiskFullError(path, f"Its disk is nearly full, and needs {(lacking >> 20) + 1:,} MB more")


def means_full(error: BaseException | None) -> bool:
    """Whether this error, or its cause, is how a file system, SQLite or PostgreSQL reports a full disk."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(error, "sqlstate", None) == "53100"
        or means_full(error.__cause__)
    )


class _Wait:
    def __init__(self, give_up: threading.Event) -> None:
        self._give_up, self._told_at = give_up, -REMIND_EVERY_S

    def goes_on_after(self, error: Exception) -> bool:
        if (now := time.monotonic()) - self._told_at >= REMIND_EVERY_S:
            self._told_at = now
            said = f"{error.filename}: {error.strerror}" if isinstance(error, DiskFullError) else error
            logger.warning("Waiting for disk space. Free some, and this goes on by itself. (%s)", said)
        return not self._give_up.wait(LOOK_EVERY_S)


_waits: list[_Wait] = []


@contextmanager
def waiting_for_space(give_up: threading.Event | None = None) -> Iterator[None]:
    """Makes `patiently` wait for disk space, in all threads. For a command, which cannot requeue its work."""
    _waits.append(wait := _Wait(give_up or threading.Event()))
    try:
        yield
    finally:
        _waits.remove(wait)


def patiently(write: Callable[[], T]) -> T:
    """Inside `waiting_for_space`, repeats `write` until the disk takes it. Elsewhere it is tried once."""
    while True:
        try:
            return write()
        except Exception as error:
            if not (_waits and means_full(error) and _waits[-1].goes_on_after(error)):
                raise
