"""One worker process: Celery's thread pool, the keeper, and a stop that waits for paid replies."""

import logging
import threading
import time

from celery import Celery
from django.conf import settings

from leaderboard.storage import shelf
from scenes.render.proof import open_proved_renderer
from workers.database import Database
from workers.job_slots import JOB_SLOTS, JobSlots
from workers.keeper import Keeper
from workers.slots import Slots
from workers.tasks import register_tasks

# Threads beyond the episodes' own, so that other tasks never wait behind an episode.
SPARE_THREADS = 4
HAND_BACK_S = 3.0

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, app: Celery, *, renderer: str, slots: int) -> None:
        database = Database()
        self._slots = Slots(database, open_proved_renderer(renderer, shelf().blobs), count=slots)
        job_slots = JobSlots(database)
        self._keeper = Keeper(database, self._slots, job_slots)
        register_tasks(app, database, self._slots, job_slots)
        # The bare controller installs no signal handlers, which leaves stopping to us.
        controller = app.WorkController(
            pool="threads",
            concurrency=slots + JOB_SLOTS + SPARE_THREADS,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        )
        self._consumer = threading.Thread(target=controller.start, name="celery", daemon=True)

    def start(self) -> None:
        self._consumer.start()
        self._keeper.start()

    @property
    def alive(self) -> bool:
        return self._consumer.is_alive()

    def stop(self, *, hurry: threading.Event) -> None:
        """An episode that cannot be handed back in time is requeued when its lease expires."""
        self._slots.close(abort=False)
        if self._slots.busy:
            logger.warning(
                "Waiting up to %g s for replies on their way. Ctrl-C again stops now.",
                settings.SCOUT_STOP_GRACE_S,
            )
        self._wait_until_idle(settings.SCOUT_STOP_GRACE_S, hurry)
        self._slots.close(abort=True)
        self._wait_until_idle(HAND_BACK_S, threading.Event())

    def _wait_until_idle(self, seconds: float, hurry: threading.Event) -> None:
        deadline = time.monotonic() + seconds
        while self._slots.busy and time.monotonic() < deadline and not hurry.is_set():
            time.sleep(0.05)
