"""The public splits that every new site has. Their seeds are their names, so any machine can make them."""

from functools import partial
from pathlib import Path

from benchmark.home import scout_home, storage_address
from benchmark.splits import SplitStore, seed_of, task_seeds
from benchmark.tracks import TRACKS

PUBLIC = (("mapping", "dev", 10), ("vqa", "vqa-dev", 10), ("driving", "driving-dev", 10))
GENERATED = "generated"


def public_seeds(slug: str, count: int) -> list[bytes]:
    return task_seeds(seed_of(slug), count)


def home_of(slug: str) -> Path:
    """SCOUT_HOME, unless this is a standard split that it lacks. Then it is generated, in a home of its own.

    That copy is kept apart so that a site's split of the same name can still be pulled, and then wins.
    """
    home, recipes = scout_home(), {slug: (track, count) for track, slug, count in PUBLIC}
    if slug not in recipes or storage_address() or slug in SplitStore(home).slugs():
        return home
    (track, count), store = recipes[slug], SplitStore(home / GENERATED)
    if slug not in store.slugs():
        store.add(
            slug, TRACKS[track], partial(TRACKS[track].generate_tasks, public_seeds(slug, count), options={})
        )
    return home / GENERATED
