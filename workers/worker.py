"""One worker process: Celery's thread pool, the timers, and a stop that waits for paid replies."""

import logging
import threading
import time

from celery import Celery
from django.conf import settings

from leaderboard.base.storage import split_store
from scenes.base.disk import waiting_for_space
from scenes.render.proof import open_proved_renderer
from workers import secret_key
from workers.database import Database
from workers.isolation import Isolation
from workers.job_slots import JOB_SLOTS, JobSlots
from workers.slots import Slots
from workers.tasks import register_tasks
from workers.timers import Timers

# Threads beyond the episodes' own, so that other tasks never wait behind an episode.
SPARE_THREADS = 4
HAND_BACK_S = 3.0
JOBS_HAND_BACK_S = 1.0

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, app: Celery, *, renderer: str, slots: int) -> None:
        self.database = database = Database()
        isolation = Isolation(database)
        with waiting_for_space():  # The proof stores its scene.
            self._slots = Slots(
                database,
                open_proved_renderer(renderer, split_store().blobs, callers=slots),
                count=slots,
                isolation=isolation,
            )
        self._job_slots = job_slots = JobSlots(database, isolation=isolation)
        self._keeper = Timers(database, self._slots, job_slots)
        register_tasks(app, self._slots, job_slots)
        # The bare controller installs no signal handlers, which leaves stopping to us.
        self._controller = controller = app.WorkController(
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
        return self._consumer.is_alive() and not secret_key.found_outdated.is_set()

    def stop(self, *, hurry: threading.Event) -> None:
        """Requeues each episode as its reply comes in.

        In a database outage, the leases are left to expire.
        """
        self._slots.close(abort=False)
        self._job_slots.close()
        self._leave_messages_to_others()
        if self._slots.busy:
            logger.warning(
                "Waiting up to %g s for replies on their way. Ctrl-C again stops now.",
                settings.SCOUT_STOP_GRACE_S,
            )
        self._wait_until_idle(settings.SCOUT_STOP_GRACE_S, hurry)
        self._slots.close(abort=True)
        handing_back = threading.Thread(target=self._job_slots.hand_back, daemon=True)
        handing_back.start()
        self._wait_until_idle(HAND_BACK_S, threading.Event())
        handing_back.join(JOBS_HAND_BACK_S)

    def _leave_messages_to_others(self) -> None:
        consumer = self._controller.consumer  # type: ignore[attr-defined]
        consumer.call_soon(lambda: consumer.task_consumer and consumer.task_consumer.cancel())

    def _wait_until_idle(self, seconds: float, hurry: threading.Event) -> None:
        deadline = time.monotonic() + seconds
        while self._slots.busy and time.monotonic() < deadline and not hurry.is_set():
            time.sleep(0.05)
