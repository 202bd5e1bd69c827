import threading
from collections.abc import Callable

from benchmark.faults import StoppedError


class Stopper:
    """Lets another thread stop an episode."""

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self.aborted = False
        self.on_abort: Callable[[], None] = lambda: None

    def stop(self) -> None:
        """No new request is sent. One in flight is paid for already, so it may finish."""
        self._stopped.set()

    def abort(self) -> None:
        """Also cuts off a request in flight."""
        self.aborted = True
        self.stop()
        self.on_abort()

    def wait(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise StoppedError

    def check(self) -> None:
        self.wait(0)
