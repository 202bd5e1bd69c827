"""Finds what no message will: expired leases, unscored runs, silent relays and forgotten pauses."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from leaderboard.models import Episode, Submission
from leaderboard.models.episodes import State
from leaderboard.models.submissions import ACTIVE, Cause, Status
from leaderboard.services.endings import count_our_fault
from leaderboard.services.moderating import stop_banned_runs
from leaderboard.services.retrying import restore_abandoned_retries
from leaderboard.services.scoring import awaiting_scores, score_if_complete
from leaderboard.services.status import lock_submission, set_status

MAX_PAUSE = timedelta(days=7)

logger = logging.getLogger(__name__)


def sweep() -> None:
    expired = Episode.objects.filter(state=State.RUNNING, lease_expires_at__lt=Now())
    for episode_id, submission_id in list(expired.values_list("id", "submission")):
        fields = {"event": "expiry", "submission": submission_id, "episode": episode_id}
        logger.warning("The worker on an episode stopped.", extra=fields)
        count_our_fault(submission_id, expired.filter(pk=episode_id), what="The worker on an episode stopped")
    stop_banned_runs()  # for one that came in as its owner was being banned
    restore_abandoned_retries()
    for submission_id in list(awaiting_scores().values_list("id", flat=True)):
        score_if_complete(submission_id)
    silent_since = timezone.now() - timedelta(seconds=settings.SCOUT_RELAY_SILENCE_S)
    _change(
        Submission.objects.filter(status__in=ACTIVE, relay=True, relay_seen_at__lt=silent_since),
        Status.PAUSED,
        Cause.RELAY,
        "The relay has stopped. Run the same `scout submit --relay` command again, and the run will go on.",
    )
    _change(
        Submission.objects.filter(status=Status.PAUSED, status_changed_at__lt=timezone.now() - MAX_PAUSE),
        Status.CANCELLED,
        None,
        f"The run was left paused for {MAX_PAUSE.days} days, so it was cancelled and its key erased.",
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
