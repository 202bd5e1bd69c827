"""The jobs that one worker process is doing. They have slots of their own, so no episode holds them up."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextvars import copy_context
from datetime import timedelta
from functools import partial
from uuid import UUID

from leaderboard.background import jobs
from leaderboard.base import disk_space, storage_outage
from leaderboard.models import Job
from scenes.base.errors import NotInstalledError, StorageError
from scenes.base.pending_calls import DISK_CALLS
from workers.database import Database, apart
from workers.isolation import Isolation
from workers.job_kinds import JOB_KINDS, JobKind
from workers.log_context import logging_about

SLOTS_PER_GROUP = 2
JOB_SLOTS = SLOTS_PER_GROUP * len({job_kind.group for job_kind in JOB_KINDS.values()})
LEAVE_HUNG_AFTER_S = 30.0
WAIT_FOR_TRACK = timedelta(minutes=5)
MOST_HUNG = 8  # Each hung job keeps a thread and a database connection.

logger = logging.getLogger(__name__)


class JobSlots:
    def __init__(
        self,
        database: Database,
        job_kinds: Mapping[str, JobKind] = JOB_KINDS,
        *,
        isolation: Isolation | None = None,
    ) -> None:
        self._database, self._job_kinds = database, job_kinds
        self._isolation = isolation or Isolation(database)
        self._hung: list[threading.Thread] = []
        self._held: dict[UUID | None, Job] = {}
        self._closed = False

    @property
    def tokens(self) -> list[UUID | None]:
        return list(self._held)

    def work_while_there_is_work(self) -> None:
        while job := self._claim():
            try:
                with logging_about(job=job.kind, subject=job.subject):
                    self._do(job)
            finally:
                del self._held[job.lease_token]

    def could_claim(self) -> bool:
        return bool(kinds := self._kinds_with_a_free_slot()) and self._database(jobs.jobs_are_due, kinds)

    def renew_leases(self) -> None:
        if tokens := self.tokens:
            self._database(jobs.renew_jobs, tokens)

    def close(self) -> None:
        self._closed = True

    def hand_back(self) -> None:
        """Requeues this worker's jobs as it exits, so that none waits for its lease or loses a try."""
        for job in list(self._held.values()):
            self._database(jobs.postpone_job, job)

    def _claim(self) -> Job | None:
        with self._isolation.claiming:
            self._isolation.review()
            if not (
                self._isolation.admits(needs_isolation=False) and (kinds := self._kinds_with_a_free_slot())
            ):
                return None
            if job := self._database(
                jobs.claim_job, kinds, isolated_too=self._isolation.admits(needs_isolation=True)
            ):
                self._isolation.note_claim(job)
                self._held[job.lease_token] = job
            return job

    def _kinds_with_a_free_slot(self) -> list[str]:
        hung = sum(thread.is_alive() for thread in self._hung)
        if (
            self._closed
            or hung >= MOST_HUNG
            or not (disk_space.has_space() and storage_outage.storage_is_up())
        ):
            return []
        busy = Counter(self._job_kinds[job.kind].group for job in list(self._held.values()))
        return [kind for kind, job_kind in self._job_kinds.items() if busy[job_kind.group] < SLOTS_PER_GROUP]

    def _do(self, job: Job) -> None:
        job_kind = self._job_kinds[job.kind]
        ending: Callable[[Job], None]
        try:
            if job.tries > jobs.MAX_TRIES:
                if job.tries <= jobs.MAX_TRIES + jobs.TRIES_TO_GIVE_UP:
                    self._run(job_kind.give_up, job)
                ending = jobs.fail_job
            else:
                self._run(job_kind.do, job)
                ending = jobs.finish_job
        except NotInstalledError as error:
            logger.warning("The job waits for its track. %s", error)
            ending = partial(jobs.postpone_job, wait=WAIT_FOR_TRACK)
        except StorageError as error:
            storage_outage.hold_work_back(error)
            ending = jobs.postpone_job
        except Exception as error:
            if disk_space.blame_the_disk(error):
                ending = jobs.postpone_job
            else:
                logger.exception("The job failed.", extra={"event": "fault"})
                ending = partial(jobs.retry_job, first_retry=job_kind.first_retry)
        self._database(ending, job)

    def _run(self, act: Callable[[str], None], job: Job) -> None:
        """Runs a job in its own thread, which nothing can end, so it is abandoned if it hangs on a file."""
        outcome: Future[None] = Future()

        def run() -> None:
            try:
                apart(lambda: act(job.subject))
                outcome.set_result(None)
            except BaseException as error:
                outcome.set_exception(error)

        thread = threading.Thread(target=copy_context().run, args=[run], name="job", daemon=True)
        thread.start()
        while wait([outcome], LEAVE_HUNG_AFTER_S / 10).not_done:
            if DISK_CALLS.seconds_in(thread) > LEAVE_HUNG_AFTER_S:
                self._hung.append(thread)
                raise TimeoutError(f"The disk has not answered for {LEAVE_HUNG_AFTER_S:g} s.")
        outcome.result()
