"""The episodes that one worker process is playing."""

import threading
from collections import Counter
from uuid import UUID

from benchmark.brake import Brake
from leaderboard import outage, space, wakeups
from leaderboard.models.submissions import ACTIVE, Status
from leaderboard.services import leases
from leaderboard.services.leases import Lease
from scenes.render import Renderer
from workers.database import Database
from workers.player import Player

# An account may hold this many slots for each one still free, so that a newcomer finds room at once.
SLOTS_HELD_PER_FREE_SLOT = 3


class Slots:
    def __init__(self, database: Database, renderer: Renderer, *, count: int) -> None:
        self._database, self.renderer, self.count = database, renderer, count
        self._playing: dict[UUID, tuple[Lease, Brake]] = {}
        self._claiming = threading.Lock()
        self._closed = False

    @property
    def busy(self) -> int:
        return len(self._playing)

    @property
    def tokens(self) -> list[UUID]:
        return list(self._playing)

    def play_while_there_is_work(self) -> None:
        while claimed := self._claim():
            lease, brake = claimed
            try:
                # Two more threads look for work, so a run reaches its concurrency in a few steps.
                if lease.submission.owner_id:  # A baseline is claimed only when nothing else can be.
                    wakeups.wake(wakeups.PLAY)
                    wakeups.wake(wakeups.PLAY)
                Player(self._database, self.renderer, lease, brake).run()
            finally:
                del self._playing[lease.token]

    def could_claim(self) -> bool:
        return self._has_room() and bool(
            self._database(leases.claimable, look=self.renderer.look, except_owners=self._served_enough())
        )

    def renew_leases(self) -> None:
        playing = list(self._playing.values())
        statuses = self._database(leases.renew, [lease for lease, _ in playing]) if playing else {}
        for lease, brake in playing:
            if (status := statuses.get(lease.token)) == Status.CANCELLED:
                brake.abort()
            elif status not in ACTIVE:
                brake.apply()

    def close(self, *, abort: bool) -> None:
        """Claim nothing more, and hand back each episode once its reply is in, or at once if `abort`."""
        self._closed = True
        for _, brake in list(self._playing.values()):
            brake.abort() if abort else brake.apply()

    def _claim(self) -> tuple[Lease, Brake] | None:
        with self._claiming:
            if not self._has_room():
                return None
            lease = self._database(
                leases.claim,
                renderer=self.renderer.name,
                look=self.renderer.look,
                except_owners=self._served_enough(),
            )
            if not lease:
                return None
            claimed = self._playing[lease.token] = lease, Brake()
            if self._closed:
                claimed[1].apply()
            return claimed

    def _has_room(self) -> bool:
        return not self._closed and self.busy < self.count and space.has_room() and outage.storage_is_up()

    def _served_enough(self) -> list[int | None]:
        held = Counter(lease.submission.owner_id for lease, _ in list(self._playing.values()))
        limit = SLOTS_HELD_PER_FREE_SLOT * (self.count - self.busy)
        return [owner for owner, count in held.items() if count >= limit]
