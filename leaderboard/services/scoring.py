"""Turning a run whose episodes have all ended into a standing."""

import logging
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from benchmark.metrics import Tally
from leaderboard.models import Episode, Scoring, Submission
from leaderboard.models.episodes import State
from leaderboard.models.submissions import OPEN, Status
from leaderboard.services.standings import save_standing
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
    scoring = submission.split.current_scoring
    assert scoring
    try:
        tallies = _tallies(submission, scoring)
    except DatabaseError:
        raise
    except Exception:
        logger.exception("Scoring submission %s failed", submission_id)
        tallies = None
    with transaction.atomic():
        submission = lock_submission(submission_id)
        if submission.is_open and tallies:
            save_standing(scoring, submission, tallies)
            set_status(submission, Status.DONE)
        elif submission.is_open:
            submission.scoring_faults += 1
            submission.save(update_fields=["scoring_faults"])
            if submission.scoring_faults >= MAX_SCORING_FAULTS:
                fail_by_our_fault(submission, "The run could not be scored.")


def _tallies(submission: Submission, scoring: Scoring) -> dict[str, Tally]:
    track = submission.split.track
    tally = track.scorers[scoring.scorer].tally
    answers = dict(submission.episodes.values_list("task", "answer"))
    return {task.name: tally(task.load(track), answers.get(task.pk)) for task in scoring.tasks()}
