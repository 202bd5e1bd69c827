from typing import Any

from django.conf import settings
from django.db import migrations, models

ATTEMPTS = 6  # after which a notice was no longer tried


def give_each_notice_a_job(apps: Any, schema_editor: Any) -> None:
    notices, jobs = (apps.get_model("leaderboard", name).objects for name in ("Notice", "Job"))
    notices.filter(submission__owner=None).delete()
    unsent = notices.order_by("id").values_list("id", "submission__owner", "attempts", "due_at")
    for notice_id, owner_id, attempts, due_at in list(unsent):
        notices.filter(pk=notice_id).update(user=owner_id)
        failed = attempts >= ATTEMPTS
        jobs.create(kind="send_notice", subject=str(notice_id), priority=0, due_at=due_at, failed=failed)
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table while checks are pending.


def recipient(*, null: bool) -> Any:
    return models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=null, related_name="notices")


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0011_providers_and_reported_prices")]

    operations = [
        migrations.AddField("notice", "user", recipient(null=True)),
        migrations.RunPython(give_each_notice_a_job),
        migrations.AlterField("notice", "user", recipient(null=False)),
        *(migrations.RemoveField("notice", name) for name in ("submission", "attempts", "due_at")),
    ]
