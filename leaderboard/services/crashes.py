"""Taking work back from a worker that has stopped renewing its leases."""

import logging
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q
from django.db.models.functions import Now

from leaderboard.models import Episode, Job
from leaderboard.models.episodes import State
from leaderboard.services.endings import count_our_fault

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Holding:
    """A lease as it was seen. Each renewal changes its end."""

    token: UUID
    ends_at: datetime
    has_ended: bool  # by the database's clock, which may have been stepped
    pk: UUID | int
    submission_id: UUID | None = None  # none for a job


def holdings() -> list[Holding]:
    episodes = Episode.objects.filter(state=State.RUNNING).values_list(
        "lease_token", "lease_expires_at", Q(lease_expires_at__lt=Now()), "pk", "submission"
    )
    jobs = Job.objects.filter(lease_token__isnull=False).values_list(
        "lease_token", "due_at", Q(due_at__lt=Now()), "pk"
    )
    return [Holding(*row) for rows in (episodes, jobs) for row in rows]


def take_back(lost: Holding) -> None:
    """Does nothing if the lease has been renewed since it was seen."""
    if lost.submission_id is None:
        Job.objects.filter(lease_token=lost.token, due_at=lost.ends_at).update(lease_token=None, due_at=Now())
        return
    fields = {"event": "expiry", "submission": lost.submission_id, "episode": lost.pk}
    logger.warning("The worker on an episode stopped.", extra=fields)
    held = Episode.objects.filter(pk=lost.pk, lease_token=lost.token, lease_expires_at=lost.ends_at)
    count_our_fault(lost.submission_id, held, what="The worker on an episode stopped")
