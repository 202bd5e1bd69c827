"""The episodes that one worker process is playing."""

import logging
import statistics
from uuid import UUID

from django.conf import settings

from benchmark.faults import StoppedError
from leaderboard.base import disk_space, storage_outage, wakeups
from leaderboard.models.oversight import Shortage
from leaderboard.models.submissions import ACTIVE, Status
from leaderboard.queue import leases
from leaderboard.queue.waiting_line import WaitingRun, waiting_line
from leaderboard.queue.yielding import PromptCache, yield_slot
from scenes.render import Renderer
from workers import agent_baselines
from workers.database import Database
from workers.isolation import Isolation
from workers.player import Player
from workers.shares import Owner, Shares
from workers.slot import Slot

logger = logging.getLogger(__name__)


class Slots:
    def __init__(
        self, database: Database, renderer: Renderer, *, count: int, isolation: Isolation | None = None
    ) -> None:
        self._database, self.renderer, self.count = database, renderer, count
        self._isolation = isolation or Isolation(database)
        self._held: dict[UUID, Slot] = {}
        self._line: list[WaitingRun] = []  # the waiting line, as it was last read
        self._closed = False
        self.held_back: dict[UUID, Shortage] = {}  # by run

    @property
    def busy(self) -> int:
        return len(self._held)

    @property
    def tokens(self) -> list[UUID]:
        return list(self._held)

    def play_while_there_is_work(self) -> None:
        while slot := self._claim():
            try:
                # Two more threads look for work, so a run reaches its concurrency in a few steps.
                if slot.owner_id:  # A baseline is claimed only when nothing else can be.
                    wakeups.wake(wakeups.PLAY)
                    wakeups.wake(wakeups.PLAY)
                Player(self._database, self.renderer, slot).run()
            finally:
                self._held.pop(slot.lease.token, None)

    def could_claim(self) -> bool:
        with self._isolation.claiming:
            return bool(self._admitted())

    def renew_leases(self) -> None:
        slots = list(self._held.values())
        statuses = self._database(leases.renew, [slot.lease for slot in slots]) if slots else {}
        for slot in slots:
            if (status := statuses.get(slot.lease.token)) == Status.CANCELLED:
                slot.stopper.abort()
            elif status not in ACTIVE:
                slot.stopper.stop()

    def close(self, *, abort: bool) -> None:
        """Claim nothing more, and hand back each episode once its reply is in, or at once if `abort`."""
        self._closed = True
        for slot in list(self._held.values()):
            slot.stopper.abort() if abort else slot.stopper.stop()

    def _claim(self) -> Slot | None:
        with self._isolation.claiming:
            line = self._admitted()
            if not (line and (lease := self._database(leases.claim, line, renderer=self.renderer.name))):
                return None
            self._isolation.note_claim(lease.episode)
            slot = self._held[lease.token] = Slot(lease, self._offer, size_bytes=lease.episode.size_bytes)
            if self._closed:
                slot.stopper.stop()
            return slot

    def _admitted(self) -> list[WaitingRun]:
        """The waiting runs for which this worker has a slot and memory."""
        self._isolation.review()
        if self._closed or not (disk_space.has_space() and storage_outage.storage_is_up()):
            self._line, self.held_back = [], {}
            return []
        self._line, shares = self._database(waiting_line, self.renderer.look), self._shares()
        held_back: dict[UUID, Shortage] = {}
        too_large: set[Owner] = set()  # Their new episodes must not take memory that an older one waits for.
        for waiter in self._line:
            if waiter.agent_baseline and not agent_baselines.can_play(waiter.agent_baseline):
                held_back[waiter.run_id] = Shortage.WORKER
            elif not self._isolation.admits_run(waiter):
                held_back[waiter.run_id] = Shortage.ISOLATION
            elif lack := Shortage.MEMORY if waiter.owner_id in too_large else shares.lack(waiter):
                held_back[waiter.run_id] = lack
                if lack is Shortage.MEMORY:
                    too_large.add(waiter.owner_id)
        self.held_back = held_back
        return [waiter for waiter in self._line if waiter.run_id not in held_back]

    def _offer(self, slot: Slot) -> None:
        """Frees the slot if others need it more.

        A user's episode first gets one new reply, unless memory is out.
        """
        if slot.lease.episode.is_preflight or not self._is_wanted(slot):
            return
        with self._isolation.claiming:  # One at a time, or several would yield for the same need.
            if not self._is_wanted(slot):
                return
            cache = self._cache(slot)
            must = self._shares().must_yield(slot.owner_id)
            if not self._database(yield_slot, slot.lease, cache=cache, size_bytes=slot.size_bytes, must=must):
                return
            del self._held[slot.lease.token]
        logger.info("The episode gives its slot up to another.", extra={"event": "yield"})
        raise StoppedError

    def _is_wanted(self, slot: Slot) -> bool:
        shares, may_go = self._shares(), slot.last_turn_s is not None or slot.owner_id is None
        return shares.must_yield(slot.owner_id) or (may_go and shares.should_yield(slot.owner_id, self._line))

    def _cache(self, slot: Slot) -> PromptCache | None:
        if (left_s := slot.cache_left_s) is None:
            return None
        turns_s = [other.turn_s for other in list(self._held.values()) if other.owner_id == slot.owner_id]
        return PromptCache(left_s, statistics.fmean(turns_s), is_renewed=slot.last_turn_s is not None)

    def _shares(self) -> Shares:
        held = [(slot.owner_id, slot.size_bytes) for slot in list(self._held.values())]
        return Shares(held, slots=self.count, memory_bytes=settings.SCOUT_HISTORY_BUDGET_BYTES)
