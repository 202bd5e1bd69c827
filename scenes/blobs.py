"""Content-addressed storage: tasks, meshes, textures and pictures are each kept once, by hash."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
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

    @contextmanager
    def staging(self) -> Iterator["Blobs"]:
        """A store whose blobs join this one if the block succeeds, and vanish if it fails."""
        self.root.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self.root, prefix=".staging-") as folder:
            yield Blobs(Path(folder))
            for path in Path(folder).glob("*/*"):
                (final := self._path(path.name)).parent.mkdir(exist_ok=True)
                path.replace(final)

    def _path(self, digest: Digest) -> Path:
        return self.root / digest[:2] / digest
