"""The only writer of leaderboard rows."""

from collections.abc import Mapping

import msgspec
from django.db.models import Count, Sum

from benchmark.metrics import Tally, summarize
from leaderboard.models import Scoring, Standing, Submission, Turn


def save_standing(scoring: Scoring, submission: Submission, tallies: Mapping[str, Tally]) -> None:
    """Call with the submission locked. `tallies` are by task name, for every task that the scoring counts."""
    track = scoring.split.track
    scores = summarize(track.metrics, list(tallies.values()))
    headline = scores["all_episodes"][track.headline.pooling][track.headline.key]
    # Replies that were played, so that neither the preflight nor a crash of ours makes a model look dearer.
    turns = Turn.objects.filter(episode__in=submission.episodes.scored(), played=True)
    cost = turns.aggregate(turns=Count("id"), priced=Count("cost_usd"), usd=Sum("cost_usd"))
    priced = cost["turns"] == cost["priced"] > 0
    Standing.objects.update_or_create(
        scoring=scoring,
        submission=submission,
        defaults={
            "public": submission.is_listed,
            "ranked": submission.is_ranked,
            "submitted_at": submission.created_at,
            "sort_key": -headline if track.headline.higher_is_better else headline,
            "cost_per_task_usd": cost["usd"] / scoring.split.task_count if priced else None,
            "scores": scores,
            "tallies": msgspec.to_builtins(tallies),
        },
    )


def sync_standings(submission: Submission) -> None:
    """Call with the submission locked, after any change to it that the board shows or filters by."""
    submission.standings.update(public=submission.is_listed, ranked=submission.is_ranked)
