"""Turning a run whose episodes have all ended into a standing."""

import logging
from uuid import UUID

import msgspec
from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, Sum

from benchmark.metrics import summarize
from leaderboard.models import Episode, Standing, Submission, Turn
from leaderboard.models.episodes import State
from leaderboard.models.submissions import OPEN, Status
from leaderboard.services.status import fail_by_our_fault, lock_submission, set_status

MAX_SCORING_FAULTS = 3

logger = logging.getLogger(__name__)


def awaiting_scores() -> QuerySet[Submission]:
    unfinished = Episode.objects.filter(submission=OuterRef("pk")).exclude(state=State.DONE)
    return Submission.objects.filter(~Exists(unfinished), status__in=OPEN)


def score_if_complete(submission_id: UUID) -> None:
    submission = awaiting_scores().filter(pk=submission_id).select_related("split__current_scoring").first()
    if not submission:
        return
    try:
        standing = _standing(submission)
    except DatabaseError:
        raise
    except Exception:
        logger.exception("Scoring submission %s failed", submission_id)
        standing = None
    with transaction.atomic():
        submission = lock_submission(submission_id)
        if submission.is_open and standing:
            standing.public = submission.public
            standing.save()
            set_status(submission, Status.DONE)
        elif submission.is_open:
            submission.scoring_faults += 1
            submission.save(update_fields=["scoring_faults"])
            if submission.scoring_faults >= MAX_SCORING_FAULTS:
                fail_by_our_fault(submission, "The run could not be scored.")


def _standing(submission: Submission) -> Standing:
    track, scoring = submission.split.track, submission.split.current_scoring
    assert scoring
    tally = track.scorers[scoring.scorer].tally
    answers = dict(submission.episodes.values_list("task", "answer"))
    tallies = {task.name: tally(task.load(track), answers[task.pk]) for task in submission.split.tasks.all()}
    scores = summarize(track.metrics, list(tallies.values()))
    headline = scores["all_episodes"][track.headline.pooling][track.headline.key]
    # Replies that were played, so that neither the preflight nor a crash of ours makes a model look dearer.
    turns = Turn.objects.filter(episode__submission=submission, episode__task__isnull=False, played=True)
    cost = turns.aggregate(turns=Count("id"), priced=Count("cost_usd"), usd=Sum("cost_usd"))
    return Standing(
        scoring=scoring,
        submission=submission,
        ranked=submission.rankable,
        submitted_at=submission.created_at,
        sort_key=-headline if track.headline.higher_is_better else headline,
        cost_per_task_usd=cost["usd"] / len(tallies) if cost["turns"] == cost["priced"] > 0 else None,
        scores=scores,
        tallies=msgspec.to_builtins(tallies),
    )
