"""How one worker's slots and memory are shared among accounts."""

from collections import Counter
from collections.abc import Iterable

from leaderboard.models.oversight import Shortage
from leaderboard.queue.waiting_line import WaitingRun

# An account may hold this many slots or bytes for each one that is still free. So equal accounts get equal
# shares, and some are left for a newcomer.
HELD_PER_FREE = 3
# One slot in this many is kept for accounts that have none, since an episode that gets no reply cannot yield.
SLOTS_PER_SPARE = 16
EPISODE_BYTES = 1 << 20  # for its thread, connection and environment

Owner = int | None


class Shares:
    """Who holds this worker's slots and memory at one moment. `held` has each episode's owner and size."""

    def __init__(self, held: Iterable[tuple[Owner, int]], *, slots: int, memory_bytes: int) -> None:
        self._held, self._all_slots, self._all_bytes = list(held), slots, memory_bytes
        self._slots, self._bytes = Counter[Owner](), Counter[Owner]()
        for owner, size_bytes in self._held:
            self._slots[owner] += 1
            self._bytes[owner] += EPISODE_BYTES + size_bytes
        self._free, self._spare = slots - self._slots.total(), slots // SLOTS_PER_SPARE
        self._free_bytes = memory_bytes - self._bytes.total()

    def lack(self, waiter: WaitingRun) -> Shortage | None:
        """What keeps the run's next episode from starting on this worker, if anything does."""
        held, size_bytes = self._slots[waiter.owner_id], EPISODE_BYTES + waiter.size_bytes
        rationed, left_bytes = held and not waiter.is_due, self._free_bytes - size_bytes
        if self._free <= (self._spare if rationed else 0) or (
            rationed and held >= HELD_PER_FREE * self._free
        ):
            return Shortage.SLOTS
        wanted_bytes = self._bytes[waiter.owner_id] + size_bytes if rationed else 0
        return Shortage.MEMORY if self._slots and wanted_bytes > HELD_PER_FREE * left_bytes else None

    def must_yield(self, owner: Owner) -> bool:
        """Whether memory is past its budget, and this account holds at least the average."""
        is_heavy = self._bytes[owner] * len(self._bytes) >= self._bytes.total()
        return self._free_bytes < 0 and is_heavy and self._slots.total() > 1

    def should_yield(self, owner: Owner, line: Iterable[WaitingRun]) -> bool:
        if self._slots[owner] > 1 and self._bytes[owner] > HELD_PER_FREE * self._free_bytes:
            return True
        return any(self._is_in_the_way(owner, waiter) for waiter in line if waiter.owner_id is not None)

    def _among_accounts(self) -> "Shares":
        """The shares as they would be with no baseline playing."""
        held = [(owner, size_bytes) for owner, size_bytes in self._held if owner is not None]
        return Shares(held, slots=self._all_slots, memory_bytes=self._all_bytes)

    def _is_in_the_way(self, owner: Owner, waiter: WaitingRun) -> bool:
        if not (lack := self.lack(waiter)):
            return False
        if owner is None:  # A baseline goes only if that helps, or it would be claimed again at once.
            return not self._among_accounts().lack(waiter)
        held = self._slots if lack is Shortage.SLOTS else self._bytes
        if waiter.is_due:
            return held[owner] >= held[waiter.owner_id]
        # With a lead of only one slot, the two accounts would just change places.
        return lack is Shortage.SLOTS and held[owner] >= held[waiter.owner_id] + 2
