"""The site and a worker, timed through what users call. Run with `./scout bench`."""

import statistics
import time

import psutil
import pytest

from tests.support.endpoint import FINISH, LOOK
from tests.support.sample import import_sample
from tests.support.wire import WIRES, Say

pytestmark = pytest.mark.speed


def cpu_ms(action, repeats=60):
    samples = []
    for _ in range(repeats):
        started = time.process_time()
        action()
        samples.append(time.process_time() - started)
    return 1e3 * statistics.median(samples)


def test_time_from_start_to_first_answer_and_to_baselines(service):
    started = time.monotonic()
    service.serve(demo=True)
    answered_s = time.monotonic() - started
    service.wait(lambda: service.http.get("/api/v1/splits/dev/").is_success)
    dev_s = time.monotonic() - started
    while service.http.get("/api/v1/splits/dev/leaderboard/").json()["count"] < 5:
        assert time.monotonic() - started < 300
        time.sleep(0.5)
    print(
        f"\nanswers after {answered_s:.1f} s, dev {dev_s:.1f} s, baselines {time.monotonic() - started:.1f} s"
    )


def test_whole_episodes_through_site_and_worker(service, endpoint):
    import_sample(service)
    endpoint.keeps_bodies = False
    endpoint.reply = lambda request: Say(LOOK if request.seen.turn < 99 else [FINISH])
    site = psutil.Process(service.serve().pid)
    service.sign_in()
    service.wait_for(
        service.submit(endpoint, split="sample", endpoint={"max_pictures": 1}), "done", timeout_s=300
    )
    (worker,) = site.children()
    print("\nWorker CPU for a 100-turn, 100-picture episode, with a quarter of a preflight")
    for api in WIRES:
        before = sum(worker.cpu_times()[:2])
        run = service.submit(endpoint, split="sample", endpoint={"api": api, "max_pictures": None})
        assert service.wait_for(run, "done", timeout_s=300)["usage"]["replies"] == 402
        print(f"{api:>10}: {(sum(worker.cpu_times()[:2]) - before) / 4:.2f} s")


def test_80_episodes_at_once_on_fresh_rooms(service, endpoint):
    service.run("scenes", "generate", "--split", "fresh", "--count", 80)
    endpoint.keeps_bodies = False
    endpoint.reply = lambda request: Say(LOOK if request.seen.turn < 99 else [FINISH])
    site = psutil.Process(service.serve().pid)
    service.sign_in()
    run = service.submit(endpoint, split="fresh", concurrency=80, endpoint={"max_pictures": None})
    (worker,) = service.wait(site.children)
    started, peak_mb, page_ms = time.monotonic(), 0, []
    while (state := service.read(run))["status"] in ("queued", "running"):
        assert time.monotonic() - started < 900
        peak_mb = max(peak_mb, worker.memory_info().rss >> 20)
        page_ms.append(service.http.get("/splits/fresh/").elapsed.total_seconds() * 1e3)
        time.sleep(1)
    assert state["usage"]["replies"] == len(endpoint.requests) == 8_002
    print(
        f"\n80 episodes: {time.monotonic() - started:.0f} s, worker CPU {sum(worker.cpu_times()[:2]):.0f} s"
    )
    print(f"peak memory {peak_mb} MB; meanwhile a page took {statistics.median(page_ms):.0f} ms")
