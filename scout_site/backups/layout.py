"""A folder of backups: one dated folder for each, and one store of blobs that they share."""

import gzip
import hashlib
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from scenes.base.drafts import holding_or_refusing
from scenes.blobs import Digest

T = TypeVar("T")

FORMAT = 1
INDEX, SUMS, BLOB_LIST = "backup.json", "SHA256SUMS", "blobs.txt.gz"
DATED = re.compile(r"[0-9]{8}T[0-9]{6}Z")
DIGEST = re.compile("[0-9a-f]{64}")
COPIES_AT_ONCE = 8


class SavedTable(msgspec.Struct, frozen=True):
    columns: list[str]
    rows: int
    last_id: int | None  # the highest ever given out, so that a deleted account's is not given again


class Index(msgspec.Struct, frozen=True):
    format: int
    release: str
    made_at: datetime
    with_keys: bool
    migrations: list[tuple[str, str]]
    tables: dict[str, SavedTable]
    splits: list[str]
    blobs: int
    lacking: int = 0  # blobs that the site had lost or damaged, and no earlier backup had

    @property
    def files(self) -> list[str]:
        return [INDEX, BLOB_LIST, *map(table_file, self.tables), *map(split_file, self.splits)]


class DigestSet:
    """A set of digests in a temporary file, since there may be tens of millions of blobs."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE blobs (digest PRIMARY KEY) WITHOUT ROWID")

    def add(self, digest: Digest) -> bool:
        """Returns whether the digest is new."""
        return bool(self._database.execute("INSERT OR IGNORE INTO blobs VALUES (?)", [digest]).rowcount)

    def __contains__(self, digest: Digest) -> bool:
        return bool(self._database.execute("SELECT 1 FROM blobs WHERE digest = ?", [digest]).fetchone())

    def close(self) -> None:
        self._database.close()


def table_file(name: str) -> str:
    return f"tables/{name}.jsonl.gz"


def split_file(slug: str) -> str:
    return f"splits/{slug}.json"


def backups_in(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(path for path in folder.iterdir() if DATED.fullmatch(path.name))


def listed_blobs(backup: Path) -> Iterator[Digest]:
    with gzip.open(backup / BLOB_LIST, "rt", encoding="ascii") as lines:
        yield from (line.removesuffix("\n") for line in lines)


def file_digest(path: Path) -> Digest:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def new_gzip(path: Path) -> Iterator[IO[str]]:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with path.open("xb") as file:
        os.fchmod(file.fileno(), 0o600)
        with gzip.open(file, "wt", compresslevel=3, encoding="ascii") as text:
            yield text
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def in_use(folder: Path) -> Iterator[None]:
    with holding_or_refusing(folder, f"Another backup or restore is using {folder}."):
        yield


def in_batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def for_each(digests: Iterable[Digest], act: Callable[[Digest], T]) -> Iterator[T]:
    """Calls `act` on several blobs at once, since each waits on a disk or bucket. Few are held in memory."""
    with ThreadPoolExecutor(COPIES_AT_ONCE) as pool:
        for batch in in_batches(digests, 500):
            yield from pool.map(act, batch)
