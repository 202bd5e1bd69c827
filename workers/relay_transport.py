import time
from collections.abc import Sequence

from benchmark.clients.answer import Answer
from benchmark.clients.stopper import Stopper
from benchmark.faults import StoppedError
from leaderboard.base import disk_space
from leaderboard.queue import relaying
from leaderboard.queue.leases import Lease
from workers.database import Database

# The relay keeps the request's deadline itself. This allows for the journey there and back.
JOURNEY_S = 60.0


class RelayTransport:
    """Leaves each request in the database for the owner's relay, and waits for its answer there."""

    def __init__(
        self, database: Database, lease: Lease, stopper: Stopper, *, deadline_s: float, tools: list[str]
    ) -> None:
        self._tools = tools
        self._database, self._lease, self._stopper, self._deadline_s = database, lease, stopper, deadline_s

    def send(self, body: Sequence[bytes], *, turn: int, stream: bool) -> Answer:
        request_id = self._database(
            relaying.post_request, self._lease, turn=turn, body=body, stream=stream, tools=self._tools
        )
        started = time.monotonic()
        while request_id and (found := self._database(relaying.look_for_answer, request_id)):
            answer, under_way = found
            waited_s = time.monotonic() - started
            if answer is None:
                disk_space.require_room()  # or a reply that the site cannot store would count as never sent
            if answer is None and waited_s > self._deadline_s + JOURNEY_S:
                answer = Answer("The relay took the request and never answered.", trouble="network")
            if answer:
                # A reply became a turn when it arrived, and a refusal must not be read twice.
                self._database(relaying.discard_request, request_id)
                return answer
            if self._stopper.aborted or not under_way:
                self._stopper.check()
            time.sleep(min(0.05 + waited_s / 10, 1.0))
        raise StoppedError

    def close(self) -> None:
        pass
