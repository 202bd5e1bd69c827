"""What a fresh or upgraded site starts with: each track's standard splits, and their baselines."""

from benchmark.splits.standard import add_standard, standard_splits
from leaderboard.base.locks import alone_in
from leaderboard.base.storage import split_store
from leaderboard.runs.submitting import submit_baseline, submit_baselines
from leaderboard.splits.indexing import index_split
from scenes.base.disk import waiting_for_space


@waiting_for_space()
def add_demo() -> None:
    """Safe to repeat, and to interrupt. If several machines start together, only one does the work."""
    with alone_in("demo"):
        # Baselines play in this order, so the small splits have their rows first.
        slow = []
        for track, standard in standard_splits():
            splits = list(map(index_split, add_standard(split_store(), track, standard)))
            for split in splits:
                if not split.retired_at:
                    submit_baselines(split)
            if not (newest := splits[-1]).retired_at:
                slow += [
                    (newest, name)
                    for name, baseline in track.agent_baselines.items()
                    if baseline.demo_split == standard.slug and baseline.is_installed()
                ]
        for split, name in slow:
            submit_baseline(split=split, name=name)
