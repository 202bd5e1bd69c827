from collections.abc import Sequence

from benchmark.dialogue import Prompt, Receipt
from benchmark.faults import StoppedError
from leaderboard import space
from leaderboard.services import turns
from leaderboard.services.leases import Lease
from scenes.blobs import Blobs
from workers.database import Database


class DatabaseLog:
    def __init__(self, database: Database, blobs: Blobs, lease: Lease) -> None:
        self._database, self._blobs, self._lease = database, blobs, lease
        self._receipts, self._pictures = database(turns.recorded, lease)

    def receipts(self) -> Sequence[Receipt]:
        return self._receipts

    def picture(self, name: str) -> bytes | None:
        return self._blobs.get(self._pictures[name]) if name in self._pictures else None

    def save_prompt(self, turn: int, prompt: Prompt) -> None:
        space.require_room()  # for the reply
        pictures = dict(zip(prompt.pictures, self._blobs.put_many(prompt.pictures.values()), strict=True))
        if not self._database(
            turns.save_prompt, self._lease, turn=turn, results=prompt.results, pictures=pictures
        ):
            raise StoppedError

    def save_reply(self, turn: int, receipt: Receipt) -> Receipt:
        return self._database(turns.save_reply, self._lease, turn=turn, receipt=receipt)

    def save_action(self, turn: int, action: str) -> str:
        return self._database(turns.save_action, self._lease, turn=turn, action=action)
