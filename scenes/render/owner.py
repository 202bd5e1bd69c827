"""A thread that owns something which only one thread may touch, such as an OpenGL context."""

import os
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack
from queue import SimpleQueue
from typing import Any, Generic, TypeAlias, TypeVar

R = TypeVar("R")
T = TypeVar("T")

_Jobs: TypeAlias = SimpleQueue[tuple[Callable[[Any], Any], Future[Any]] | None]

CLOSE_WITHIN_S = 5.0


class OwnerThread(Generic[R]):
    """Opens the resource on a thread of its own, and closes it there once dropped, or at exit."""

    def __init__(self, open_resource: Callable[[], AbstractContextManager[R]], *, name: str) -> None:
        self._jobs: _Jobs = SimpleQueue()
        self._process = os.getpid()
        opened: Future[None] = Future()
        arguments = (open_resource, opened, self._jobs)
        thread = threading.Thread(target=_serve, args=arguments, name=name, daemon=True)
        thread.start()
        weakref.finalize(self, _close, self._jobs, thread)
        opened.result()

    def call(self, job: Callable[[R], T]) -> T:
        """Any thread may call this. Jobs run one at a time, in order."""
        if os.getpid() != self._process:
            raise RuntimeError("This renderer does not survive a fork. Start the new process by spawning.")
        result: Future[T] = Future()
        self._jobs.put((job, result))
        return result.result()


def _serve(open_resource: Callable[[], AbstractContextManager[R]], opened: Future[None], jobs: _Jobs) -> None:
    with ExitStack() as stack:
        try:
            resource = stack.enter_context(open_resource())
        except BaseException as error:
            opened.set_exception(error)
            return
        opened.set_result(None)
        while _run_next(jobs, resource):
            pass


def _run_next(jobs: _Jobs, resource: object) -> bool:
    """A separate function, so that an idle thread keeps nothing of its last job alive."""
    if (entry := jobs.get()) is None:
        return False
    job, result = entry
    try:
        result.set_result(job(resource))
    except BaseException as error:
        result.set_exception(error)
    return True


def _close(jobs: _Jobs, thread: threading.Thread) -> None:
    jobs.put(None)
    if thread is not threading.current_thread():
        thread.join(CLOSE_WITHIN_S)
