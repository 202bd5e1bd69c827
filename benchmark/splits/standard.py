"""The splits that every new site has. Any machine can make the public ones, whose seeds are their names."""

from functools import partial
from pathlib import Path
from typing import Any

from benchmark.home import scout_home, storage_address
from benchmark.splits import Manifest, SplitStore, seed_of, task_seeds
from benchmark.splits.dealing import new_dealt_split
from benchmark.track import StandardSplit, Track
from benchmark.tracks import TRACKS

GENERATED = "generated"


def standard_splits() -> list[tuple[Track[Any], StandardSplit]]:
    """The public ones come first."""
    splits = [(track, split) for track in TRACKS.values() for split in track.standard_splits]
    return sorted(splits, key=lambda pair: pair[1].hidden)


def add_standard(store: SplitStore, track: Track[Any], split: StandardSplit) -> Manifest:
    """Unless the store has a split of that name already."""
    if split.slug in store.slugs():
        return store.manifest(split.slug)
    if split.hidden:
        store.put_manifest(manifest := new_dealt_split(split.slug, track, split.count, {}))
        return manifest
    seeds = task_seeds(seed_of(split.slug), split.count)
    return store.add(split.slug, track, partial(track.generate_tasks, seeds, options={}))


def home_of(slug: str) -> Path:
    """SCOUT_HOME, unless this is a standard split that it lacks. Then it is generated, in a home of its own.

    That copy is kept apart so that a site's split of the same name can still be pulled, and then wins.
    """
    home = scout_home()
    if storage_address() or slug in SplitStore(home).slugs():
        return home
    for track, split in standard_splits():
        if split.slug == slug and not split.hidden:
            add_standard(SplitStore(home / GENERATED), track, split)
            return home / GENERATED
    return home
