"""Whether a split's rooms are sound, and as hard as real ones. Nothing here asks the generator."""

from benchmark.findings import Finding
from benchmark.mapping.checks.sizes import check_sizes
from scenes.blobs import Blobs
from scenes.render import Renderer
from scenes.room import Room


class RoomInspection:
    def __init__(self, blobs: Blobs, renderer: Renderer, scorer: str) -> None:
        self._rooms: list[Room] = []

    def examine(self, task: Room) -> None:
        self._rooms.append(task)

    def findings(self) -> list[Finding]:
        return [check_sizes(self._rooms)]
