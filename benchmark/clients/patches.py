"""A request written as its difference from the one before, so that a relay is sent only what is new.

A patch is JSON. Its `edits` are, in order, either text or the [start, end] of bytes to copy from the earlier
request, which is its *base*. Its `digest` is the SHA-256 of the result.

A worker writes a *draft*, which names new pictures instead of holding them, since the site has stored them
already. The web process fills them in.
"""

import binascii
import hashlib
import re
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import Self

import msgspec

from scenes.blobs import Blobs, Digest, digest_of

# A picture or a long text. Cache markers go between braces, so moving one leaves these as they are.
LONG_STRETCH = re.compile(rb"\}[^}]{200,}")
JPEG_IN_BASE64 = re.compile(rb'(/9j/(?<=[",]/9j/)[^"]{200,})')  # a whole string, or the end of a data URL

Edit = str | tuple[int, int]


class StoredPicture(msgspec.Struct):
    digest: Digest


class RequestDraft(msgspec.Struct):
    digest: Digest
    edits: list[Edit | StoredPicture]


class Patch(msgspec.Struct):
    digest: Digest
    edits: list[Edit]

    def applied_to(self, base: bytes) -> bytes:
        view = memoryview(base)
        return b"".join(edit.encode() if isinstance(edit, str) else view[slice(*edit)] for edit in self.edits)


class RequestBody:
    """A request in pieces. Those that it shares with the one before are neither hashed nor searched again."""

    def __init__(self, pieces: Sequence[bytes], before: Self | None = None) -> None:
        self._pieces = pieces
        # The hash of the first 0, 1, 2... pieces.
        self._hashes: list[hashlib._Hash] = (
            before._hashes[: self._shared_with(before) + 1] if before else [hashlib.sha256()]  # noqa: SLF001
        )
        for piece in pieces[len(self._hashes) - 1 :]:
            self._hashes.append(self._hashes[-1].copy())
            self._hashes[-1].update(piece)
        self.digest = self._hashes[-1].hexdigest()

    def draft_from(self, base: Self) -> bytes:
        shared = self._shared_with(base)
        offset = sum(map(len, self._pieces[:shared]))
        old, new = b"".join(base._pieces[shared:]), b"".join(self._pieces[shared:])
        # Every cut is at a brace, and so never inside a character.
        done = max(new.rfind(b"}", 0, _common_length(old, new)), 0)
        stretches = {found[0]: offset + found.start() for found in LONG_STRETCH.finditer(old, done)}
        edits: list[Edit | StoredPicture] = [(0, offset + done)]
        for found in LONG_STRETCH.finditer(new, done):
            if (start := stretches.get(stretch := found[0])) is not None:
                edits += [*_naming_pictures(new[done : found.start()]), (start, start + len(stretch))]
                done = found.end()
        return msgspec.json.encode(RequestDraft(self.digest, [*edits, *_naming_pictures(new[done:])]))

    def _shared_with(self, other: Self) -> int:
        return sum(takewhile(bool, map(bytes.__eq__, self._pieces, other._pieces)))


def filled_in(draft: bytes, blobs: Blobs) -> bytes:
    """The patch. FileNotFoundError if a picture is missing."""
    read = msgspec.json.decode(draft, type=RequestDraft)
    edits = [
        b64encode(blobs.get(edit.digest)).decode() if isinstance(edit, StoredPicture) else edit
        for edit in read.edits
    ]
    return msgspec.json.encode(Patch(read.digest, edits))


class Bases:
    """A relay's copy of each episode's last request, to which the next is a patch."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[Digest, bytes]] = {}

    @property
    def digests(self) -> list[Digest]:
        return [digest for digest, _ in self._last.values()]

    def whole(self, episode: str, sent: str, *, base: Digest) -> bytes | None:
        """`sent` is a patch if it has a `base`. None if that does not give exactly the request.

        The base is then forgotten, so that the site sends the request whole.
        """
        patch = msgspec.json.decode(sent, type=Patch) if base else None
        body = patch.applied_to(dict(self._last.values()).get(base, b"")) if patch else sent.encode()
        digest = digest_of(body)
        if patch and patch.digest != digest:
            self._last = {key: kept for key, kept in self._last.items() if kept[0] != base}
            return None
        self._last[episode] = digest, body
        return body

    def keep_only(self, episodes: Collection[str]) -> None:
        self._last = {episode: kept for episode, kept in self._last.items() if episode in episodes}


def _naming_pictures(text: bytes) -> Iterator[str | StoredPicture]:
    """Text that only looks like a stored picture does no harm: its request is then sent whole."""
    for place, part in enumerate(JPEG_IN_BASE64.split(text)):
        try:
            yield StoredPicture(digest_of(b64decode(part))) if place % 2 else part.decode()
        except binascii.Error:
            yield part.decode()


def _common_length(old: bytes, new: bytes) -> int:
    same, at_most, view = 0, min(len(old), len(new)), memoryview(new)
    while same < at_most:
        middle = (same + at_most + 1) // 2
        same, at_most = (middle, at_most) if old.startswith(view[same:middle], same) else (same, middle - 1)
    return same
