"""Finds work that no message announces: unscored runs, silent relays and forgotten pauses."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.boards.scoring import awaiting_scores, request_scoring
from leaderboard.models import Submission
from leaderboard.models.submissions import ACTIVE, MAX_PAUSE, Cause, Status
from leaderboard.moderation.moderating import stop_banned_runs
from leaderboard.moderation.retrying import restore_abandoned_retries
from leaderboard.runs.status import lock_submission, set_status


def sweep() -> None:
    stop_banned_runs()  # for a run that was submitted just as its owner was being banned
    restore_abandoned_retries()
    request_scoring()
    _change(
        Submission.objects.filter(status=Status.PAUSED, status_changed_at__lt=timezone.now() - MAX_PAUSE),
        Status.CANCELLED,
        None,
        f"The run was left paused for {MAX_PAUSE.days} days, so it was cancelled and its key erased.",
    )


def relays_last_seen() -> dict[UUID, datetime | None]:
    """When each run's relay was last heard from."""
    return dict(Submission.objects.filter(status__in=ACTIVE, relay=True).values_list("id", "relay_seen_at"))


def pause_for_silent_relay(submission_id: UUID, last_seen: datetime | None) -> None:
    _change(
        Submission.objects.filter(pk=submission_id, status__in=ACTIVE, relay_seen_at=last_seen),
        Status.PAUSED,
        Cause.RELAY,
        "The relay has stopped. Run the same `scout submit --relay` command again, and the run will go on.",
    )


def _change(matching: QuerySet[Submission], status: Status, cause: Cause | None, reason: str) -> None:
    if not matching.exists():  # nearly always, and the next query is slow to build
        return
    matching = matching.exclude(pk__in=awaiting_scores())  # These wait for us, and not for their owners.
    for submission_id in list(matching.values_list("id", flat=True)):
        with transaction.atomic():
            submission = lock_submission(submission_id)
            if matching.filter(pk=submission_id).exists():
                set_status(submission, status, cause, reason)
