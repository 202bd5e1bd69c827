"""Finds the runs and their splits, and lends the splits to the viewer's home. It needs no Django."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from benchmark.home import scout_home, storage_address
from benchmark.runs.repeats import runs_in
from benchmark.runs.scoring import open_run, read_stated
from benchmark.splits import Manifest, SplitStore, named_by_split
from benchmark.splits.in_bucket import open_split_store
from benchmark.splits.standard import generate_apart, generated_homes
from benchmark.uploads.files import RunFiles
from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest, key_of

MAX_NAME_LENGTH = 100
BUCKET_CACHE_BYTES = 0  # What is read from a bucket is copied anyway.


@dataclass(frozen=True)
class ViewedRun:
    name: str
    files: RunFiles
    split: str
    split_digest: Digest | None
    tasks: frozenset[str]


def find_runs(paths: Sequence[Path], *, split: str | None) -> list[ViewedRun]:
    """`split` is for runs that do not name theirs."""
    found, places = [], list(dict.fromkeys(run.resolve() for run in runs_in(paths)))
    above = os.path.commonpath([place.parent for place in places])
    for place in places:
        stated = read_stated(files := open_run(place), where=place)
        if not (slug := stated.settings.split if stated.settings else split):
            raise InputError(f"{place} does not say which split it was played on. Give --split.")
        name = "".join(c if c.isprintable() else "?" for c in str(place.relative_to(above)))
        digest = stated.settings.split_digest if stated.settings else None
        found.append(ViewedRun(name[-MAX_NAME_LENGTH:], files, slug, digest, frozenset(stated.episodes)))
    return found


def lend_splits(runs: Sequence[ViewedRun], home: Path) -> Iterator[str]:
    """Each split keeps only the tasks of these runs, so that a run of a few scores as it does in its folder.

    Yields a warning for each run that lacks some of them.
    """
    for slug in dict.fromkeys(run.split for run in runs):
        own = [run for run in runs if run.split == slug]
        if len(digests := {run.split_digest for run in own if run.split_digest}) > 1:
            raise InputError(f"These runs are of different splits that are named {slug}. View them apart.")
        store, whole = _find_split(slug, digests, home)
        played = {name: task for name, task in whole.tasks.items() if any(name in run.tasks for run in own)}
        if not played:
            raise InputError(f"{own[0].name} has no task of the split {slug}.")
        manifest = replace(whole, tasks=played)
        for digest in set(named_by_split(manifest, store.blobs)):
            _lend(store.blobs, digest, home / key_of(digest))
        SplitStore(home).put_manifest(manifest)
        for run in own:
            if lacking := len(played.keys() - run.tasks):
                yield (
                    f"{run.name} lacks {lacking} of the {len(played)} tasks shown, and scores the worst on "
                    "them. `scout compare` uses only the tasks that all runs have."
                )


def _find_split(slug: str, digests: set[Digest], scratch: Path) -> tuple[SplitStore, Manifest]:
    """Nothing is written to SCOUT_HOME. A split that has changed is still tried, as an upload would be."""
    home, bucket = scout_home(), storage_address()
    own = open_split_store(scratch if bucket else home, bucket, cache_bytes=BUCKET_CACHE_BYTES)
    stores = [store for store in (own, *map(SplitStore, generated_homes(home))) if slug in store.slugs()]
    if not stores and (made := generate_apart(slug, scratch)):
        stores = [SplitStore(made)]
    if not stores:
        raise InputError(
            f"The replays need the split {slug!r}, which is not in {own.place}. Set SCOUT_HOME to the home "
            "that has it, or copy it from a site with `scout scenes pull`. `scout table` needs no split."
        )
    store = max(stores, key=lambda store: store.manifest(slug).digest in digests)
    if (manifest := store.manifest(slug)).hidden:
        raise InputError(f"The split {slug} is hidden, and anyone on this machine can open the viewer.")
    return store, manifest


def _lend(blobs: Blobs, digest: Digest, place: Path) -> None:
    """A link where that is possible, since a dataset may be gigabytes."""
    place.parent.mkdir(parents=True, exist_ok=True)
    if (original := blobs.root.parent / key_of(digest)).exists():
        with suppress(FileExistsError):  # Splits may share a file.
            place.symlink_to(original)
    elif not place.exists():
        place.write_bytes(blobs.get(digest))
