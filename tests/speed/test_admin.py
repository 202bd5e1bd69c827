"""Re-scoring and the admin site as they grow. Run with `./scout bench -k test_admin`."""

import os
import random
import time
from contextlib import suppress

import psutil
import pytest

from tests.speed.test_site import cpu_ms
from tests.support.board import add_rows
from tests.support.crowd import add_crowd

pytestmark = pytest.mark.speed


def test_rescoring_runs_of_80_generated_rooms(service):
    service.run("scenes", "generate", "--split", "rooms", "--count", 80, "--seed", "rescoring")
    runs = 0
    for size, scorer in ((100, "official"), (1_000, "interchangeable")):
        add_crowd(service, "rooms", size - runs)
        runs, process = size, service.spawn("rescore", "rooms", "--scorer", scorer, "--apply")
        # Sampled, because the peak that the kernel reports for a child starts at its parent's.
        watched, peak = psutil.Process(process.pid), 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            time.sleep(0.1)
            with suppress(psutil.ZombieProcess):
                peak = max(peak, watched.memory_info().rss)
        _, status, usage = ended
        assert status == 0, service.log
        print(f"\n{size:,} runs: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {peak >> 20} MB at the peak")


def test_admin_pages_as_the_site_grows(site, staff):
    from leaderboard.models import AuditEntry, Report, Submission, User

    dice, rows = random.Random(), 0
    print("\nCPU ms a request")
    for size in (100, 10_000):
        added = range(rows, rows := size)
        add_rows(site["boxes"], [dice.random() for _ in added])
        run = Submission.objects.first()
        User.objects.bulk_create(User(username=f"user-{index}") for index in added)
        Report.objects.bulk_create(
            Report(submission=run, text="Odd.", answered_at=run.created_at) for _ in added
        )
        AuditEntry.objects.bulk_create(AuditEntry(act="note") for _ in added)
        cells = []
        for name in ("submission", "user", "report", "auditentry", "heartbeat"):
            route = f"/admin/leaderboard/{name}/"
            assert staff.pages.get(route).status_code == 200
            cells.append(f"{name} {cpu_ms(lambda route=route: staff.pages.get(route), 20):.0f}")
        print(f"{size:>6,} rows: {', '.join(cells)}")
