import threading
from collections.abc import Callable

from benchmark.faults import StoppedError


class Brake:
    """Lets another thread stop an episode."""

    def __init__(self) -> None:
        self._applied = threading.Event()
        self.aborted = False
        self.on_abort: Callable[[], None] = lambda: None

    def apply(self) -> None:
        """No new request is sent. One in flight is paid for already, so it may finish."""
        self._applied.set()

    def abort(self) -> None:
        """Also cuts off a request in flight."""
        self.aborted = True
        self.apply()
        self.on_abort()

    def wait(self, seconds: float) -> None:
        if self._applied.wait(seconds):
            raise StoppedError

    def check(self) -> None:
        self.wait(0)
