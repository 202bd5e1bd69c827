"""The splits that every site has. Any machine can make the public ones, whose seeds are their names."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from benchmark.home import scout_home, storage_address
from benchmark.splits import Manifest, SplitStore, seed_of, task_seeds
from benchmark.splits.dealing import new_dealt_split
from benchmark.track import Recipe, StandardSplit, Track
from benchmark.tracks import TRACKS
from scenes.base.errors import InputError

GENERATED = "generated"


def standard_splits() -> list[tuple[Track[Any], StandardSplit]]:
    """The public ones come first."""
    splits = [(track, split) for track in TRACKS.values() for split in track.standard_splits]
    return sorted(splits, key=lambda pair: pair[1].hidden)


def is_standard(slug: str) -> bool:
    """From any version of its generator."""
    return any(re.fullmatch(rf"{split.slug}(-v[0-9]+)?", slug) for _, split in standard_splits())


def versioned_slug(track: Track[Any], slug: str) -> str:
    """The name of a public standard split where its plain name is that of an older generator's: dev-v3."""
    return f"{slug}-v{track.generator_version}"


def add_standard(store: SplitStore, track: Track[Any], split: StandardSplit) -> list[Manifest]:
    """The split of that name, which is added if need be, and then today's if that one is outdated.

    A split never changes, so the old one stays. A hidden one is followed by a season instead.
    """
    if split.hidden:
        if split.slug not in store.slugs():
            store.put_manifest(new_dealt_split(split.slug, track, split.count, {}))
        return [store.manifest(split.slug)]
    first = _add_public(store, track, split, split.slug)
    if (
        first.track == track.name
        and first.recipe
        and first.recipe.generator_version < track.generator_version
    ):
        return [first, _add_public(store, track, split, versioned_slug(track, split.slug))]
    return [first]


def _add_public(store: SplitStore, track: Track[Any], split: StandardSplit, slug: str) -> Manifest:
    if slug in store.slugs():
        return store.manifest(slug)
    return store.add(slug, track, partial(track.generate_tasks, _recipe(track, split).seeds, options={}))


def _recipe(track: Track[Any], split: StandardSplit) -> Recipe:
    return Recipe(track.generator_version, {}, task_seeds(seed_of(split.slug), split.count))


def splits_repeated(store: SplitStore, track: Track[Any], slug: str, recipe: Recipe) -> dict[str, int]:
    """How many of a new split's tasks each other split has, be it stored here or one that every site has."""
    others = [
        (split.slug, _recipe(track, split))
        for split in track.standard_splits
        if not split.hidden and slug != versioned_slug(track, split.slug)
    ]
    for name in store.slugs():
        with suppress(InputError):  # It may be from a newer release.
            if (manifest := store.manifest(name)).track == track.name and manifest.recipe:
                others.append((name, manifest.recipe))
    return {
        name: count
        for name, other in others
        if name != slug
        and other.generator_version == recipe.generator_version
        and other.options.get("level") == recipe.options.get("level")
        and (count := len(set(other.seeds) & set(recipe.seeds)))
    }


def home_of(slug: str) -> Path:
    """SCOUT_HOME, unless this is a standard split that it lacks. Then it is generated, in a home of its own.

    That copy is kept apart so that a site's split of the same name can still be pulled, and then wins. Each
    version of a generator has its own, so an upgrade brings what a new site would have.
    """
    home = scout_home()
    if storage_address() or slug in SplitStore(home).slugs():
        return home
    return generate_apart(slug, home) or home


def generated_homes(home: Path) -> list[Path]:
    """Those that `generate_apart` has made, with any version of a generator."""
    return sorted((home / GENERATED).glob("*-v*"))


def generate_apart(slug: str, home: Path) -> Path | None:
    """The home inside this one that then holds the split. None if it is not a public standard split."""
    for track, split in standard_splits():
        if slug in (split.slug, versioned_slug(track, split.slug)) and not split.hidden:
            own = home / GENERATED / versioned_slug(track, track.name)
            _add_public(SplitStore(own), track, split, slug)
            return own
    return None
