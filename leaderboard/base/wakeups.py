"""Messages carry nothing and only wake workers. One that is lost delays work until the next sweep."""

import logging
import queue
import threading
from contextlib import suppress

from celery import current_app
from django.db import transaction

PLAY = "scout.play"
WORK = "scout.work"
MOST_UNSENT = 256

logger = logging.getLogger(__name__)
_unsent: queue.Queue[str] = queue.Queue(MOST_UNSENT)
_sender_started = threading.Lock()


def wake(task: str) -> None:
    """Returns at once. A thread of its own talks to the broker, so a slow one holds nobody up."""
    if _sender_started.acquire(blocking=False):
        threading.Thread(target=_send_forever, name="wakeups", daemon=True).start()
    with suppress(queue.Full):
        _unsent.put_nowait(task)


def wake_on_commit(task: str) -> None:
    transaction.on_commit(lambda: wake(task))


def _send_forever() -> None:
    while True:
        task = _unsent.get()
        try:
            current_app.send_task(task, retry=False, ignore_result=True)
        except Exception as error:  # Each broker has its own errors.
            logger.warning("Could not reach the broker: %s", error)
