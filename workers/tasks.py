"""The Celery tasks. They take no arguments: what there is to do is in the database."""

import logging

from celery import Celery

from leaderboard import wakeups
from leaderboard.services.notices import mark_sent, take_notice
from workers.database import Database
from workers.job_slots import JobSlots
from workers.slots import Slots

logger = logging.getLogger(__name__)


def register_tasks(app: Celery, database: Database, slots: Slots, job_slots: JobSlots) -> None:
    @app.task(name=wakeups.PLAY, shared=False)
    def play() -> None:
        slots.play_while_there_is_work()

    @app.task(name=wakeups.WORK, shared=False)
    def work() -> None:
        job_slots.work_while_there_is_work()

    @app.task(name=wakeups.SEND_NOTICES, shared=False)
    def send_notices() -> None:
        while taken := database(take_notice):
            notice_id, email = taken
            try:
                email.send()
            except OSError as error:  # Its words may quote the address.
                logger.warning("Could not send an email: %s", type(error).__name__)
            else:
                database(mark_sent, notice_id)
