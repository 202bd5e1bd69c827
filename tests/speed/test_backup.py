"""A backup and a restore of a small site and of one fifty times as large."""

import gzip
import subprocess
import sys
from contextlib import closing

import pytest

from scout_site.backups.layout import backups_in
from tests.support.servers import Stack
from tests.support.service import SCOUT, Service

pytestmark = pytest.mark.speed
FILL = """
import os, sys
from scout_site.bootstrap import set_up_site
set_up_site()
from leaderboard.models import Split, Submission, Turn
from leaderboard.base.storage import split_store
split, episodes = Split.objects.get(), int(sys.argv[1])
for _ in range(episodes):
    run = Submission.objects.create(split=split, origin="run_here", status="cancelled")
    episode = run.episodes.create(task=split.tasks.first(), state="done")
    fields = {"episode": episode, "played": True, "seconds": 1}
    turns = (Turn(number=n, receipt_id=n, body=os.urandom(1000).hex(), **fields) for n in range(100))
    Turn.objects.bulk_create(turns)
    split_store().blobs.put_many(os.urandom(20_000) for _ in range(20))
"""
# From a small parent, because a child's peak memory starts at that of the process that it was forked from.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def measured(site, *arguments):
    """What it printed, its CPU seconds and its peak megabytes."""
    command = [sys.executable, "-c", MEASURE, *SCOUT, *arguments]
    *said, used = subprocess.check_output(command, env=site.environment, text=True).splitlines()
    return " ".join(said), *map(float, used.split())


@pytest.mark.parametrize("episodes", [10, 500])
def test_backing_up_and_restoring(tmp_path, figures, episodes):
    folder, size = tmp_path / "backups", f"{100 * episodes:,} turns and {20 * episodes:,} pictures"
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
    with (
        closing(Service(tmp_path / "old", Stack("embedded"))) as old,
        closing(Service(tmp_path / "new", Stack("embedded"))) as new,
    ):
        old.add_boxes()
        subprocess.run([sys.executable, "-c", FILL, str(episodes)], env=old.environment, check=True)
        steps = {
            "first backup": measured(old, "backup", folder),
            "next backup": measured(old, "backup", folder),
            "restore": measured(new, "restore", folder),
        }
        new.run("backup", folder)
    assert " 0 of them new" in steps["next backup"][0]
    assert set(new.split_store.blobs.digests()) == set(old.split_store.blobs.digests())
    first, _, again = (path / "tables" / "leaderboard_turn.jsonl.gz" for path in backups_in(folder))
    assert gzip.decompress(again.read_bytes()) == gzip.decompress(first.read_bytes())
    for step, (_, cpu_s, peak_mb) in steps.items():
        figures.add(f"{step}, {size}: CPU", cpu_s, "s")
        figures.add(f"{step}, {size}: peak memory", peak_mb, "MB")
