"""Times silences without the wall clock, which NTP or a resumed machine may step either way."""

import time
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

K = TypeVar("K")


class SilenceTimer(Generic[K]):
    """Is given signs of life, such as leases' ends, again and again, and times how long each stays the same.

    Only time in which this process was checking counts, since while it or the database stood still nobody
    could give a sign. A database may answer reads while it takes no writes, so a check that finds a silence
    ends by calling `write`.
    """

    def __init__(self, *, longest_gap_s: float, write: Callable[[], None]) -> None:
        self._longest_gap_s, self._write, self._looked_at = longest_gap_s, write, time.monotonic()
        self._signs: Mapping[K, object] = {}
        self._silent_s: dict[K, float] = {}

    def silent_s(self, signs: Mapping[K, object]) -> dict[K, float]:
        now = time.monotonic()
        gap_s, self._looked_at = min(now - self._looked_at, self._longest_gap_s), now
        self._silent_s = {
            key: self._silent_s[key] + gap_s if key in self._signs and self._signs[key] == sign else 0.0
            for key, sign in signs.items()
        }
        self._signs = signs
        if any(self._silent_s.values()):
            self._write()
        return self._silent_s
