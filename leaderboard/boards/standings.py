"""The only writer of leaderboard rows."""

from collections.abc import Mapping

import msgspec
from django.db import transaction
from django.db.models import Q

from benchmark.dialogue import Json
from benchmark.scores.metrics import Tally, summarize
from leaderboard.background.jobs import request_job
from leaderboard.boards.analysing import renew_analysis
from leaderboard.boards.columns import (
    SPENDING,
    fields_from_tallies,
    fields_from_turns,
    listing_fields,
    rank_key,
    sort_values,
)
from leaderboard.boards.rank_ranges import COMPARE_TOP
from leaderboard.models import Listing, Scoring, SortKey, Standing, Submission, Turn
from leaderboard.models.submissions import Origin
from leaderboard.runs.status import lock_split, lock_submissions

RELIST = "relist"


def save_standing(
    scoring: Scoring, submission: Submission, tallies: Mapping[str, Tally], *, spent: Json | None = None
) -> None:
    """Call with the submission locked. `tallies` are by task name, for every task that the scoring counts.

    `spent` may be copied from a standing on the same tasks, with `spending_of`, which saves reading every
    turn again.
    """
    scores = summarize(scoring.split.track.metrics, list(tallies.values()))
    standing, created = Standing.objects.update_or_create(
        scoring=scoring,
        submission=submission,
        defaults={
            "public": submission.is_listed,
            "ranked": submission.is_ranked,
            "submitted_at": submission.created_at,
            "sort_key": rank_key(scoring.headline, scores),
            "tie_key": rank_key(scoring.tie_break, scores) if scoring.tie_break else 0,
            "scores": scores,
            "tallies": msgspec.to_builtins(tallies),
            **fields_from_tallies(scoring, tallies),
            **(spent or _spending(scoring, submission)),
        },
    )
    if not created:
        standing.sort_keys.all().delete()
        standing.listings.all().delete()
    standing.submission = submission
    SortKey.objects.bulk_create(sort_keys_of(standing, scoring))
    Listing.objects.bulk_create(listings_of(standing, scoring))
    renew_analysis(standing)
    if standing.public and scoring.pk == scoring.split.current_scoring_id:
        refresh_board(scoring)


def _spending(scoring: Scoring, submission: Submission) -> Json:
    if submission.origin == Origin.BASELINE:  # It pays no provider, which does not make it free or quick.
        return dict.fromkeys(column.field for column in SPENDING.values())
    # Only played replies count, so that neither the preflight nor a crash of ours makes a model look dearer.
    counted = submission.episodes.scored().exclude(task__name__in=scoring.excluded)
    return fields_from_turns(Turn.objects.filter(episode__in=counted, played=True))


def sort_keys_of(standing: Standing, scoring: Scoring) -> list[SortKey]:
    copied = {
        "scoring_id": standing.scoring_id,
        "tiebreak": standing.sort_key,
        "tie_key": standing.tie_key,
        "submitted_at": standing.submitted_at,
        "public": standing.public,
    }
    values = sort_values(scoring, standing)
    return [
        SortKey(standing=standing, column=column, value=value, **copied) for column, value in values.items()
    ]


def listings_of(standing: Standing, scoring: Scoring) -> list[Listing]:
    return [Listing(**fields) for fields in listing_fields(scoring, standing)] if standing.public else []


def sync_standings(submission: Submission) -> None:
    """Call with the submission locked, after any change to it that the board shows or filters by."""
    lock_split(submission.split_id)  # or a preview's rows could be deleted meanwhile, in another order
    if submission.standings.update(public=submission.is_listed, ranked=submission.is_ranked):
        SortKey.objects.filter(standing__submission=submission).update(public=submission.is_listed)
        Listing.objects.filter(standing__submission=submission).delete()
        for standing in submission.standings.select_related("scoring__split").defer("tallies"):
            Listing.objects.bulk_create(listings_of(standing, standing.scoring))
        request_job(COMPARE_TOP, submission.split_id)


def relist(split_id: str) -> None:
    """A job that a migration requests, when a release changes what listings hold."""
    for pk in list(Submission.objects.filter(split=int(split_id), public=True).values_list("pk", flat=True)):
        with transaction.atomic():
            for submission in lock_submissions(Q(pk=pk)):
                sync_standings(submission)


def refresh_board(scoring: Scoring) -> None:
    """Call in the transaction that makes `scoring` its split's current one, or that changes its rows."""
    request_job(COMPARE_TOP, scoring.split_id)
