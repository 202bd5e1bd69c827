"""Listings gain what a run is and its labels, baselines lose their cost of 0, and ranges are remade."""

from typing import Any

from django.db import migrations, models

BEST_FIRST = ["value", "tiebreak", "tie_key", "submitted_at", "standing"]
SPENT = ["cost_per_task_usd", "seconds_per_task", "tokens_per_task"]
CHOSEN_BY = [
    "origin",
    "open_weights",
    "kind",
    "trained_on_generators",
    "owner_id",
    "team_id",
    "words",
    "labels",
]
INDEXES = {
    "listing_order": ["scoring", "column", *BEST_FIRST, "ranked", *SPENT, "entrant", *CHOSEN_BY],
    "listing_entrants": ["scoring", "column", "entrant", "-ranked", *BEST_FIRST, *CHOSEN_BY],
}
LAST = 1e300


def renew_rows(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("leaderboard", name).objects

    baselines = rows("Standing").filter(submission__origin="baseline")
    baselines.update(**dict.fromkeys(SPENT))
    rows("Listing").filter(standing__in=baselines).update(**dict.fromkeys(SPENT))
    rows("SortKey").filter(standing__in=baselines, column__in=["cost", "time", "tokens"]).update(value=LAST)
    rows("RankRanges").all().delete()
    for split_id in set(rows("Standing").filter(public=True).values_list("scoring__split", flat=True)):
        rows("Job").create(kind="relist", subject=str(split_id), priority=0)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0018_what_runs_are")]

    operations = [
        *(migrations.RemoveIndex("listing", name) for name in INDEXES),
        migrations.AddField("listing", "kind", models.CharField(default="not_stated", max_length=10)),
        migrations.AddField(
            "listing", "trained_on_generators", models.CharField(default="not_stated", max_length=10)
        ),
        migrations.AddField("listing", "labels", models.TextField(default="")),
        *(migrations.AddIndex("listing", models.Index(fields=f, name=name)) for name, f in INDEXES.items()),
        migrations.RunPython(renew_rows),
    ]
