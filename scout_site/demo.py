"""What a fresh site starts with: the `dev` and `hidden` splits, and their baselines."""

import secrets
from functools import partial

from benchmark.splits import seed_of, task_seeds
from benchmark.tracks import TRACKS
from leaderboard.services.splits import index_split
from leaderboard.services.submitting import submit_baselines
from leaderboard.storage import shelf

DEV_ROOMS = 10
HIDDEN_ROOMS = 80


def add_demo() -> None:
    """Safe to repeat, and to interrupt."""
    _add("dev", task_seeds(seed_of("dev"), DEV_ROOMS), hidden=False)
    _add("hidden", task_seeds(secrets.token_bytes(32), HIDDEN_ROOMS), hidden=True)


def _add(slug: str, seeds: list[bytes], *, hidden: bool) -> None:
    track, splits = TRACKS["mapping"], shelf()
    if slug not in splits.slugs():
        splits.add(slug, track, partial(track.generate_tasks, seeds, options={}), hidden=hidden)
    if not (split := index_split(splits.manifest(slug))).retired_at:
        submit_baselines(split)
