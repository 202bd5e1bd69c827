"""The site and a worker, timed through what users call. Run with `./scout bench`."""

import statistics
import time

import pytest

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
