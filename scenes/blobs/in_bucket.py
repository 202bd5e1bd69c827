"""Blobs in a bucket, with those read last kept on this machine's disk."""

import os
import threading
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from scenes.base.disk import spare_bytes
from scenes.blobs import BLOBS, Blobs, Digest, digest_of, key_of
from scenes.blobs.bucket import Bucket

REQUESTS_AT_ONCE = 16
ASK_FIRST_ABOVE_BYTES = 256 << 10  # Below this, sending a file again costs about as much as asking for it.
CACHE_SLACK = 0.1  # the share of the cache that a process may write between trims


class DamagedBlobError(Exception):
    pass


class BucketBlobs(Blobs):
    """`root` holds only what is being staged."""

    def __init__(self, bucket: Bucket, *, root: Path, cache: "BlobCache") -> None:
        super().__init__(root)
        self._bucket, self._cache = bucket, cache
        self._senders = ThreadPoolExecutor(REQUESTS_AT_ONCE, thread_name_prefix="storage")

    def put(self, data: bytes) -> Digest:
        digest = digest_of(data)
        if len(data) <= ASK_FIRST_ABOVE_BYTES or not self.has(digest):
            self._bucket.put(key_of(digest), data)
        return digest

    def put_many(self, files: Iterable[bytes]) -> list[Digest]:
        return list(self._senders.map(self.put, files))

    def get(self, digest: Digest) -> bytes:
        if (data := self._cache.get(digest)) is None:
            if digest_of(data := self._bucket.get(key_of(digest))) != digest:
                raise DamagedBlobError(f"The file {key_of(digest)} at {self._bucket.address} is damaged.")
            self._cache.keep(digest, data)
        return data

    def has(self, digest: Digest) -> bool:
        return self._bucket.has(key_of(digest))

    def lacking(self, digests: Collection[Digest]) -> list[Digest]:
        found = self._senders.map(self.has, digests)
        return [digest for digest, is_there in zip(digests, found, strict=True) if not is_there]

    def delete(self, digest: Digest) -> None:
        self._bucket.delete(key_of(digest))
        self._cache.forget(digest)

    def digests(self) -> Iterator[Digest]:
        return (key.rpartition("/")[2] for key in self._bucket.keys(BLOBS))

    def _adopt(self, staged: Blobs) -> None:
        def send(digest: Digest) -> None:
            self.put(staged.get(digest))

        # Separate threads, so that no episode's pictures wait behind a dataset.
        with ThreadPoolExecutor(REQUESTS_AT_ONCE // 2) as senders:
            list(senders.map(send, staged.digests()))


class BlobCache:
    """A cache that processes may share.

    Reads are checked against their hash, so writes need not be atomic.
    """

    def __init__(self, folder: Path, cap_bytes: int) -> None:
        self._folder, self._cap_bytes = folder, cap_bytes
        self._lock, self._free_bytes = threading.Lock(), 0.0

    def get(self, digest: Digest) -> bytes | None:
        with suppress(OSError):
            if digest_of(data := (path := self._folder / digest).read_bytes()) == digest:
                os.utime(path)
                return data
        return None

    def keep(self, digest: Digest, data: bytes) -> None:
        if len(data) > (slack_bytes := self._cap_bytes * CACHE_SLACK):
            return
        with suppress(OSError), self._lock:  # A full disk only makes reading slower.
            if spare_bytes(self._folder) < slack_bytes + len(data):  # Work stops at the reserve.
                return
            if len(data) > self._free_bytes:
                self._trim()
            self._free_bytes -= len(data)
            (self._folder / digest).write_bytes(data)

    def forget(self, digest: Digest) -> None:
        (self._folder / digest).unlink(missing_ok=True)

    def _trim(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        files = []
        for entry in os.scandir(self._folder):
            with suppress(FileNotFoundError):
                files.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.name))
        kept_bytes = 0
        for _, size, name in sorted(files, reverse=True):
            if (kept_bytes := kept_bytes + size) > self._cap_bytes * (1 - CACHE_SLACK):
                self.forget(name)
        self._free_bytes = self._cap_bytes * CACHE_SLACK
