import pytest
from django.db import DatabaseError, connection

from leaderboard.audit import record
from leaderboard.models import AuditEntry

pytestmark = pytest.mark.database

TABLE = AuditEntry._meta.db_table


@pytest.mark.parametrize("attempt", ["update", "delete", "wholesale"])
def test_the_database_refuses_to_change_the_audit_log(site, staff, attempt):
    record(actor=staff.user, act="retire", subject=site["boxes"], reason="It is solved.")
    wholesale = {"sqlite": f"REPLACE INTO {TABLE} SELECT * FROM {TABLE}", "postgresql": f"TRUNCATE {TABLE}"}
    statement = {
        "update": f"UPDATE {TABLE} SET reason = ''",
        "delete": f"DELETE FROM {TABLE}",
        "wholesale": wholesale[connection.vendor],
    }[attempt]
    with pytest.raises(DatabaseError, match="append-only"), connection.cursor() as cursor:
        cursor.execute(statement)
    assert AuditEntry.objects.get(act="retire").reason == "It is solved."


def test_an_entry_outlives_its_actor(site, staff):
    record(actor=staff.user, act="retire", subject=site["boxes"], runs=3)
    staff.user.delete()
    entry = AuditEntry.objects.get(act="retire")
    assert (entry.actor_name, entry.subject_name, entry.details) == ("sam", "boxes", {"runs": 3})


def test_a_filter_with_a_nul_is_refused(staff):
    answers = [staff.pages.get("/admin/leaderboard/auditentry/", {"act": act}) for act in ("ban", "ban\0")]
    assert [answer.status_code for answer in answers] == [200, 400]
