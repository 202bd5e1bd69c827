"""Concurrency that follows what an endpoint can take: halved on a transient failure, then raised by ones."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from leaderboard.models import Submission
from leaderboard.models.episodes import State
from leaderboard.queue.capping import admit_turn
from leaderboard.queue.leases import Lease, release
from leaderboard.runs.status import lock_submission

# One overload fails many requests at once, and should count once.
SETTLING_TIME = timedelta(seconds=10)


@transaction.atomic
def ease_off(lease: Lease) -> bool:
    """Lowers the run's concurrency. Returns whether this episode may try again now, or else requeues it."""
    submission = lock_submission(lease.submission.pk)
    if not lease.may_ask(submission) or not lease.is_held() or not admit_turn(submission, lease):
        return False
    running = submission.episodes.filter(state=State.RUNNING).count()
    if _settled(submission) and not lease.episode.is_preflight:
        submission.eased_concurrency = max(1, submission.eased_concurrency // 2)
        submission.eased_at = timezone.now()
        submission.save(update_fields=["eased_concurrency", "eased_at"])
    return running <= submission.eased_concurrency or not release(lease.held())


def note_failure(lease: Lease, reason: str) -> None:
    failure = f"At {timezone.now():%Y-%m-%d %H:%M} UTC, {reason}"
    Submission.objects.filter(pk=lease.submission.pk).update(last_failure=failure)


def speed_up(submission: Submission) -> None:
    """Raises the run's concurrency after a reply. Call with the submission locked."""
    if submission.eased_concurrency < submission.concurrency and _settled(submission):
        submission.eased_concurrency += 1
        submission.eased_at = timezone.now()
        submission.save(update_fields=["eased_concurrency", "eased_at"])


def _settled(submission: Submission) -> bool:
    return submission.eased_at is None or timezone.now() - submission.eased_at >= SETTLING_TIME
