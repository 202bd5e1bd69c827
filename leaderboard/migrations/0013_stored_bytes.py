from typing import Any

from django.db import migrations, models
from django.db.models.functions import Coalesce, Length

USUAL_PICTURE_BYTES = 30_000  # Only the storage knows their sizes, and a migration cannot ask it.


def count_what_is_stored(apps: Any, schema_editor: Any) -> None:
    def of_each_run(model: str, total: models.Aggregate) -> Coalesce:
        rows = apps.get_model("leaderboard", model).objects.filter(episode__submission=models.OuterRef("pk"))
        summed = rows.values("episode__submission").annotate(total=total).values("total")
        return Coalesce(models.Subquery(summed), 0, output_field=models.BigIntegerField())

    apps.get_model("leaderboard", "Submission").objects.update(
        stored_bytes=of_each_run("Turn", models.Sum(Length("body") + Length("results")))
        + of_each_run("Picture", models.Count("id")) * USUAL_PICTURE_BYTES
    )


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0012_notices_are_jobs")]

    operations = [
        migrations.CreateModel(
            name="Discard",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("copy", models.BinaryField(null=True)),
            ],
        ),
        migrations.AddField("submission", "stored_bytes", models.PositiveBigIntegerField(default=0)),
        migrations.AlterField(
            "submission",
            "cause",
            models.CharField(
                blank=True,
                choices=[
                    ("owner", "Owner"),
                    ("endpoint", "Endpoint"),
                    ("cost", "Cost"),
                    ("storage", "Storage"),
                    ("relay", "Relay"),
                    ("preflight", "Preflight"),
                    ("ours", "Ours"),
                    ("ban", "Ban"),
                    ("retry", "Retry"),
                    ("restored", "Restored"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex("picture", models.Index(fields=["digest"], name="pictures_by_digest")),
        migrations.RunPython(count_what_is_stored, migrations.RunPython.noop),
    ]
