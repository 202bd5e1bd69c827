import threading
import time
from collections.abc import Callable


class Alarm:
    """A timer with a thread of its own. Unlike a `threading.Timer`, it costs next to nothing to set again."""

    def __init__(self, ring: Callable[[], None], *, usual_s: float) -> None:
        self._ring, self._usual_s = ring, usual_s
        self._changed = threading.Condition()
        self._due: float | None = None
        self._wakes_at = 0.0
        self._closed = False
        threading.Thread(target=self._watch, name="alarm", daemon=True).start()

    def set(self, seconds: float) -> None:
        with self._changed:
            self._due = time.monotonic() + seconds
            if self._due < self._wakes_at:
                self._changed.notify()

    def clear(self) -> None:
        """Once this returns, the callback is not running and will not run."""
        with self._changed:
            self._due = None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _watch(self) -> None:
        with self._changed:
            while not self._closed:
                now = time.monotonic()
                if self._due is not None and self._due <= now:
                    self._due = None
                    self._ring()
                self._wakes_at = self._due or now + self._usual_s
                self._changed.wait(self._wakes_at - now)
