"""Playing failed episodes on from the turn at which they stopped. No reply is asked for twice."""

from uuid import UUID

from django.db import transaction

from benchmark.dialogue import Ending
from leaderboard.audit import record
from leaderboard.background.jobs import request_job
from leaderboard.base import rate_limits
from leaderboard.base.errors import ConflictError
from leaderboard.boards.standings import refresh_board
from leaderboard.models import Job, RebuiltAnswer, Reopening, Submission, User
from leaderboard.models.episodes import State
from leaderboard.models.submissions import Cause, Moderation, Status
from leaderboard.moderation.moderating import check_impartial
from leaderboard.runs.left_out import left_out_of
from leaderboard.runs.orphans import team_keeps
from leaderboard.runs.quota import check_open
from leaderboard.runs.status import check_not_final, lock_split, lock_submission, set_status

NEEDS_KEY = (
    "Staff have reopened this run's failed episodes. Resume it with your key and any headers, and they go on "
    "from where they stopped. Or cancel it, and it is scored as it stands."
)


@transaction.atomic
def retry_episodes(*, actor: User, submission_id: UUID, reason: str) -> None:
    """Reopens episodes that the endpoint or the site failed. One that the model itself ended stands."""
    rate_limits.PREFLIGHT.take(actor.pk)
    submission = lock_submission(submission_id)
    split = lock_split(submission.split_id)
    check_impartial(actor, submission)
    check_not_final(submission)
    check_open(split)
    if submission.owner and submission.owner.deleted_at and not team_keeps(submission):
        raise ConflictError("This run's owner has deleted their account, so nobody could resume it.")
    if submission.is_upload:
        raise ConflictError("This run was uploaded, so there is no model to ask.")
    given_up = submission.episodes.scored().filter(ending=Ending.ENDPOINT_FAILED)
    if submission.status == Status.FAILED and submission.cause == Cause.OURS:
        count = _take_up_again(submission)
    elif not submission.is_open and submission.status != Status.DONE:
        raise ConflictError(f"This run is {submission.status}, so it cannot go on.")
    elif count := given_up.update(state=State.QUEUED, ending="", reason="", faults=0):
        _reopen(submission)
    else:
        waits = " If its endpoint has hung, send its waiting requests again." * submission.is_active
        raise ConflictError(f"This run has no failed episodes.{waits}")
    record(actor=actor, act="retry episodes", subject=submission, reason=reason, episodes=count)


def _take_up_again(submission: Submission) -> int:
    unfinished = submission.episodes.exclude(state=State.DONE)
    if submission.owner_id and unfinished.exclude(task__name__in=left_out_of(submission)).exists():
        raise ConflictError(
            "This run's key was erased when it failed. Its owner can resume it with the key, at any time."
        )
    submission.scoring_faults = 0
    set_status(submission, Status.QUEUED)
    return unfinished.update(faults=0)


def _reopen(submission: Submission) -> None:
    if submission.status == Status.DONE:
        Reopening.objects.get_or_create(submission=submission)
        RebuiltAnswer.objects.filter(episode__submission=submission).delete()
        submission.standings.all().delete()
        if submission.moderation == Moderation.VERIFIED:  # It was the old score that staff had checked.
            submission.moderation = submission.moderation_reason = ""
        assert submission.split.current_scoring
        refresh_board(submission.split.current_scoring)
    if submission.owner_id and not submission.sealed_secrets:
        set_status(submission, Status.PAUSED, Cause.RETRY, NEEDS_KEY)
    elif submission.status != Status.PAUSED:
        set_status(submission, Status.QUEUED)


def restore_abandoned_retries() -> None:
    """Scores runs whose retry was abandoned, so that a retry by staff never costs a run its score."""
    abandoned = Reopening.objects.filter(submission__status__in=(Status.CANCELLED, Status.FAILED))
    for submission_id in list(abandoned.values_list("submission", flat=True)):
        with transaction.atomic():
            submission = lock_submission(submission_id)
            in_play = submission.episodes.filter(state=State.RUNNING).exists()
            if not in_play and abandoned.filter(submission=submission).delete()[0]:
                unfinished = submission.episodes.exclude(state=State.DONE)
                unfinished.update(state=State.DONE, ending=Ending.ENDPOINT_FAILED, stuck=False)
                submission.uses_quota, submission.scoring_faults = not submission.reference, 0
                set_status(submission, Status.RUNNING)


@transaction.atomic
def retry_failed_job(*, actor: User, job: Job) -> None:
    if not job.failed:
        raise ConflictError("This job has not failed.")
    request_job(job.kind, job.subject)
    record(actor=actor, act="retry job", subject=job)
