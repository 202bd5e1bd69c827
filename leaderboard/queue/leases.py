"""The database says who owns an episode: a claim takes a lease, which a heartbeat keeps alive."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.base.clock import lease_end
from leaderboard.base.sql import execute
from leaderboard.models import Episode, Submission
from leaderboard.models.crashes import ISOLATIONS_AT_A_CLAIM
from leaderboard.models.episodes import State
from leaderboard.models.submissions import Status
from leaderboard.queue.waiting_line import WaitingRun
from leaderboard.runs.status import lock_submission, set_status


@dataclass(frozen=True)
class Lease:
    episode: Episode  # as it was when claimed, with its task, submission and split
    token: UUID

    @property
    def submission(self) -> Submission:
        return self.episode.submission

    def may_ask(self, submission: Submission) -> bool:
        """Whether the run is active and still has this claim's secrets, which a resume may replace."""
        return submission.is_active and submission.sealed_secrets == self.submission.sealed_secrets

    def held(self) -> QuerySet[Episode]:
        """The episode under this lease's token, so that a write does nothing once the lease is lost."""
        return Episode.objects.filter(pk=self.episode.pk, lease_token=self.token)

    def is_held(self) -> bool:
        """With the submission locked, the answer stands until the transaction ends."""
        sql = "SELECT 1 FROM leaderboard_episode WHERE id = %s AND lease_token = %s"
        return bool(execute(sql, self.episode.pk.hex, self.token.hex))


def claim(line: Sequence[WaitingRun], *, renderer: str) -> Lease | None:
    """Claims an episode of the first run in `line` that still has one to start."""
    claims = (_claim_from(waiter, renderer) for waiter in line)
    return next(filter(None, claims), None)


@transaction.atomic
def _claim_from(waiter: WaitingRun, renderer: str) -> Lease | None:
    submission = lock_submission(waiter.run_id)
    running = submission.episodes.filter(state=State.RUNNING).count()
    if not submission.is_active or running >= submission.episodes_allowed:
        return None
    queued, token = submission.episodes.filter(state=State.QUEUED), uuid4()
    episode_id = (
        waiter.episode_id or queued.order_by("position", "task_id").values_list("id", flat=True).first()
    )
    if not episode_id or not queued.filter(pk=episode_id).update(
        state=State.RUNNING,
        lease_token=token,
        lease_expires_at=lease_end(),
        renderer=renderer,
        isolations=ISOLATIONS_AT_A_CLAIM,
    ):
        return None
    if not running:  # Time spent waiting for tasks or a slot is not the endpoint's silence.
        submission.quiet_since = timezone.now()
        submission.save(update_fields=["quiet_since"])
    if submission.status == Status.QUEUED:
        set_status(submission, Status.RUNNING)
    return Lease(
        Episode.objects.select_related("task", "submission__split__current_scoring").get(pk=episode_id), token
    )


def renew(leases: Sequence[Lease]) -> dict[UUID | None, str]:
    """Extends the leases that are still held, and returns the status of each one's run, by token.

    A lost lease is left out, unless its run is cancelled, since its request must then be cut off too.
    """
    held = Episode.objects.filter(state=State.RUNNING, lease_token__in=[lease.token for lease in leases])
    held.update(lease_expires_at=lease_end())
    statuses = dict(held.values_list("lease_token", "submission__status"))
    lost = {lease.token: lease.submission.pk for lease in leases if lease.token not in statuses}
    cancelled = Submission.objects.filter(pk__in=lost.values(), status=Status.CANCELLED)
    ids = set(cancelled.values_list("id", flat=True))
    return statuses | {token: Status.CANCELLED for token, run_id in lost.items() if run_id in ids}


def release(held: QuerySet[Episode], state: State = State.QUEUED, **changes: object) -> bool:
    cleared = {
        "lease_token": None,
        "lease_expires_at": None,
        "isolations": 0,
        "return_by": None,
        "size_bytes": 0,
    }
    return bool(held.update(state=state, **cleared | changes))
