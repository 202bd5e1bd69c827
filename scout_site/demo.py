"""What a fresh site starts with: the `dev` split and its baselines."""

from functools import partial

from benchmark.splits import seed_of, task_seeds
from benchmark.tracks import TRACKS
from leaderboard.services.splits import index_split
from leaderboard.services.submitting import submit_baseline
from leaderboard.storage import shelf

DEV_ROOMS = 10
DEV_SEED = seed_of("dev")


def add_demo() -> None:
    """Safe to repeat, and to interrupt."""
    track, splits = TRACKS["mapping"], shelf()
    if "dev" not in splits.slugs():
        splits.add("dev", track, partial(track.generate_tasks, task_seeds(DEV_SEED, DEV_ROOMS), options={}))
    split = index_split(splits.manifest("dev"))
    for name in split.track.baselines:
        submit_baseline(split=split, name=name)
