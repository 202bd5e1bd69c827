"""The admin site as it grows. Run with `./scout bench -k test_admin`."""

import random

import pytest

from tests.speed.test_site import cpu_ms
from tests.support.board import add_rows

pytestmark = pytest.mark.speed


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
