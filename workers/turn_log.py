from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from benchmark.dialogue import Ending, Prompt, Receipt
from benchmark.episode import MAX_EPISODE_BYTES
from benchmark.faults import EpisodeOverError, StoppedError
from leaderboard.base import disk_space
from leaderboard.queue import turns
from leaderboard.queue.leases import Lease
from leaderboard.runs import recorded
from scenes.blobs import Blobs
from workers.database import Database


class DatabaseLog:
    def __init__(self, database: Database, blobs: Blobs, lease: Lease) -> None:
        self._database, self._blobs, self._lease = database, blobs, lease
        self._pictures = database(recorded.pictures_of, lease.episode)
        self._stored_bytes = database(turns.unplayed_bytes, lease)

    def receipts(self) -> Iterator[Receipt]:
        """Reads replies one at a time, since together they may be many times the size of the history."""
        for turn in count():
            if not (found := self._database(recorded.played_reply, self._lease.episode, turn)):
                return
            self._stored_bytes += len(found.body)
            yield found

    def picture(self, name: str) -> bytes | None:
        if name in self._pictures:
            with suppress(FileNotFoundError):  # It is drawn again, if a kill cut `save_prompt` short.
                return self._blobs.get(self._pictures[name])
        return None

    def save_prompt(self, turn: int, prompt: Prompt) -> None:
        if self._stored_bytes > MAX_EPISODE_BYTES:
            raise EpisodeOverError(Ending.OVER_LIMIT, f"The replies passed {MAX_EPISODE_BYTES >> 20} MB.")
        disk_space.require_space()  # for the reply
        jpegs = list(prompt.pictures.values())
        digests = self._blobs.put_many(jpegs)
        may_ask = self._database(
            turns.save_prompt,
            self._lease,
            turn=turn,
            results=prompt.results,
            pictures=dict(zip(prompt.pictures, digests, strict=True)),
            picture_bytes=sum(map(len, jpegs)),
        )
        # An erased run may have shared a picture, which was deleted with it before these rows named it.
        self._blobs.put_many(jpegs[digests.index(digest)] for digest in self._blobs.lacking(digests))
        if not may_ask:
            raise StoppedError

    def save_reply(self, turn: int, receipt: Receipt) -> Receipt:
        self._stored_bytes += len(receipt.body)
        return self._database(turns.save_reply, self._lease, turn=turn, receipt=receipt)

    def save_action(self, turn: int, action: str) -> str:
        return self._database(turns.save_action, self._lease, turn=turn, action=action)
