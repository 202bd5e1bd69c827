"""A worker starts work that keeps crashing one piece at a time, so that the next crash shows its cause."""

import threading
import time
from uuid import UUID

from leaderboard.models import Episode, Job
from leaderboard.models.crashes import ISOLATE_AFTER_CRASHES
from leaderboard.queue import crashes
from leaderboard.queue.waiting_line import WaitingRun
from workers.database import Database

FIRST_ISOLATION_S = 5.0
LONGER_BY = 3  # An isolation is this much longer after each further crash, to catch work that kills slowly.
ALONE_FOR_S = 10.0  # Nothing else starts during the first seconds of an isolation.


class Isolation:
    """The job, or the episodes of one run, that this worker is isolating.

    Hold `claiming` to call a method.
    """

    def __init__(self, database: Database) -> None:
        self._database, self.claiming = database, threading.RLock()
        self._run_id: UUID | None = None
        self._tokens: list[UUID | None] = []
        self._ends_at = self._alone_until = 0.0

    def admits(self, *, needs_isolation: bool) -> bool:
        return not self._tokens or (not needs_isolation and time.monotonic() >= self._alone_until)

    def admits_run(self, waiter: WaitingRun) -> bool:
        """A run waits for work that has died in more isolations, so that no crash wastes its requests."""
        if self._tokens and waiter.run_id == self._run_id:
            return True
        if not self.admits(needs_isolation=waiter.needs_isolation):
            return False
        return not waiter.needs_isolation or waiter.isolations >= self._database(crashes.most_isolations)

    def note_claim(self, work: Episode | Job) -> None:
        if not work.needs_isolation:
            return
        now, length_s = (
            time.monotonic(),
            FIRST_ISOLATION_S * LONGER_BY ** (work.crashes - ISOLATE_AFTER_CRASHES),
        )
        if not self._tokens:
            self._ends_at, self._alone_until = now, now + ALONE_FOR_S
        self._run_id = work.submission_id if isinstance(work, Episode) else None
        self._tokens.append(work.lease_token)
        self._ends_at = max(self._ends_at, now + length_s)

    def review(self) -> None:
        """Ends the isolation when its time is up, or when all its work has got a reply or been released."""
        if self._tokens and (
            time.monotonic() >= self._ends_at or not self._database(crashes.are_isolated, self._tokens)
        ):
            self._database(crashes.end_isolation, self._tokens)
            self._tokens = []
