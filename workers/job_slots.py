"""The jobs that one worker process is doing. They have slots of their own, so no episode holds them up."""

import logging
import threading
from collections.abc import Mapping
from uuid import UUID

from django.db import connection

from leaderboard import outage, space
from leaderboard.models import Job
from leaderboard.services import jobs
from scenes.errors import StorageError
from workers.chores import CHORES, Chore
from workers.database import Database
from workers.log_context import logging_about

JOB_SLOTS = 2

logger = logging.getLogger(__name__)


class JobSlots:
    def __init__(self, database: Database, chores: Mapping[str, Chore] = CHORES) -> None:
        self._database, self._chores = database, chores
        self._free = threading.Semaphore(JOB_SLOTS)
        self._held: dict[UUID | None, Job] = {}
        self._closed = False

    def work_while_there_is_work(self) -> None:
        if not self._free.acquire(blocking=False):
            return
        try:
            while self._may_claim() and (job := self._database(jobs.claim_job)):
                self._held[job.lease_token] = job
                try:
                    with logging_about(job=job.kind, subject=job.subject):
                        self._do(job)
                finally:
                    del self._held[job.lease_token]
        finally:
            self._free.release()

    def could_claim(self) -> bool:
        return len(self._held) < JOB_SLOTS and self._may_claim() and self._database(jobs.jobs_are_due)

    def renew_leases(self) -> None:
        if tokens := list(self._held):
            self._database(jobs.renew_jobs, tokens)

    def close(self) -> None:
        self._closed = True

    def hand_back(self) -> None:
        """Just before the process ends, so that no job waits for its lease or loses a try."""
        for job in list(self._held.values()):
            self._database(jobs.postpone_job, job)

    def _may_claim(self) -> bool:
        return not self._closed and space.has_room() and outage.storage_is_up()

    def _do(self, job: Job) -> None:
        # A job may take minutes, so it has a connection of its own, and never holds up a paid reply.
        try:
            if job.tries > jobs.MAX_TRIES:
                self._chores[job.kind].give_up(job.subject)
                ending = jobs.fail_job
            else:
                self._chores[job.kind].do(job.subject)
                ending = jobs.finish_job
        except StorageError as error:
            outage.hold_work_back(error)
            ending = jobs.postpone_job
        except Exception as error:
            if space.blame_the_disk(error):
                ending = jobs.postpone_job
            else:
                logger.exception("The job failed.", extra={"event": "fault"})
                ending = jobs.retry_job
        finally:
            connection.close()
        self._database(ending, job)
