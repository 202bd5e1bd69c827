"""`scout table` and `scout view` on a run of the usual size, and on one ten times as large."""

import os
import re
import subprocess
import time

import httpx2
import psutil
import pytest

from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from scenes.datasets.paths import Folder
from tests.shared_data import shared
from tests.speed.measuring import family_cpu_s
from tests.support.long_episode import long_plan
from tests.support.recordings import record_episode, write_folder
from tests.support.service import SCOUT

pytestmark = pytest.mark.speed

USUAL_ROOMS, REPLIES = 10, 100  # as in `dev`, with every reply used


@pytest.mark.parametrize("count", [USUAL_ROOMS, 10 * USUAL_ROOMS])
def test_tables_and_the_viewer(service, figures, count):
    track, names = TRACKS["mapping"], [f"room_{index:03d}" for index in range(count)]

    def copies(blobs):
        """One sample apartment under many names, so that nothing has to be generated or played."""
        sample = track.import_tasks(Folder(shared("data/official-sample")), blobs, {})
        room = sample.load(sample.names[0])
        return TaskSource(names, lambda name: room, sample.scorer)

    room = service.split_store.task(service.split_store.add("copies", track, copies), names[0])
    episode = record_episode(room, plan := long_plan(room, marks_per_turn=3))
    for name in names:
        write_folder(
            service.folder / "run", {p.replace(room.name, name): data for p, data in episode.items()}
        )
    size = f"{count} rooms of {len(room.targets)} targets and {sum(map(len, plan))} calls"

    for by, each in (("episode", 1), ("object", len(room.targets)), ("turn", REPLIES)):
        before = sum(os.times()[2:4])
        printed = subprocess.check_output([*SCOUT, "table", service.folder / "run", "--by", by])
        assert printed.count(b"\n") == 1 + count * each
        figures.add(f"table --by {by}, {size}", sum(os.times()[2:4]) - before, "s")

    viewer = service.spawn("view", "run", "--split", "copies", "--no-browser")
    service.wait(lambda: "is at" in service.log or viewer.poll() is not None, timeout_s=900)
    figures.add(f"view, until it opens, {size}", family_cpu_s(viewer.pid), "s")
    started = time.monotonic()
    page = httpx2.get(re.search(r"is at (\S+)", service.log)[1], trust_env=False, timeout=60)
    assert names[-1] in page.text
    figures.add("its first page, by the clock", time.monotonic() - started, "s")
    figures.add("its memory", psutil.Process(viewer.pid).memory_info().rss / 2**20, "MB")
