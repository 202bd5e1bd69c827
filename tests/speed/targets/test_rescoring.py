"""`scout rescore --apply`, from the start of its process to its end, beside a scorer that has no database."""

import json
import os
import random
import statistics
import time
from contextlib import suppress

import psutil
import pytest

from benchmark.mapping.scoring import KEEPS_OWN_BOX, SCORERS
from tests.speed.measuring import cpu_ms
from tests.speed.plain_scorer import plain_sums
from tests.support.crowd import add_crowd, answers_to

pytestmark = pytest.mark.speed

ROOMS = 80


def rescore(service, scorer, meanwhile):
    """Its CPU milliseconds, and the most megabytes that it was seen to hold."""
    process = service.spawn("rescore", "rooms", "--scorer", scorer, "--apply")
    # Sampled, because the peak that the kernel reports for a child starts at its parent's.
    watched, peak = psutil.Process(process.pid), 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        meanwhile()
        time.sleep(0.1)
        with suppress(psutil.ZombieProcess):
            peak = max(peak, watched.memory_info().rss)
    _, status, usage = ended
    assert status == 0, service.log
    return 1e3 * (usage.ru_utime + usage.ru_stime), peak / 1e6


def test_rescoring_1000_runs_of_80_generated_rooms(service, figures):
    seed = random.randrange(2**32)
    service.run("scenes", "generate", "--split", "rooms", "--count", ROOMS, "--seed", seed)
    manifest = service.split_store.manifest("rooms")
    rooms = [service.split_store.task(manifest, name) for name in manifest.tasks]
    episodes = list(zip(rooms, answers_to(rooms, seed=seed, run=0), strict=True))

    def plainly(scorer="interchangeable"):
        keeps = KEEPS_OWN_BOX[scorer]
        return [plain_sums(room, answer["predictions"], keeps_own_box=keeps) for room, answer in episodes]

    for name, scorer in SCORERS.items():
        assert plainly(name) == [pytest.approx(scorer.tally(*episode).sums) for episode in episodes]

    add_crowd(service, "rooms", 100, seed=seed)
    _, small_mb = rescore(service, "official", meanwhile=lambda: None)
    add_crowd(service, "rooms", 900, seed=seed)
    peer_ms = []
    ours_ms, large_mb = rescore(service, "interchangeable", lambda: peer_ms.append(cpu_ms(plainly)))

    undoing = json.loads(service.run("rescore", "rooms", "--rollback", "--json").stdout)
    assert (undoing["compared"], undoing["old"]["scorer"]) == (1_000, "interchangeable")
    stored = {change["name"]: change["old_score"] for change in undoing["changes"]}
    assert stored["run 0"] == pytest.approx(statistics.mean(s["mean_iou"] / s["targets"] for s in plainly()))

    what = f"Re-scoring an episode of {statistics.mean(len(room.targets) for room in rooms):.0f} predictions"
    figures.add(what, ours_ms / (1_000 * ROOMS), "ms", peer=statistics.median(peer_ms) / ROOMS, at_most=0.5)
    figures.add("Re-scoring, memory: 1,000 runs beside 100", large_mb, "MB", peer=small_mb, at_most=1.1)
