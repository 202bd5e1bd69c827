"""Work on several cores, in order, with only a few results in memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

AHEAD_PER_PROCESS = 3  # Enough that one long task seldom leaves the other processes idle.


def in_processes(work: Callable[[T], R], items: Iterable[T], *, count: int) -> Generator[R, None, None]:
    if count == 1:
        yield from map(work, items)
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Each process would start a thread for every core.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), initializer=_follow_parent)
    waiting = deque[Future[R]]()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) == AHEAD_PER_PROCESS * count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ctrl-C is for the parent to handle. If the parent is killed, a pool's processes would wait for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_it, daemon=True).start()
