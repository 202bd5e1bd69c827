from typing import Any

from django.conf import settings
from django.db import migrations, models


def name_key_owners(apps: Any, schema_editor: Any) -> None:
    """Who gave a key was not recorded. It is taken to be the run's owner, or else the team's leader."""
    runs = apps.get_model("leaderboard", "Submission").objects.filter(origin="run_here")
    runs.filter(owner__deleted_at=None).update(key_owner=models.F("owner"))
    taken_over = runs.filter(owner__deleted_at__isnull=False).exclude(sealed_secrets="")
    for run_id, leader_id in list(taken_over.values_list("id", "team__leader")):
        runs.filter(pk=run_id).update(key_owner=leader_id)
    schema_editor.connection.check_constraints()  # PostgreSQL builds no index while checks are pending.


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0009_driven_actions")]

    operations = [
        migrations.AddField(
            "submission",
            "key_owner",
            models.ForeignKey(
                null=True, on_delete=models.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.RunPython(name_key_owners, migrations.RunPython.noop),
    ]
