from collections.abc import Sequence
from itertools import groupby

from benchmark.clients.loose_json import dump
from benchmark.dialogue import Json

BLOCK_BYTES = 256 << 10  # Each piece of a request costs a system call, and each join a copy.


class History:
    """Messages, each encoded and held once, so that every request starts with the bytes of the one before."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []  # older messages, each with its comma
        self._recent: list[bytes] = []
        self._marked: dict[int, bytes] = {}  # by place among the recent
        self.size_bytes = 0

    def extend(self, messages: Sequence[Json], *, last_marked: Json | None = None) -> None:
        """`last_marked` is the last message with a cache marker on it."""
        encoded = [dump(message).encode() for message in messages]
        self._recent += encoded
        self.size_bytes += sum(map(len, encoded))
        if last_marked:
            # The newer marker writes the cache. The older sits where the last request's entry ends, so that
            # entry is found even when a turn adds more blocks than the provider looks back over.
            self._marked = dict([*self._marked.items()][-1:])
            self._marked[len(self._recent) - 1] = dump(last_marked).encode()
        settled = min(self._marked, default=len(self._recent) - 1)
        if sum(map(len, self._recent[:settled])) >= BLOCK_BYTES:
            self._blocks += _pieces(self._recent[:settled], end=b",")
            del self._recent[:settled]
            self._marked = {place - settled: message for place, message in self._marked.items()}

    def pieces(self, *, markers: bool) -> list[bytes]:
        """The history as pieces of bytes, which together are the items of a JSON array."""
        marked = self._marked if markers else {}
        return [*self._blocks, *_pieces([marked.get(place, m) for place, m in enumerate(self._recent)])]


def _pieces(messages: Sequence[bytes], *, end: bytes = b"") -> list[bytes]:
    """The messages, with commas between them. Small ones are joined, and a large one is never copied."""
    parts = [*[part for message in messages for part in (b",", message)][1:], end]
    runs = groupby(filter(None, parts), lambda part: len(part) >= BLOCK_BYTES)
    return [piece for large, run in runs for piece in (run if large else [b"".join(run)])]
