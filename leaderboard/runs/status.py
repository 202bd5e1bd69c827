"""The one place where a run's status changes, so that no ending can forget to erase the key."""

import logging
from uuid import UUID

import msgspec
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from leaderboard.background.jobs import AWAITED, WHEN_IDLE, request_job
from leaderboard.background.notices import notify
from leaderboard.base import wakeups
from leaderboard.base.errors import ConflictError
from leaderboard.models import RelayRequest, Split, Submission
from leaderboard.models.submissions import BASELINES_OF, DEAL, Cause, Origin, Status

FINAL = (
    "This run has ended and its tasks may have been read, so it is final: playing any of it again would be a "
    "second draw. Submit a new run."
)

logger = logging.getLogger(__name__)


def lock_submission(submission_id: UUID) -> Submission:
    return Submission.objects.select_for_update(no_key=True).get(pk=submission_id)


def lock_submissions(matching: Q) -> list[Submission]:
    """Locks them all at once and in one order, so that two such transactions cannot deadlock."""
    return list(
        Submission.objects.select_for_update(no_key=True, of=["self"]).filter(matching).order_by("id")
    )


def lock_split(split_id: int) -> Split:
    """Keeps the split's scorings from changing. Take this after any submission's lock, and never before."""
    return Split.objects.select_for_update(no_key=True).get(pk=split_id)


def check_not_final(submission: Submission) -> None:
    if submission.is_final and submission.split.dealt:
        raise ConflictError(FINAL)


def request_deal(submission: Submission) -> None:
    """If the run awaits one. A split's baselines share theirs."""
    if submission.awaits_deal:
        subject = submission.pk if submission.owner_id else f"{BASELINES_OF}{submission.split_id}"
        request_job(DEAL, subject, priority=AWAITED if submission.owner_id else WHEN_IDLE)


def set_status(submission: Submission, status: Status, cause: Cause | None = None, reason: str = "") -> None:
    """Call with the submission locked. Workers see the change at their next write or heartbeat."""
    check_not_final(submission)
    submission.status, submission.cause, submission.reason = status, cause or "", reason
    submission.status_changed_at = timezone.now()
    if status == Status.QUEUED:
        submission.spent = msgspec.to_builtins(submission.spending.restarted())
    if not submission.is_open:
        submission.sealed_secrets = ""
        # A request that a relay has taken is paid for, so its row stays for the answer.
        RelayRequest.objects.filter(episode__submission=submission).exclude(
            taken=True, answer__isnull=True
        ).delete()
        shown_a_task = submission.episodes.filter(task__isnull=False, pictures__isnull=False)
        if status == Status.FAILED or (status == Status.CANCELLED and not shown_a_task.exists()):
            submission.uses_quota = False
    submission.save()
    _log_on_commit(submission)
    if status == Status.QUEUED:
        request_deal(submission)
        wakeups.wake_on_commit(wakeups.PLAY)
    elif not submission.is_active and cause != Cause.OWNER:
        notify(submission, headline=status, detail=reason)


def pause(submission: Submission, cause: Cause, reason: str) -> None:
    if submission.is_active:
        set_status(submission, Status.PAUSED, cause, reason)


def fail_by_our_fault(submission: Submission, what: str) -> None:
    if submission.is_open:
        remedy = (
            "Once the site is mended, upload it again."
            if submission.is_upload
            else "Every reply is kept: once the site is mended, resume the run with your key and any headers."
        )
        reason = f"{what} This is our fault, and the run does not count against your quota. {remedy}"
        set_status(submission, Status.FAILED, Cause.OURS, reason)


def _log_on_commit(submission: Submission) -> None:
    """Logs the new status without its reason, which may quote the endpoint."""
    level, status = logging.DEBUG if submission.origin == Origin.BASELINE else logging.INFO, submission.status
    fields = {"event": "status", "submission": submission.pk, "status": status}
    fields |= {"cause": submission.cause} if submission.cause else {}
    transaction.on_commit(lambda: logger.log(level, "The run is now %s.", status, extra=fields))
