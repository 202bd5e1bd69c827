from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from benchmark.tracks import TRACKS
from leaderboard.boards.columns import listing_fields


def list_published_standings(apps: Any, schema_editor: Any) -> None:
    standings, listings = (apps.get_model("leaderboard", name).objects for name in ("Standing", "Listing"))
    published = standings.filter(public=True).select_related("submission__split").defer("tallies").order_by()
    for standing in published.iterator():
        track = TRACKS[standing.submission.split.track_name]
        listings.bulk_create(listings.model(**fields) for fields in listing_fields(track, standing))


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0006_installation"),
    ]

    operations = [
        migrations.CreateModel(
            name="Listing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("column", models.CharField(max_length=80)),
                ("value", models.FloatField()),
                ("tiebreak", models.FloatField()),
                ("submitted_at", models.DateTimeField()),
                ("ranked", models.BooleanField()),
                ("cost_per_task_usd", models.FloatField(null=True)),
                ("seconds_per_task", models.FloatField(null=True)),
                ("tokens_per_task", models.FloatField(null=True)),
                ("entrant", models.BigIntegerField()),
                ("origin", models.CharField(max_length=10)),
                ("open_weights", models.BooleanField()),
                ("owner_id", models.BigIntegerField(null=True)),
                ("team_id", models.BigIntegerField(null=True)),
                ("words", models.TextField()),
                (
                    "scoring",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="leaderboard.scoring",
                    ),
                ),
                (
                    "standing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listings",
                        to="leaderboard.standing",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=[
                            "scoring",
                            "column",
                            "value",
                            "tiebreak",
                            "submitted_at",
                            "standing",
                            "ranked",
                            "cost_per_task_usd",
                            "seconds_per_task",
                            "tokens_per_task",
                            "entrant",
                            "origin",
                            "open_weights",
                            "owner_id",
                            "team_id",
                            "words",
                        ],
                        name="listing_order",
                    ),
                    models.Index(
                        fields=[
                            "scoring",
                            "column",
                            "entrant",
                            "-ranked",
                            "value",
                            "tiebreak",
                            "submitted_at",
                            "standing",
                            "origin",
                            "open_weights",
                            "owner_id",
                            "team_id",
                            "words",
                        ],
                        name="listing_entrants",
                    ),
                ],
            },
        ),
        migrations.RunPython(list_published_standings, migrations.RunPython.noop),
    ]
