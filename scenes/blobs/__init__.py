"""Content-addressed storage: tasks, meshes, textures and pictures are each kept once, by hash."""

import hashlib
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from scenes.base.drafts import IMPORT_PREFIX, holding_or_refusing, staging_folder
from scenes.base.files import write_atomically
from scenes.base.pending_calls import DISK_CALLS

Digest: TypeAlias = str
"""A SHA-256 in hexadecimal."""

BLOBS = "blobs"
# Between quotes, or after MessagePack's mark for a string of 64 bytes.
_DIGEST_STRING = re.compile(rb'(?:"(?=[0-9a-f]{64}")|\xd9\x40)([0-9a-f]{64})')


def digest_of(data: bytes) -> Digest:
    return hashlib.sha256(data).hexdigest()


def digests_in(document: bytes) -> set[Digest]:
    """Every string of a JSON or MessagePack document that has the form of a digest."""
    return {found.decode() for found in _DIGEST_STRING.findall(document)}


def key_of(digest: Digest) -> str:
    """A blob's path in a home, a bucket or a folder of backups."""
    return f"{BLOBS}/{digest[:2]}/{digest}"


class Blobs:
    """Blobs in a folder.

    `scenes.blobs.in_bucket` has them in a bucket, where calls may raise StorageError.
    """

    def __init__(self, root: Path) -> None:
        self.root = root

    def put(self, data: bytes) -> Digest:
        digest = digest_of(data)
        with DISK_CALLS.one():
            if not (path := self._path(digest)).exists():
                write_atomically(path, data, keep_reserve=True)
        return digest

    def put_many(self, files: Iterable[bytes]) -> list[Digest]:
        return [self.put(data) for data in files]

    def get(self, digest: Digest) -> bytes:
        """Raises FileNotFoundError if there is none."""
        with DISK_CALLS.one():
            return self._path(digest).read_bytes()

    def has(self, digest: Digest) -> bool:
        return self._path(digest).exists()

    def lacking(self, digests: Collection[Digest]) -> list[Digest]:
        return [digest for digest in digests if not self.has(digest)]

    def delete(self, digest: Digest) -> None:
        self._path(digest).unlink(missing_ok=True)

    def digests(self) -> Iterator[Digest]:
        return (path.name for path in self.root.glob("??/[!.]*"))  # A kill may have left a draft.

    @contextmanager
    def staging(self, *, kept_as: str | None = None) -> Iterator["Blobs"]:
        """A store whose blobs join this one if the block succeeds.

        If it fails they vanish or, given `kept_as`, wait for the next block of that name.
        """
        self.root.mkdir(parents=True, exist_ok=True)
        with (
            _kept_folder(self.root / f"{IMPORT_PREFIX}{kept_as}") if kept_as else staging_folder(self.root)
        ) as folder:
            yield (staged := Blobs(folder))
            self._adopt(staged)

    def _adopt(self, staged: "Blobs") -> None:
        for digest in staged.digests():
            (final := self._path(digest)).parent.mkdir(exist_ok=True)
            staged._path(digest).replace(final)  # noqa: SLF001

    def _path(self, digest: Digest) -> Path:
        return self.root / key_of(digest).removeprefix(f"{BLOBS}/")


@contextmanager
def _kept_folder(folder: Path) -> Iterator[Path]:
    """Only one process at a time may use the folder. It is removed when the block succeeds, or if empty."""
    folder.mkdir(mode=0o700, exist_ok=True)
    with holding_or_refusing(folder, "The same import is already running."):
        try:
            yield folder
        except BaseException:
            if not any(folder.iterdir()):
                folder.rmdir()
            raise
        shutil.rmtree(folder)
