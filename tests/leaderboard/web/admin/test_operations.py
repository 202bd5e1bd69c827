from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from leaderboard.models import AuditEntry, Heartbeat, Job, Report, Scoring, Split, Submission, User
from leaderboard.queue.heartbeats import beat
from tests.support.board import add_rows

PAGE = "/admin/leaderboard/heartbeat/"


def test_the_operations_page_shows_what_needs_attention(site, staff, alice, renderer):
    long_ago = timezone.now() - timedelta(hours=1)
    for name in ("here 1", "gone 2"):
        beat(name, renderer, slots=8, busy=3)
    Heartbeat.objects.filter(name="gone 2").update(seen_at=timezone.now() - timedelta(minutes=1))
    Split.objects.filter(slug="secret").update(look="sapien")
    alice.submit(name="Odd look", split="secret")
    alice.submit(name="Healthy")
    Submission.objects.filter(pk=alice.submit(name="Silent")).update(status_changed_at=long_ago)
    alice.act(alice.submit(name="Resting"), "pause")
    Job.objects.create(kind="ingest", subject="7", priority=0, failed=True)

    now = staff.api.get("/api/v1/staff/operations/").json()
    lists = {key: [run["name"] for run in now[key]["oldest"]] for key in ("undrawable", "stuck", "paused")}
    assert lists == {
        "undrawable": ["Odd look"],
        "stuck": ["Silent"],
        "paused": ["Resting"],
    }
    assert [(w["name"], w["renderer"], w["look"]) for w in now["workers"]] == [("here 1", "cpu", "scout")]
    assert [tuple(depth.values()) for depth in now["queue"]] == [
        ("boxes", "scout", 2, 8, 0),
        ("secret", "sapien", 1, 3, 0),
    ]
    page = staff.pages.get(PAGE).text
    assert all(words in page for words in ("Odd look", "Silent", "Resting", "ingest 7", "3 of 8"))
    assert not any(words in page for words in ("Healthy", "gone 2", "No worker is alive"))


def test_admin_lists_take_the_same_queries_at_any_size(site, staff):
    lists = [
        f"/admin/leaderboard/{name}/" for name in ("submission", "user", "report", "auditentry", "scoring")
    ]
    routes = [
        f"/api/v1/staff/{name}/" for name in ("submissions", "accounts", "reports", "audit", "scorings")
    ]

    def queries_with(count):
        add_rows(site["boxes"], [0.5] * count)
        users = User.objects.bulk_create(User(username=f"{count}-{index}") for index in range(count))
        Report.objects.bulk_create(
            Report(submission=Submission.objects.first(), reporter=user) for user in users
        )
        AuditEntry.objects.bulk_create(AuditEntry(act="note") for _ in users)
        Scoring.objects.bulk_create(Scoring(split=site["boxes"], scorer="official", version=1) for _ in users)
        with CaptureQueriesContext(connection) as queries:
            assert {staff.pages.get(route).status_code for route in [*lists, PAGE]} == {200}
            assert {staff.api.get(route).status_code for route in routes} == {200}
        return len(queries)

    assert queries_with(2) == queries_with(60)
