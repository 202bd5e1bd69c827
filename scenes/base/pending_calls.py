"""Calls that have not returned yet. A frozen disk or server gives no error, so only their age shows it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class PendingCalls:
    def __init__(self) -> None:
        self._began: dict[int | None, float] = {}  # by thread

    @contextmanager
    def one(self) -> Iterator[None]:
        thread = threading.get_ident()
        self._began[thread] = time.monotonic()
        try:
            yield
        finally:
            self._began.pop(thread, None)

    def longest_s(self) -> float:
        now = time.monotonic()
        return now - min(self._began.copy().values(), default=now)

    def seconds_in(self, thread: threading.Thread) -> float:
        now = time.monotonic()
        return now - self._began.get(thread.ident, now)


DISK_CALLS = PendingCalls()
"""This process's reads and writes of blobs on a disk. A bucket's have a time limit of their own."""
