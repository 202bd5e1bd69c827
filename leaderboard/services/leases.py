"""The database says who owns an episode: a claim takes a lease, which a heartbeat keeps alive."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from leaderboard.models import Episode, Submission
from leaderboard.models.episodes import State
from leaderboard.models.submissions import ACTIVE, Status
from leaderboard.services.clock import lease_end
from leaderboard.services.status import lock_submission, set_status
from leaderboard.statements import execute
from scenes.render import DEFAULT_LOOK


@dataclass(frozen=True)
class Lease:
    episode: Episode  # as it was when claimed, with its task, submission and split
    token: UUID

    @property
    def submission(self) -> Submission:
        return self.episode.submission

    def may_ask(self, submission: Submission) -> bool:
        """Every resume seals the secrets anew. An episode claimed before one may hold a replaced key."""
        return submission.is_active and submission.sealed_secrets == self.submission.sealed_secrets

    def held(self) -> QuerySet[Episode]:
        """The fence: a write through this does nothing once the lease has passed to someone else."""
        return Episode.objects.filter(pk=self.episode.pk, lease_token=self.token)

    def is_held(self) -> bool:
        """With the submission locked, the answer stands until the transaction ends."""
        sql = "SELECT 1 FROM leaderboard_episode WHERE id = %s AND lease_token = %s"
        return bool(execute(sql, self.episode.pk.hex, self.token.hex))


def claimable(*, look: str = DEFAULT_LOOK, except_owners: Collection[int | None] = ()) -> list[UUID]:
    """Submissions with an episode to start. The account with the fewest running is first, baselines last."""
    running = Episode.objects.filter(state=State.RUNNING).values_list("submission", "submission__owner")
    by_submission, by_owner = Counter[UUID](), Counter[int | None]()
    for submission_id, owner_id, count in running.annotate(Count("id")):
        by_submission[submission_id] += count
        by_owner[owner_id] += count
    waiting = Submission.objects.filter(
        Exists(Episode.objects.filter(submission=OuterRef("pk"), state=State.QUEUED)),
        status__in=ACTIVE,
        split__look=look,
    ).only("owner", "eased_concurrency", "created_at", "spent", "max_cost_usd")
    ranked = sorted(
        (run.owner_id is None, by_owner[run.owner_id], run.created_at, run.pk)
        for run in waiting
        if run.owner_id not in except_owners and by_submission[run.pk] < run.episodes_allowed
        # Baselines wait on nothing but the processor, so they go one at a time.
        if run.owner_id is not None or not by_owner[None]
    )
    return [row[-1] for row in ranked]


def claim(
    *, renderer: str, look: str = DEFAULT_LOOK, except_owners: Collection[int | None] = ()
) -> Lease | None:
    candidates = claimable(look=look, except_owners=except_owners)
    claims = (_claim_from(candidate, renderer) for candidate in candidates)
    return next(filter(None, claims), None)


@transaction.atomic
def _claim_from(submission_id: UUID, renderer: str) -> Lease | None:
    submission = lock_submission(submission_id)
    running = submission.episodes.filter(state=State.RUNNING).count()
    if not submission.is_active or running >= submission.episodes_allowed:
        return None
    queued, token = submission.episodes.filter(state=State.QUEUED), uuid4()
    episode_id = queued.order_by("position", "task_id").values_list("id", flat=True).first()
    if not episode_id or not queued.filter(pk=episode_id).update(
        state=State.RUNNING, lease_token=token, lease_expires_at=lease_end(), renderer=renderer
    ):
        return None
    if submission.status == Status.QUEUED:
        set_status(submission, Status.RUNNING)
    return Lease(Episode.objects.select_related("task", "submission__split").get(pk=episode_id), token)


def renew(leases: Sequence[Lease]) -> dict[UUID | None, str]:
    """The status of the run behind each lease that is still held, by token."""
    held = Episode.objects.filter(state=State.RUNNING, lease_token__in=[lease.token for lease in leases])
    held.update(lease_expires_at=lease_end())
    return dict(held.values_list("lease_token", "submission__status"))


def release(held: QuerySet[Episode], state: State = State.QUEUED, **changes: object) -> bool:
    return bool(held.update(state=state, lease_token=None, lease_expires_at=None, **changes))
