from collections import Counter
from typing import Any

import msgspec
from django.db import migrations

from benchmark.scores.metrics import Tally
from benchmark.tracks import TRACKS
from leaderboard.boards.columns import fields_from_tallies, fields_from_turns, sort_values


def fill_in_standings(apps: Any, schema_editor: Any) -> None:
    """From the tallies and turns that are stored. Scores and costs stay as they were."""
    standings, sort_keys, turns, jobs = (
        apps.get_model("leaderboard", name) for name in ("Standing", "SortKey", "Turn", "Job")
    )
    for pk in list(standings.objects.values_list("id", flat=True)):
        standing = standings.objects.select_related("submission__split").get(pk=pk)
        run, track = standing.submission, TRACKS[standing.submission.split.track_name]
        fields = fields_from_tallies(track, msgspec.convert(standing.tallies, dict[str, Tally]))
        scored = run.episodes.filter(task__isnull=False, control=False)
        fields |= fields_from_turns(turns.objects.filter(episode__in=scored, played=True))
        del fields["cost_per_task_usd"]
        for name, value in fields.items():
            setattr(standing, name, value)
        standing.save(update_fields=list(fields))
        sort_keys.objects.bulk_create(
            sort_keys(
                standing=standing,
                scoring_id=standing.scoring_id,
                column=column,
                value=value,
                tiebreak=standing.sort_key,
                submitted_at=standing.submitted_at,
                public=standing.public,
            )
            for column, value in sort_values(track, standing).items()
        )
        jobs.objects.get_or_create(kind="compare_top", subject=str(run.split_id), defaults={"priority": 0})


def fill_in_submissions(apps: Any, schema_editor: Any) -> None:
    """A run that passed its preflight was an attempt."""
    runs, attempts = apps.get_model("leaderboard", "Submission").objects, Counter[tuple[int, int]]()
    started = runs.filter(episodes__task=None, episodes__ending="finished").order_by("created_at")
    for pk, owner_id, split_id in list(started.values_list("id", "owner", "split")):
        attempts[owner_id, split_id] += 1
        runs.filter(pk=pk).update(attempt=attempts[owner_id, split_id])
    baselines = runs.filter(origin="baseline")
    baselines.update(public_transcripts=True)
    baselines.filter(rankable=False).update(unranked_reason="It reads the true answers.")


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0003_audit_log_is_append_only")]
    operations = [migrations.RunPython(fill_in_submissions), migrations.RunPython(fill_in_standings)]
