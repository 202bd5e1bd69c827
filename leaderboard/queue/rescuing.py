"""What staff can do for a run whose endpoint is in trouble. They never change its key, address or cap."""

from uuid import UUID

from django.db import transaction

from leaderboard.audit import record
from leaderboard.background.notices import notify
from leaderboard.base.errors import ConflictError
from leaderboard.models import Submission, User
from leaderboard.models.submissions import STAFF_MAY_RESUME, Cause, Status
from leaderboard.moderation.reasons import check_public_words
from leaderboard.queue.resending import resend_requests
from leaderboard.runs.owner_acts import play_on
from leaderboard.runs.status import lock_submission, set_status


def calls_a_model(run: Submission) -> bool:
    return run.is_active and not run.is_upload


def staff_may_resume(run: Submission) -> bool:
    return run.status == Status.PAUSED and run.cause in STAFF_MAY_RESUME


@transaction.atomic
def resend_for_owner(*, actor: User, submission_id: UUID, reason: str) -> None:
    count = resend_requests(run := lock_submission(submission_id))
    record(actor=actor, act="resend requests", subject=run, reason=reason, requests=count)
    detail = f"No reply was coming, so staff sent its waiting requests again ({count}). Both may be billed."
    notify(run, headline="requests sent again", detail=detail)


@transaction.atomic
def pause_for_owner(*, actor: User, submission_id: UUID, reason: str) -> None:
    if not calls_a_model(run := lock_submission(submission_id)):
        raise ConflictError("This run is not calling a model, so it cannot be paused.")
    check_public_words(run.split, reason)
    record(actor=actor, act="pause run", subject=run, reason=reason)
    set_status(run, Status.PAUSED, Cause.STAFF, f"Paused by staff. {reason}")


@transaction.atomic
def resume_for_owner(*, actor: User, submission_id: UUID, reason: str) -> None:
    if not staff_may_resume(run := lock_submission(submission_id)):
        raise ConflictError(
            "Staff can resume a run that staff paused, or whose endpoint stopped answering. "
            "Any other pause is for its owner to end."
        )
    play_on(run)
    record(actor=actor, act="resume run", subject=run, reason=reason)
    notify(run, headline="resumed by staff", detail="It goes on with the same key, address and cap.")
