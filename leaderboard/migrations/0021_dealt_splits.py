from typing import Any

import django.db.models.deletion
from django.db import migrations, models

CAUSES = (
    *("owner", "endpoint", "cost", "storage", "relay", "preflight"),
    *("ours", "ban", "retry", "season", "restored"),
)


def put_controls_away(apps: Any, schema_editor: Any) -> None:
    """Their turns stay, and a flag's words go to the audit log. Nobody pays for the rest of a control."""
    episode, job, request, entry, submission = (
        apps.get_model("leaderboard", name)
        for name in ("Episode", "Job", "RelayRequest", "AuditEntry", "Submission")
    )
    request.objects.filter(episode__control=True, taken=False).delete()
    # No row is written twice, after which PostgreSQL would not alter its table in this transaction.
    controls = episode.objects.filter(control=True)
    controls.filter(state="done").update(set_aside="control")
    controls.exclude(state="done").update(set_aside="control", state="done", stuck=False, lease_token=None)
    job.objects.filter(kind__in=("check_controls", "next_season")).delete()
    entry.objects.bulk_create(
        entry(act="flag", subject_kind="submission", subject_id=str(pk), subject_name=str(pk), reason=flag)
        for pk, flag in submission.objects.filter(flag__gt="").values_list("id", "flag")
    )


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0020_approval_refused")]

    operations = [
        migrations.AddField("split", "generator_version", models.PositiveIntegerField(null=True)),
        migrations.AddField("submission", "tasks_left_out", models.PositiveIntegerField(default=0)),
        migrations.AlterField(
            "submission",
            "cause",
            models.CharField(blank=True, choices=[(name, name.title()) for name in CAUSES], max_length=10),
        ),
        migrations.AddField(
            "episode",
            "set_aside",
            models.CharField(
                blank=True,
                choices=[("faulty", "Faulty"), ("replaced", "Replaced"), ("control", "Control")],
                default="",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="TaskFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="leaderboard.task",
                    ),
                ),
            ],
            options={"indexes": [models.Index(fields=["digest"], name="task_files_by_digest")]},
        ),
        migrations.RunPython(put_controls_away, migrations.RunPython.noop),
        migrations.RemoveField("episode", "control"),
        migrations.RemoveIndex("submission", "flagged_runs"),
        migrations.RemoveField("submission", "flag"),
    ]
