"""How much an account may store: its runs' replies, results, pictures and uploaded files."""

from django.conf import settings
from django.db.models import Sum

from benchmark.uploads.limits import in_megabytes
from leaderboard.base.errors import ConflictError
from leaderboard.base.sql import execute
from leaderboard.models import Submission
from leaderboard.models.submissions import Cause, Status
from leaderboard.runs.status import pause, set_status

SHARE_FOR_NEW_RUNS = 0.75  # The rest is for runs under way, so that no honest run is stopped half paid.
CHECK_EVERY_BYTES = 16 << 20  # of a run, so that most turns need no sum over the account
REMEDY = "Ask this site's host to raise the limit"


def check_storage_to_start(owner_id: int) -> None:
    if (used := _stored_by(owner_id)) >= (limit := int(SHARE_FOR_NEW_RUNS * settings.SCOUT_ACCOUNT_BYTES)):
        raise ConflictError(
            f"Your runs store {in_megabytes(used)}, and no run starts past {in_megabytes(limit)}. {REMEDY}."
        )


def check_storage_to_resume(submission: Submission) -> None:
    if reason := _why_it_must_stop(submission):
        raise ConflictError(reason)


def count_stored(submission: Submission, size_bytes: int) -> None:
    """Call with the submission locked, after the write.

    A full account keeps what it has, and its run stops.
    """
    before = submission.stored_bytes
    submission.stored_bytes += size_bytes
    sql = "UPDATE leaderboard_submission SET stored_bytes = %s WHERE id = %s"
    execute(sql, submission.stored_bytes, submission.pk.hex)
    is_due = before // CHECK_EVERY_BYTES < submission.stored_bytes // CHECK_EVERY_BYTES
    if is_due and (reason := _why_it_must_stop(submission)):
        if submission.is_upload:
            set_status(submission, Status.FAILED, Cause.STORAGE, reason)
        else:
            pause(submission, Cause.STORAGE, reason)


def _why_it_must_stop(submission: Submission) -> str:
    limit = settings.SCOUT_ACCOUNT_BYTES
    if not submission.owner_id or submission.reference or (used := _stored_by(submission.owner_id)) < limit:
        return ""
    then = "upload it again" if submission.is_upload else "resume the run. Every reply is kept"
    return (
        f"Its owner's runs store {in_megabytes(used)}, and an account may store {in_megabytes(limit)}. "
        f"{REMEDY}, then {then}."
    )


def _stored_by(owner_id: int) -> int:
    runs = Submission.objects.filter(owner=owner_id, reference=False)
    return runs.aggregate(total=Sum("stored_bytes"))["total"] or 0
