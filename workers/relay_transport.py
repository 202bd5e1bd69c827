import time
from collections.abc import Sequence
from functools import partial
from uuid import UUID

from benchmark.clients.answer import Answer
from benchmark.clients.patches import RequestBody
from benchmark.clients.stopper import Stopper
from benchmark.faults import StoppedError
from leaderboard.base import disk_space
from leaderboard.queue import relay_requests
from leaderboard.queue.leases import Lease
from scenes.blobs import Digest
from workers.database import Database

# The relay enforces the request's deadline itself. This adds time for the network to the relay and back.
JOURNEY_S = 60.0
FIRST_LOOK_S, LONGEST_PAUSE_S = 0.05, 1.0


class RelayTransport:
    """Leaves each request in the database for the owner's relay, and waits for its answer there.

    A request goes as a patch to the one before. It goes whole if it is the first, or if the relay asks.
    """

    def __init__(
        self, database: Database, lease: Lease, stopper: Stopper, *, deadline_s: float, tools: list[str]
    ) -> None:
        self._tools = tools
        self._database, self._lease, self._stopper, self._deadline_s = database, lease, stopper, deadline_s
        self._base: RequestBody | None = None
        # A reply became a turn when it arrived, and a refusal must not be read twice.
        self._done_with: UUID | None = None

    def send(self, body: Sequence[bytes], *, turn: int, stream: bool) -> Answer:
        post = partial(self._post, turn=turn, stream=stream)
        base, self._base = self._base, RequestBody(body, self._base)
        request_id = post(self._base.draft_from(base), base.digest) if base else post(b"".join(body))
        started = time.monotonic()
        while True:
            time.sleep(min(FIRST_LOOK_S + (time.monotonic() - started) / 10, LONGEST_PAUSE_S))
            if not (progress := self._database(relay_requests.progress_of, request_id)):
                raise StoppedError
            if progress.answer:
                self._done_with, self._base = request_id, None if progress.wants_whole else self._base
                return progress.answer
            disk_space.require_space()  # or a reply that the site cannot store would count as never sent
            if time.monotonic() - started > self._deadline_s + JOURNEY_S:
                self._database(relay_requests.discard_request, request_id)
                return Answer("The relay took the request and never answered.", trouble="network")
            self._stop_unless_under_way(taken=progress.taken)
            if base and progress.wants_whole:
                base, request_id = None, post(b"".join(body))

    def close(self) -> None:
        if self._done_with:
            self._database(relay_requests.discard_request, self._done_with)

    def _post(self, body: bytes, base: Digest = "", *, turn: int, stream: bool) -> UUID:
        request_id = self._database(
            relay_requests.post_request,
            self._lease,
            turn=turn,
            body=body,
            base=base,
            stream=stream,
            tools=self._tools,
            done_with=self._done_with,
        )
        self._done_with = None
        if not request_id:
            raise StoppedError
        return request_id

    def _stop_unless_under_way(self, *, taken: bool) -> None:
        try:
            self._stopper.check()
        except StoppedError:
            # A reply that a live relay is fetching is paid for, so it is worth the wait.
            if self._stopper.aborted or not (
                taken and self._database(relay_requests.relay_is_alive, self._lease)
            ):
                raise
