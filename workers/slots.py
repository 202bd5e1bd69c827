"""The episodes that one worker process is playing."""

import logging
import statistics
from uuid import UUID

from django.conf import settings

from benchmark.faults import StoppedError
from leaderboard.base import disk_space, storage_outage, wakeups
from leaderboard.models.oversight import Lack
from leaderboard.models.submissions import ACTIVE, Status
from leaderboard.queue import leases
from leaderboard.queue.waiting_line import Waiter, waiting_line
from leaderboard.queue.yielding import Cache, yield_slot
from scenes.render import Renderer
from workers.database import Database
from workers.player import Player
from workers.seat import Seat
from workers.shares import Owner, Shares
from workers.trial import Trial

logger = logging.getLogger(__name__)


class Slots:
    def __init__(
        self, database: Database, renderer: Renderer, *, count: int, trial: Trial | None = None
    ) -> None:
        self._database, self.renderer, self.count = database, renderer, count
        self._trial = trial or Trial(database)
        self._seats: dict[UUID, Seat] = {}
        self._line: list[Waiter] = []  # as it was last seen
        self._closed = False
        self.held_back: dict[UUID, Lack] = {}  # by run

    @property
    def busy(self) -> int:
        return len(self._seats)

    @property
    def tokens(self) -> list[UUID]:
        return list(self._seats)

    def play_while_there_is_work(self) -> None:
        while seat := self._claim():
            try:
                # Two more threads look for work, so a run reaches its concurrency in a few steps.
                if seat.owner_id:  # A baseline is claimed only when nothing else can be.
                    wakeups.wake(wakeups.PLAY)
                    wakeups.wake(wakeups.PLAY)
                Player(self._database, self.renderer, seat).run()
            finally:
                self._seats.pop(seat.lease.token, None)

    def could_claim(self) -> bool:
        with self._trial.claiming:
            return bool(self._admitted())

    def renew_leases(self) -> None:
        seats = list(self._seats.values())
        statuses = self._database(leases.renew, [seat.lease for seat in seats]) if seats else {}
        for seat in seats:
            if (status := statuses.get(seat.lease.token)) == Status.CANCELLED:
                seat.stopper.abort()
            elif status not in ACTIVE:
                seat.stopper.stop()

    def close(self, *, abort: bool) -> None:
        """Claim nothing more, and hand back each episode once its reply is in, or at once if `abort`."""
        self._closed = True
        for seat in list(self._seats.values()):
            seat.stopper.abort() if abort else seat.stopper.stop()

    def _claim(self) -> Seat | None:
        with self._trial.claiming:
            line = self._admitted()
            if not (line and (lease := self._database(leases.claim, line, renderer=self.renderer.name))):
                return None
            self._trial.note_claim(lease.episode)
            seat = self._seats[lease.token] = Seat(lease, self._offer, size_bytes=lease.episode.size_bytes)
            if self._closed:
                seat.stopper.stop()
            return seat

    def _admitted(self) -> list[Waiter]:
        """Those in the line for which this worker has room."""
        self._trial.review()
        if self._closed or not (disk_space.has_room() and storage_outage.storage_is_up()):
            self._line, self.held_back = [], {}
            return []
        self._line, shares = self._database(waiting_line, self.renderer.look), self._shares()
        held_back: dict[UUID, Lack] = {}
        too_large: set[Owner] = (
            set()
        )  # Their new episodes must not take the room that an older one waits for.
        for waiter in self._line:
            if not self._trial.admits_run(waiter):
                held_back[waiter.run_id] = Lack.TRIAL
            elif lack := Lack.MEMORY if waiter.owner_id in too_large else shares.lack(waiter):
                held_back[waiter.run_id] = lack
                if lack is Lack.MEMORY:
                    too_large.add(waiter.owner_id)
        self.held_back = held_back
        return [waiter for waiter in self._line if waiter.run_id not in held_back]

    def _offer(self, seat: Seat) -> None:
        """Takes the seat if others need it more. Unless memory has run out, it gets one new reply first."""
        if seat.lease.episode.is_preflight or not self._is_wanted(seat):
            return
        with self._trial.claiming:  # One at a time, or all would make the same room.
            if not self._is_wanted(seat):
                return
            cache = self._cache(seat)
            must = self._shares().must_yield(seat.owner_id)
            if not self._database(yield_slot, seat.lease, cache=cache, size_bytes=seat.size_bytes, must=must):
                return
            del self._seats[seat.lease.token]
        logger.info("The episode makes room for others.", extra={"event": "yield"})
        raise StoppedError

    def _is_wanted(self, seat: Seat) -> bool:
        shares, has_played = self._shares(), seat.last_turn_s is not None
        return shares.must_yield(seat.owner_id) or (
            has_played and shares.should_yield(seat.owner_id, self._line)
        )

    def _cache(self, seat: Seat) -> Cache | None:
        if (left_s := seat.cache_left_s) is None:
            return None
        turns_s = [other.turn_s for other in list(self._seats.values()) if other.owner_id == seat.owner_id]
        return Cache(left_s, statistics.fmean(turns_s), is_renewed=seat.last_turn_s is not None)

    def _shares(self) -> Shares:
        held = [(seat.owner_id, seat.size_bytes) for seat in list(self._seats.values())]
        return Shares(held, slots=self.count, memory_bytes=settings.SCOUT_HISTORY_BUDGET_BYTES)
