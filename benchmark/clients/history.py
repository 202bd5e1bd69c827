from collections.abc import Sequence

from benchmark.clients.loose_json import dump
from benchmark.dialogue import Json


class History:
    """Messages, each encoded once, so that every request starts with the bytes of the one before."""

    def __init__(self) -> None:
        self._encoded: list[bytes] = []
        self._marked: list[tuple[int, bytes]] = []
        self.size_bytes = 0

    def extend(self, messages: Sequence[Json], *, last_marked: Json | None = None) -> None:
        """`last_marked` is the last message with a cache marker on it."""
        encoded = [dump(message).encode() for message in messages]
        self._encoded += encoded
        self.size_bytes += sum(map(len, encoded))
        if last_marked:
            # The newer marker writes the cache. The older sits where the last request's entry ends, so that
            # entry is found even when a turn adds more blocks than the provider looks back over.
            self._marked = [*self._marked[-1:], (len(self._encoded) - 1, dump(last_marked).encode())]

    def request(self, settings: Json, key: str, *, markers: bool) -> bytes:
        parts = self._encoded.copy()
        for index, marked in self._marked if markers else ():
            parts[index] = marked
        parts[0] = f'{dump(settings)[:-1]},"{key}":['.encode() + parts[0]
        parts[-1] += b"]}"
        return b",".join(parts)
