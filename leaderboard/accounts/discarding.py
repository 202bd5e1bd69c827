"""Deleting an erased run's pictures, which other runs and splits may share, now or later.

No lock is taken against workers. A picture is copied into its row, deleted, and put back if a run has named
it meanwhile. A worker that names it later still finds it gone, and stores it again (`workers/turn_log.py`).
"""

from collections.abc import Collection, Sequence
from contextlib import suppress

from benchmark.splits import named_by_split
from leaderboard.base.storage import split_store
from leaderboard.models import Discard, Picture, Submission
from scenes.blobs import Digest
from scenes.blobs.in_bucket import DamagedBlobError

PICTURES_AT_ONCE = 25


def discard_pictures(run: Submission) -> None:
    """Call it in the transaction that deletes the run."""
    digests = Picture.objects.filter(episode__submission=run).values_list("digest", flat=True).distinct()
    Discard.objects.bulk_create((Discard(digest=each) for each in digests), 500, ignore_conflicts=True)


def delete_discarded() -> None:
    """One process at a time may call it. It may be killed at any point."""
    if not Discard.objects.exists():
        return
    splits = map(split_store().manifest, split_store().slugs())
    of_splits = {digest for manifest in splits for digest in named_by_split(manifest, split_store().blobs)}
    while batch := list(Discard.objects.order_by("pk")[:PICTURES_AT_ONCE]):
        _delete(batch, spared=of_splits)


def _delete(batch: Sequence[Discard], *, spared: Collection[Digest]) -> None:
    blobs, needed = split_store().blobs, _in_use(batch)
    unused = [row for row in batch if row.digest not in needed and row.digest not in spared]
    for row in unused:
        with suppress(FileNotFoundError, DamagedBlobError):
            row.copy = blobs.get(row.digest)
    Discard.objects.bulk_update(unused, ["copy"])
    for row in unused:
        blobs.delete(row.digest)
    needed = _in_use(batch)
    blobs.put_many(bytes(row.copy) for row in batch if row.copy and row.digest in needed)
    Discard.objects.filter(pk__in=[row.pk for row in batch]).delete()


def _in_use(batch: Sequence[Discard]) -> set[Digest]:
    named = Picture.objects.filter(digest__in=[row.digest for row in batch])
    return set(named.values_list("digest", flat=True).distinct())
