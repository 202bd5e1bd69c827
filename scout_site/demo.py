"""What a fresh site starts with: a public and a hidden split of each track, and their baselines."""

from functools import partial

from benchmark.splits import secret_task_seeds
from benchmark.splits.standard import PUBLIC, public_seeds
from benchmark.tracks import TRACKS
from leaderboard.base.locks import alone_in
from leaderboard.base.storage import split_store
from leaderboard.runs.submitting import submit_baselines
from leaderboard.splits.indexing import index_split
from scenes.base.disk import waiting_for_room

HIDDEN = (("mapping", "hidden", 80), ("vqa", "vqa-hidden", 40), ("driving", "driving-hidden", 60))


@waiting_for_room()
def add_demo() -> None:
    """Safe to repeat, and to interrupt. Of machines that start together, one does the work."""
    with alone_in("demo"):
        # Baselines play in this order, so the small splits have their rows first.
        for track, slug, count in PUBLIC:
            _add(track, slug, public_seeds(slug, count), hidden=False)
        for track, slug, count in HIDDEN:
            _add(track, slug, secret_task_seeds(count), hidden=True)


def _add(track_name: str, slug: str, seeds: list[bytes], *, hidden: bool) -> None:
    track, splits = TRACKS[track_name], split_store()
    if slug not in splits.slugs():
        splits.add(slug, track, partial(track.generate_tasks, seeds, options={}), hidden=hidden)
    if not (split := index_split(splits.manifest(slug))).retired_at:
        submit_baselines(split)
