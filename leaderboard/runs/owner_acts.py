"""What an owner can do to a run."""

from functools import partial
from types import EllipsisType
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from benchmark.clients.costs.cap import cap_reached_reason, requests_allowed
from benchmark.clients.endpoint import without_secrets
from benchmark.clients.formats.base import NO_STREAM
from benchmark.dialogue import Ending
from leaderboard.base import vault
from leaderboard.base.errors import ConflictError, NotAllowedError
from leaderboard.models import RelayRequest, Submission, User
from leaderboard.models.episodes import State
from leaderboard.models.installation import sites_key
from leaderboard.models.submissions import STAFF_MAY_RESUME, Cause, Status
from leaderboard.runs.acting import check_actor, lock_own_run
from leaderboard.runs.keys import renewed_endpoint
from leaderboard.runs.orphans import team_keeps
from leaderboard.runs.quota import check_quota, lock_account
from leaderboard.runs.status import set_status
from leaderboard.runs.storing import check_storage_to_resume
from leaderboard.runs.submitting import check_cap, check_endpoint
from scenes.base.errors import InputError


@transaction.atomic
def pause_run(*, actor: User, submission_id: UUID) -> None:
    submission = lock_own_run(actor, submission_id)
    if submission.is_upload:
        raise ConflictError("An upload calls no model, so there is nothing to pause. It can be cancelled.")
    if not submission.is_open:
        raise ConflictError(f"This run is {submission.status}, so it cannot be paused.")
    # Neither a returning relay nor staff may undo this.
    if submission.is_active or submission.cause in (Cause.RELAY, *STAFF_MAY_RESUME):
        set_status(submission, Status.PAUSED, Cause.OWNER, "Paused by its owner.")


@transaction.atomic
def cancel_run(*, actor: User, submission_id: UUID) -> None:
    submission = lock_own_run(actor, submission_id)
    if submission.can_be_cancelled:
        set_status(submission, Status.CANCELLED, Cause.OWNER, "Cancelled by its owner.")
    elif submission.status != Status.CANCELLED:
        raise ConflictError(f"This run is {submission.status}, so it cannot be cancelled.")


def resume_run(
    *,
    actor: User,
    submission_id: UUID,
    api_key: str | None = None,
    headers: dict[str, str] | None = None,
    base_url: str | None = None,
    max_cost_usd: float | EllipsisType | None = ...,
    concurrency: int | None = None,
    stream: bool | None = None,
    end_stuck_episodes: bool = False,
) -> None:
    """What is not given stays as it is. A `max_cost_usd` of None lifts the cap."""
    submission = Submission.objects.get(pk=submission_id)
    check_actor(actor, submission, receives_tasks=True)
    renew = partial(renewed_endpoint, actor, api_key=api_key, headers=headers, base_url=base_url)
    endpoint, key_owner_id = renew(_resumable(submission))
    check_endpoint(endpoint, relay=submission.relay)  # before any lock, since it waits on DNS
    with transaction.atomic():
        lock_account(actor, submission.owner or actor)
        submission = _resumable(lock_own_run(actor, submission_id, receives_tasks=True))
        if renew(submission) != (endpoint, key_owner_id):
            raise ConflictError("The run's address or key has just been changed. Look at it, and try again.")
        submission.key_owner_id = key_owner_id
        if submission.owner and not (submission.uses_quota or submission.reference):
            check_quota(user=submission.owner, split=submission.split, at=submission.created_at)
            submission.uses_quota = True
        if max_cost_usd is not ...:
            _check_may_set_cap(actor, submission, max_cost_usd)
            submission.max_cost_usd = max_cost_usd
        submission.base_url, submission.sealed_secrets = (
            without_secrets(endpoint.base_url),
            vault.seal(endpoint, sites_key()),
        )
        submission.concurrency = submission.eased_concurrency = concurrency or submission.concurrency
        if stream is not None:
            others = {*submission.adjustments} - {NO_STREAM}
            submission.adjustments = sorted(others if stream else {*others, NO_STREAM})
        if end_stuck_episodes:
            stuck = submission.episodes.filter(state=State.QUEUED, stuck=True)
            stuck.update(state=State.DONE, ending=Ending.ENDPOINT_FAILED, stuck=False)
        play_on(submission)


def play_on(submission: Submission) -> None:
    """Queues a stopped run as it stands. Call with the submission locked."""
    _check_cap_allows_a_turn(submission)
    check_storage_to_resume(submission)
    submission.scoring_faults, submission.last_failure = 0, ""
    submission.episodes.filter(state=State.QUEUED).update(faults=0, stuck=False, reason="")
    if submission.relay:
        submission.relay_seen_at = timezone.now()
        # Replies among these are turns already, and refusals are out of date.
        RelayRequest.objects.filter(episode__submission=submission, answer__isnull=False).delete()
    set_status(submission, Status.QUEUED)


def _resumable(submission: Submission) -> Submission:
    if submission.is_upload:
        raise ConflictError(
            "An upload cannot be resumed. Finish the run where it began, and upload it again."
        )
    if not submission.is_resumable:
        raise ConflictError(f"This run is {submission.status}, so it cannot be resumed.")
    if (owner := submission.owner) and owner.deleted_at:
        if not team_keeps(submission):
            raise ConflictError("This run's owner has deleted their account, so it cannot be resumed.")
    elif owner and not owner.is_active:
        raise ConflictError("This run's owner is banned, so it cannot be resumed.")
    return submission


def _check_cap_allows_a_turn(submission: Submission) -> None:
    check_cap(submission.max_cost_usd, price_source=submission.price_source)
    if (cap := submission.max_cost_usd) is not None and not requests_allowed(submission.spending, cap):
        raise InputError(cap_reached_reason(submission.spending, cap))


def _check_may_set_cap(actor: User, submission: Submission, cap: float | None) -> None:
    raised = submission.max_cost_usd is not None and (cap is None or cap > submission.max_cost_usd)
    if raised and submission.key_owner_id not in (None, actor.pk):
        own = "Start a relay of your own first" if submission.relay else "Give a key of your own"
        raise NotAllowedError(f"Only {submission.key_owner} can raise the cap on their key. {own}.")
