"""Whole episodes through a real site and worker."""

import sqlite3
import statistics
import time
from contextlib import closing

import psutil
import pytest

from tests.speed.measuring import family_cpu_s
from tests.speed.sightseer import settings, sightseer
from tests.support.sample import import_sample
from tests.support.wire import WIRES

pytestmark = pytest.mark.speed

POLL_S = 1  # as `scout status --watch` does


def wait_until_analysed(service, run):
    while (state := service.read(run))["status"] in ("queued", "running"):
        time.sleep(POLL_S)
    assert state["status"] == "done", state["reason"]
    with closing(sqlite3.connect(service.home / "scout.sqlite3")) as database:
        service.wait(lambda: not database.execute("SELECT * FROM leaderboard_job").fetchall())
    return state


def cpu_of_a_run(service, site, split, api, *, turns):
    """Seconds of the web process and the worker, from submitting the run until it is analysed."""
    with sightseer(turns=turns) as endpoint:
        before_s = family_cpu_s(site.pid)
        run = service.submit(endpoint, split=split, public=True, endpoint=settings(api))
        state = wait_until_analysed(service, run)
        spent_s = family_cpu_s(site.pid) - before_s
    assert state["usage"]["replies"] == turns * len(service.split_store.manifest(split).tasks) + 2
    return spent_s


@pytest.mark.parametrize("api", WIRES)
def test_a_workers_first_episodes_of_100_turns_and_pictures(service, sapien, figures, api):
    """The worker has yet to load the apartments. It has played only a preflight and three turns elsewhere."""
    import_sample(service)
    service.add_boxes(count=1)
    apartments = service.split_store.manifest("sample").tasks
    peer_s = statistics.fmean(sapien(name)["capture_cpu_ms"] for name in apartments) * 100 / 1e3
    site = service.serve()
    service.sign_in()
    once_s = cpu_of_a_run(service, site, "boxes", api, turns=3)
    ours_s = cpu_of_a_run(service, site, "sample", api, turns=100) / len(apartments)
    figures.add(f"An episode of 100 turns and pictures, {api}", ours_s, "s", peer=peer_s, at_most=1 / 8)
    figures.add("  that earlier run, with what a worker does only once", once_s, "s")


def test_80_episodes_at_once_on_fresh_rooms(service, figures):
    """All 80 hold their hundredth request at one moment."""
    service.run("scenes", "generate", "--split", "fresh", "--count", 80)
    site = psutil.Process(service.serve().pid)
    service.sign_in()
    (worker,) = service.wait(site.children)

    def page_ms():
        time.sleep(0.2)
        return service.http.get("/splits/fresh/").raise_for_status().elapsed.total_seconds() * 1e3

    with sightseer(together=80) as endpoint:
        run = service.submit(endpoint, split="fresh", concurrency=80, endpoint=settings("chat"))
        started, peak_mb, busy = time.monotonic(), 0, []
        while (state := service.read(run))["status"] in ("queued", "running"):
            assert time.monotonic() - started < 1_200
            for _ in range(10):
                busy.append(page_ms())
                peak_mb = max(peak_mb, worker.memory_info().rss / 1e6)
    assert (state["status"], state["usage"]["replies"]) == ("done", 8_002)
    wait_until_analysed(service, run)
    idle = [page_ms() for _ in range(40)]
    figures.add("A worker's peak memory, 80 episodes on 80 rooms", peak_mb, "MB", limit=2_000)
    figures.add("Its CPU for each of them", family_cpu_s(worker.pid) / 80, "s")
    for name, cut in (("median", 9), ("95th percentile", 18)):
        ours, peer = (statistics.quantiles(samples, n=20)[cut] for samples in (busy, idle))
        figures.add(f"A page meanwhile beside idle, wall time, {name}", ours, "ms", peer=peer)
