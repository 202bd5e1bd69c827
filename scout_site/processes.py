"""How commands stop, and the processes under `scout serve`."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

CHILD_VARIABLE = "SCOUT_CHILD"
EXIT_RESUMABLE = 3
EXIT_INTERRUPTED = 130


class StopSignals:
    """Ctrl-C, SIGTERM or a closed terminal sets `stop`. A second Ctrl-C, or SIGQUIT, also sets `hurry`."""

    def __init__(self, then: Callable[["StopSignals"], None] = lambda signals: None) -> None:
        self.stop, self.hurry = threading.Event(), threading.Event()
        self._interrupts, self._then = 0, then
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, self._note)

    def wait(self, seconds: float) -> bool:
        """Returns whether to stop.

        It sleeps, since waiting would hold the event's lock, which the handler needs.
        """
        time.sleep(seconds)
        return self.stop.is_set()

    def _note(self, number: int, frame: object) -> None:
        self._interrupts += number == signal.SIGINT
        self.stop.set()
        if self._interrupts > 1 or number == signal.SIGQUIT:
            self.hurry.set()
        self._then(self)


def unwind_on_sigterm() -> None:
    """Makes SIGTERM raise as Ctrl-C does, so that half-made files are cleared away."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


def start_child(*arguments: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "scout_site", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | {CHILD_VARIABLE: "1"})


def stop_with_parent() -> None:
    """Stops this process when its stdin closes.

    The parent holds that open, so even `kill -9` leaves no orphan.
    """

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.get(CHILD_VARIABLE):
        threading.Thread(target=watch, daemon=True).start()


def stop_children(
    children: list[subprocess.Popen[bytes]], *, hurry: threading.Event, within_s: float
) -> None:
    deadline = time.monotonic() + within_s
    for child in children:
        child.terminate()
    for child in children:
        while child.poll() is None:
            if time.monotonic() > deadline:
                child.kill()
            elif hurry.is_set():
                child.send_signal(signal.SIGQUIT)
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.1)
