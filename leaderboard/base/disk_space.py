"""Whether this process has space to store more. Asking costs one system call, and no query."""

import time

from django.conf import settings

from scenes.base.disk import DiskFullError, means_full, spare_bytes

# A database's or a bucket's free space cannot be read, so after a refused write it counts as full for this
# long.
REFUSAL_HOLDS_S = 10.0
STORAGE_FULL = "The site's storage is full. Nothing was changed, and no quota was used. Try again later."

_refused_at = -REFUSAL_HOLDS_S


def has_space(size_bytes: int = 0) -> bool:
    return time.monotonic() - _refused_at >= REFUSAL_HOLDS_S and spare_bytes(settings.SCOUT_HOME) > size_bytes


def require_space(size_bytes: int = 0) -> None:
    if not has_space(size_bytes):
        raise DiskFullError(settings.SCOUT_HOME, "The site's storage is full")


def blame_the_disk(error: BaseException) -> bool:
    """Whether `error` is a write that failed for lack of space. If so, new work is held back for a while."""
    global _refused_at
    # Our own refusal must not prolong the hold that caused it.
    if (full := means_full(error)) and (has_space() or not isinstance(error, DiskFullError)):
        _refused_at = time.monotonic()
    return full
