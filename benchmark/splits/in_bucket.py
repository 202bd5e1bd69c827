"""Splits and blobs in a bucket, for a site on several machines."""

from contextlib import suppress
from pathlib import Path

from benchmark.splits import SplitStore
from scenes.base.errors import InputError
from scenes.blobs import key_of
from scenes.blobs.bucket import Address, Bucket
from scenes.blobs.in_bucket import BlobCache, BucketBlobs

PROBE = b"Scout checks with this file that the bucket is private."
SPLITS_PROBE = "splits/.probe"


def open_split_store(home: Path, storage: Address | None, *, cache_bytes: int) -> SplitStore:
    return BucketSplitStore(home, storage, cache_bytes=cache_bytes) if storage else SplitStore(home)


class BucketSplitStore(SplitStore):
    """`home` holds only a cache, and the files of an import or an upload until it is accepted."""

    def __init__(self, home: Path, address: Address, *, cache_bytes: int) -> None:
        self._bucket, self.place = Bucket(address), str(address)
        self.blobs = BucketBlobs(
            self._bucket, root=home / "staging", cache=BlobCache(home / "cache", cache_bytes)
        )
        self._manifests: dict[str, bytes] = {}  # A split never changes.

    def slugs(self) -> list[str]:
        names = (key.removeprefix("splits/") for key in self._bucket.keys("splits"))
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))

    def check(self) -> None:
        # A policy may open one folder alone, so both are tried.
        keys = [key_of(self.blobs.put(PROBE)), SPLITS_PROBE]
        self._bucket.put(SPLITS_PROBE, PROBE)
        if acts := dict.fromkeys(act for key in keys for act in self._bucket.open_to_anyone(key, PROBE)):
            raise InputError(
                f"Anyone may {' and '.join(acts)} {self.place} without a key, and it would hold hidden tasks "
                "and uploads. Turn on the server's authentication, and remove the bucket's public policy."
            )
        with suppress(FileExistsError):
            self._bucket.put(SPLITS_PROBE, PROBE, replace=False)
            raise InputError(
                f"The storage at {self.place} ignores If-None-Match on a write, so one machine could replace "
                "another's split. Use a server that has conditional writes."
            )

    def _read(self, slug: str) -> bytes:
        if slug not in self._manifests:
            self._manifests[slug] = self._bucket.get(f"splits/{slug}.json")
        return self._manifests[slug]

    def _create(self, slug: str, data: bytes) -> None:
        self._bucket.put(f"splits/{slug}.json", data, replace=False)
