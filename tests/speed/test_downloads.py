"""A board and /healthz on a real server, while one address takes all the downloads that it may."""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from leaderboard.base.rate_limits import EXPORTS
from tests.speed.stopwatch import newest_run, sign_in, wait_for_analysis
from tests.speed.test_full_run import write_run

pytestmark = pytest.mark.speed
ROWS = 50
ADD_ROWS = f"""
from leaderboard.models import Submission
from tests.support.populated import _add_rivals
run = Submission.objects.get()
_add_rivals(run, {ROWS - 1}, [run.owner])
"""


@pytest.mark.parametrize("addresses", [1, 3])
def test_a_board_during_30_downloads_of_a_full_run(service, figures, addresses):
    folder = write_run(service.split_store, service.folder / "run")
    service.serve("--no-worker")
    worker = service.spawn("worker")
    sign_in(service)
    service.run("submit", folder, "--split", "full", "--name", "Full")
    wait_for_analysis(service, run := newest_run(service)["id"])
    service.kill(worker)
    environment = service.environment | {"DJANGO_SETTINGS_MODULE": "scout_site.settings"}
    subprocess.run([sys.executable, "manage.py", "shell", "-c", ADD_ROWS], env=environment, check=True)

    def download(number):
        sender = {"X-Forwarded-For": f"192.0.2.{number % addresses}"}
        service.http.get(
            f"/api/v1/submissions/{run}/download/", headers=sender, timeout=900
        ).raise_for_status()

    def wait_ms(path):
        time.sleep(0.1)
        return service.http.get(path, timeout=900).raise_for_status().elapsed.total_seconds() * 1e3

    assert service.http.get("/splits/full/").text.count("Rival") >= ROWS - 1
    idle, board, health, started = [wait_ms("/splits/full/") for _ in range(40)], [], [], time.monotonic()
    with ThreadPoolExecutor(count := EXPORTS.rate.amount) as pool:
        downloads = [pool.submit(download, number) for number in range(count)]
        while not all(each.done() for each in downloads):
            board.append(wait_ms("/splits/full/"))
            health.append(wait_ms("/healthz"))
    for each in downloads:
        each.result()
    what = f"A board's p95 during {count} downloads from {addresses} addresses, beside idle, wall time"
    figures.add(what, p95(board), "ms", peer=p95(idle), limit=250)
    figures.add("  that of /healthz", p95(health), "ms")
    figures.add("  all the downloads", time.monotonic() - started, "s")
    figures.add("  the machine's load", os.getloadavg()[0], "")


def p95(samples):
    return statistics.quantiles(samples, n=20, method="inclusive")[18]
