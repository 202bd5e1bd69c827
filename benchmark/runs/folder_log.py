"""An episode's turns as files, each whole or absent."""

from collections.abc import Callable, Sequence
from itertools import count, takewhile
from pathlib import Path

from msgspec.structs import replace

from benchmark.dialogue import Flaw, Json, Prompt, Receipt, Result
from scenes.base.files import read_json, write_atomically, write_json


class FolderLog:
    def __init__(
        self,
        folder: Path,
        *,
        before_asking: Callable[[], None] = lambda: None,
        on_paid: Callable[[Receipt], None] = lambda receipt: None,
    ) -> None:
        self._folder, self.before_asking, self._on_paid = folder, before_asking, on_paid

    def receipts(self) -> list[Receipt]:
        paths = takewhile(Path.exists, (self._turn_file(turn, "reply") for turn in count()))
        return [read_json(path, Receipt) for path in paths]

    def paid(self) -> list[Receipt]:
        """Every paid reply, including those that were the server's fault."""
        unplayed = sorted(self._folder.glob("turns/*.unplayed.json"))
        return [*self.receipts(), *(read_json(path, Receipt) for path in unplayed)]

    def results(self, turn: int) -> list[Json]:
        path = self._turn_file(turn, "results")
        return read_json(path, list[Json]) if path.exists() else []

    def picture(self, name: str) -> bytes | None:
        path = self._picture_file(name)
        return path.read_bytes() if path.exists() else None

    def save_prompt(self, turn: int, prompt: Prompt) -> None:
        for name, jpeg in prompt.pictures.items():
            write_atomically(self._picture_file(name), jpeg)
        self.save_results(turn - 1, prompt.results)
        self.before_asking()

    def save_results(self, turn: int, results: Sequence[Result]) -> None:
        if results:
            write_json(self._turn_file(turn, "results"), [result.record() for result in results])

    def save_reply(self, turn: int, receipt: Receipt) -> Receipt:
        # The run folder is locked, so no other process can have saved this turn first.
        kind = f"{receipt.id}.unplayed" if receipt.flaw is Flaw.SERVER_FAULT else "reply"
        write_json(self._turn_file(turn, kind), receipt)
        self._on_paid(receipt)
        return receipt

    def save_action(self, turn: int, action: str) -> str:
        path = self._turn_file(turn, "reply")
        write_json(path, replace(read_json(path, Receipt), action=action))
        return action

    def _turn_file(self, turn: int, kind: str) -> Path:
        return self._folder / "turns" / f"{turn:03d}.{kind}.json"

    def _picture_file(self, name: str) -> Path:
        return (self._folder / name).with_suffix(".jpg")
