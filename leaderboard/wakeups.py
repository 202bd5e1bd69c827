"""Messages carry nothing and only wake workers. One that is lost delays work until the next sweep."""

import logging

from celery import current_app
from django.db import transaction

PLAY = "scout.play"
WORK = "scout.work"
SEND_NOTICES = "scout.send_notices"

logger = logging.getLogger(__name__)


def wake(task: str) -> None:
    try:
        current_app.send_task(task, retry=False, ignore_result=True)
    except Exception as error:  # Each broker has its own errors, and none may fail the caller.
        logger.warning("Could not reach the broker: %s", error)


def wake_on_commit(task: str) -> None:
    transaction.on_commit(lambda: wake(task))
