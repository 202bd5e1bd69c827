"""The files of a public split. They share a store with hidden tasks, so only listed files may be served."""

from functools import lru_cache

from benchmark.splits import Manifest, SplitStore
from leaderboard.base.storage import split_store
from leaderboard.models import Split
from scenes.blobs import Digest


def manifest_of(split: Split) -> Manifest:
    return split_store().manifest(split.slug)


def prompts_of(split: Split) -> dict[str, str]:
    return _prompts(split_store(), split.slug, split.manifest_digest)


@lru_cache(maxsize=64)
def _prompts(splits: SplitStore, slug: str, manifest_digest: Digest) -> dict[str, str]:
    return splits.manifest(slug).prompts


def file_of(split: Split, digest: Digest) -> bytes | None:
    return (
        split_store().blobs.get(digest)
        if digest in _files(split_store(), split.slug, split.manifest_digest)
        else None
    )


@lru_cache(maxsize=8)
def _files(splits: SplitStore, slug: str, manifest_digest: Digest) -> frozenset[Digest]:
    manifest = splits.manifest(slug)
    track = manifest.rules
    needed = (track.files_of(splits.task(manifest, name), splits.blobs) for name in manifest.tasks)
    return frozenset(manifest.tasks.values()).union(*needed)
