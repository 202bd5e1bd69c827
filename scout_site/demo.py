"""What a fresh site starts with: a public and a hidden split of each track, and their baselines."""

import secrets
from functools import partial

from benchmark.splits import seed_of, task_seeds
from benchmark.tracks import TRACKS
from leaderboard.services.splits import index_split
from leaderboard.services.submitting import submit_baselines
from leaderboard.storage import shelf

DEV_ROOMS = 10
HIDDEN_ROOMS = 80
DEV_FRAMES = 10
HIDDEN_FRAMES = 40
DEV_SCENARIOS = 10
HIDDEN_SCENARIOS = 60


def add_demo() -> None:
    """Safe to repeat, and to interrupt."""
    _add("mapping", "dev", task_seeds(seed_of("dev"), DEV_ROOMS), hidden=False)
    _add("mapping", "hidden", task_seeds(secrets.token_bytes(32), HIDDEN_ROOMS), hidden=True)
    _add("vqa", "vqa-dev", task_seeds(seed_of("vqa-dev"), DEV_FRAMES), hidden=False)
    _add("vqa", "vqa-hidden", task_seeds(secrets.token_bytes(32), HIDDEN_FRAMES), hidden=True)
    _add("driving", "driving-dev", task_seeds(seed_of("driving-dev"), DEV_SCENARIOS), hidden=False)
    _add("driving", "driving-hidden", task_seeds(secrets.token_bytes(32), HIDDEN_SCENARIOS), hidden=True)


def _add(track_name: str, slug: str, seeds: list[bytes], *, hidden: bool) -> None:
    track, splits = TRACKS[track_name], shelf()
    if slug not in splits.slugs():
        splits.add(slug, track, partial(track.generate_tasks, seeds, options={}), hidden=hidden)
    if not (split := index_split(splits.manifest(slug))).retired_at:
        submit_baselines(split)
