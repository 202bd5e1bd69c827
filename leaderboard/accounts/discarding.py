"""Deleting an erased run's pictures and dealt tasks, whose files other runs and splits may share.

No lock is taken against workers. A file is copied into its row, deleted, and put back if a run has named it
meanwhile. A worker that names it later still finds it gone, and stores it again (`workers/turn_log.py` and
`leaderboard/queue/dealing.py`).
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from benchmark.splits import named_by_split
from leaderboard.base.storage import split_store
from leaderboard.models import Discard, Picture, Submission, Task, TaskFile
from scenes.blobs import Digest
from scenes.blobs.in_bucket import DamagedBlobError

FILES_AT_ONCE = 25


def discard_files_of(run: Submission) -> None:
    """Call it in the transaction that deletes the run."""
    tasks = Task.objects.filter(split=None, episode__submission=run).exclude(digest="")
    for rows in (
        Picture.objects.filter(episode__submission=run),
        tasks,
        TaskFile.objects.filter(task__in=tasks),
    ):
        discard(rows.order_by().values_list("digest", flat=True).distinct())


def discard(digests: Iterable[Digest]) -> None:
    Discard.objects.bulk_create((Discard(digest=each) for each in digests), 500, ignore_conflicts=True)


def delete_discarded() -> None:
    """One process at a time may call it. It may be killed at any point."""
    store = split_store()
    files_of = cache(lambda slug: set(named_by_split(store.manifest(slug), store.blobs)))

    def in_use(batch: Sequence[Discard]) -> set[Digest]:
        digests = {row.digest for row in batch}
        named = (model.objects.filter(digest__in=digests) for model in (Picture, TaskFile))
        return set[Digest]().union(
            *(rows.values_list("digest", flat=True).distinct() for rows in named),
            *(digests & files_of(slug) for slug in store.slugs()),  # A split may have been added meanwhile.
        )

    while batch := list(Discard.objects.order_by("pk")[:FILES_AT_ONCE]):
        _delete(batch, in_use)


def _delete(batch: Sequence[Discard], in_use: Callable[[Sequence[Discard]], set[Digest]]) -> None:
    blobs, needed = split_store().blobs, in_use(batch)
    unused = [row for row in batch if row.digest not in needed]
    for row in unused:
        with suppress(FileNotFoundError, DamagedBlobError):
            row.copy = blobs.get(row.digest)
    Discard.objects.bulk_update(unused, ["copy"])
    for row in unused:
        blobs.delete(row.digest)
    needed = in_use(batch)
    blobs.put_many(bytes(row.copy) for row in batch if row.copy and row.digest in needed)
    Discard.objects.filter(pk__in=[row.pk for row in batch]).delete()
