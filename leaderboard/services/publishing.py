"""What an owner says of a run, and whom they show it to."""

from uuid import UUID

from django.db import transaction

from leaderboard.errors import ConflictError
from leaderboard.models.submissions import Status
from leaderboard.services.standings import sync_standings
from leaderboard.services.status import lock_submission


@transaction.atomic
def publish_run(*, submission_id: UUID) -> None:
    submission = lock_submission(submission_id)
    if submission.status in (Status.FAILED, Status.CANCELLED):
        raise ConflictError(f"This run is {submission.status}, so it has no score to publish.")
    submission.public = True
    submission.save(update_fields=["public"])
    sync_standings(submission)
