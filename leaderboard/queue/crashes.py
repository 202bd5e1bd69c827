"""Taking work back from a worker that has died, and finding the work that kills workers.

A worker holds many episodes and jobs, so one crash does not show which of them caused it. Work that was held
in two crashes, with no reply in between, is *isolated*: a worker starts only one such run or job at a time.
Work whose worker dies in several isolations in a row is set aside.
"""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Case, F, Max, Q, QuerySet, When
from django.db.models.functions import Greatest, Now
from django.db.models.lookups import LessThan

from leaderboard.background.jobs import MAX_TRIES
from leaderboard.models import Episode, Job
from leaderboard.models.episodes import State
from leaderboard.queue.leases import release
from leaderboard.runs.status import fail_by_our_fault, lock_submission

MAX_ISOLATIONS = 6  # Not fewer, since a worker that is killed from outside may well die in several.

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class SeenLease:
    """A lease as it was seen. Each renewal changes its end."""

    token: UUID
    ends_at: datetime
    has_ended: bool  # by the database's clock, which may have been stepped
    episode_id: UUID | None = None  # both none for a job
    submission_id: UUID | None = None


def holdings() -> list[SeenLease]:
    episodes = Episode.objects.filter(state=State.RUNNING).values_list(
        "lease_token", "lease_expires_at", LessThan(F("lease_expires_at"), Now()), "pk", "submission"
    )
    jobs = Job.objects.filter(lease_token__isnull=False).values_list(
        "lease_token", "due_at", LessThan(F("due_at"), Now())
    )
    return [SeenLease(*row) for rows in (episodes, jobs) for row in rows]


@transaction.atomic
def take_back(lost: SeenLease) -> None:
    """Does nothing if the lease has been renewed since it was seen."""
    if lost.episode_id and lost.submission_id:
        _take_episode_back(lost, lost.episode_id, lost.submission_id)
    else:
        _take_job_back(lost)


def most_isolations() -> int:
    """The highest count of isolations among jobs and leased episodes, which a dead worker may still hold."""
    rivals = (Episode.objects.filter(state=State.RUNNING), Job.objects.filter(failed=False))
    return max(int(work.aggregate(most=Max("isolations", default=0))["most"]) for work in rivals)


def are_isolated(tokens: Collection[UUID | None]) -> bool:
    return any(work.exists() for work in _isolated(tokens))


def end_isolation(tokens: Collection[UUID | None]) -> None:
    for work in _isolated(tokens):
        work.update(isolations=0)


def _isolated(tokens: Collection[UUID | None]) -> list[QuerySet[Episode] | QuerySet[Job]]:
    held = Q(lease_token__in=tokens, isolations__gt=0)
    return [Episode.objects.filter(held, state=State.RUNNING), Job.objects.filter(held)]


def _take_episode_back(lost: SeenLease, episode_id: UUID, submission_id: UUID) -> None:
    submission = lock_submission(submission_id)
    episode = submission.episodes.filter(pk=episode_id)
    held = episode.filter(lease_token=lost.token, lease_expires_at=lost.ends_at)
    if not release(held, crashes=F("crashes") + 1, isolations=F("isolations")):
        return
    fields = {"event": "expiry", "submission": submission_id, "episode": episode_id}
    logger.warning("The worker on an episode stopped.", extra=fields)
    if episode.filter(isolations__gte=MAX_ISOLATIONS).exists():
        fail_by_our_fault(
            submission, "Workers keep stopping when they play this run, so it has been set aside."
        )


def _take_job_back(lost: SeenLease) -> None:
    """The job's try does not count.

    A job that is set aside has no tries left, so its next worker gives it up.
    """
    held = Job.objects.filter(lease_token=lost.token, due_at=lost.ends_at)
    held.filter(isolations__gt=MAX_ISOLATIONS).update(failed=True)  # Even giving it up kills the worker.
    tries = Case(When(isolations__gte=MAX_ISOLATIONS, then=MAX_TRIES), default=Greatest(F("tries") - 1, 0))
    held.update(lease_token=None, due_at=Now(), crashes=F("crashes") + 1, tries=tries)
