"""Content-addressed storage: tasks, meshes, textures and pictures are each kept once, by hash."""

import hashlib
from pathlib import Path
from typing import TypeAlias

from scenes.files import write_atomically

Digest: TypeAlias = str
"""A SHA-256 in hexadecimal."""


def digest_of(data: bytes) -> Digest:
    return hashlib.sha256(data).hexdigest()


class Blobs:
    def __init__(self, root: Path) -> None:
        self.root = root

    def put(self, data: bytes) -> Digest:
        digest = digest_of(data)
        if not (path := self._path(digest)).exists():
            write_atomically(path, data)
        return digest

    def get(self, digest: Digest) -> bytes:
        return self._path(digest).read_bytes()

    def _path(self, digest: Digest) -> Path:
        return self.root / digest[:2] / digest
