"""The Celery tasks. They take no arguments: what there is to do is in the database."""

from celery import Celery

from leaderboard.base import wakeups
from workers.job_slots import JobSlots
from workers.slots import Slots


def register_tasks(app: Celery, slots: Slots, job_slots: JobSlots) -> None:
    @app.task(name=wakeups.PLAY, shared=False)
    def play() -> None:
        slots.play_while_there_is_work()

    @app.task(name=wakeups.WORK, shared=False)
    def work() -> None:
        job_slots.work_while_there_is_work()
