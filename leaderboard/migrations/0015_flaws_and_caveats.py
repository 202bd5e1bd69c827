from typing import Any

from django.db import migrations, models
from django.db.models import Exists, OuterRef

LAST = 2  # a job's priority


def label_claudes_thinking(apps: Any, schema_editor: Any) -> None:
    """Requests so far had no `thinking` unless their owner gave one, and no effort at all for "none"."""
    runs = apps.get_model("leaderboard", "Submission").objects
    for run in list(runs.filter(api="anthropic").exclude(reasoning_effort="")):
        if "thinking" in run.extra_body:
            continue
        if run.reasoning_effort == "none":
            runs.filter(pk=run.pk).update(reasoning_effort="")
        else:
            runs.filter(pk=run.pk).update(adjustments=sorted({*run.adjustments, "default_thinking"}))


def count_flaws_later(apps: Any, schema_editor: Any) -> None:
    runs, turns, jobs = (apps.get_model("leaderboard", name) for name in ("Submission", "Turn", "Job"))
    played = runs.objects.filter(Exists(turns.objects.filter(episode__submission=OuterRef("pk"))))
    subjects = played.exclude(origin="baseline").values_list("id", flat=True)
    wanted = [jobs(kind="count_flaws", subject=str(subject), priority=LAST) for subject in subjects]
    jobs.objects.bulk_create(wanted, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0014_shares_and_crashes")]

    operations = [
        migrations.AddField("turn", "flaw", models.CharField(blank=True, max_length=20)),
        migrations.AddField("relayrequest", "tools", models.JSONField(default=list)),
        migrations.RunPython(label_claudes_thinking),
        migrations.RunPython(count_flaws_later),
    ]
