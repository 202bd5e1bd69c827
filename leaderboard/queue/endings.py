"""The ways in which a worker lets go of an episode. Each does nothing if the lease was lost."""

from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from benchmark.clients import preflight
from benchmark.clients.loose_json import dump
from benchmark.dialogue import Json
from benchmark.episode import Outcome
from benchmark.faults import NeedsOwnerError
from leaderboard.background.notices import notify
from leaderboard.models import Episode, Submission
from leaderboard.models.episodes import State
from leaderboard.models.submissions import Cause, Status
from leaderboard.queue.leases import Lease, release
from leaderboard.queue.starting import start_run
from leaderboard.queue.turns import save_results
from leaderboard.runs.left_out import SKIPPED
from leaderboard.runs.quota import lock_account
from leaderboard.runs.status import fail_by_our_fault, lock_submission, pause, request_deal, set_status
from leaderboard.runs.storing import count_stored

MAX_FAULTS = 8


@transaction.atomic
def end_episode(lease: Lease, outcome: Outcome) -> None:
    if lease.episode.is_preflight and lease.submission.owner:
        lock_account(lease.submission.owner)
    submission = lock_submission(lease.submission.pk)
    if not release(
        lease.held(), State.DONE, ending=outcome.ending, reason=outcome.reason, answer=outcome.answer
    ):
        return
    result_bytes = save_results(lease, turn=outcome.turns - 1, results=outcome.last_results)
    count_stored(submission, result_bytes + len(dump(outcome.answer)))
    if lease.episode.is_preflight:
        _judge_preflight(submission, lease.episode, outcome)


@transaction.atomic
def skip_episode(lease: Lease) -> None:
    lock_submission(lease.submission.pk)
    release(lease.held(), State.DONE, **SKIPPED)


@transaction.atomic
def hand_back(lease: Lease) -> None:
    lock_submission(lease.submission.pk)
    release(lease.held())


@transaction.atomic
def wait_for_owner(lease: Lease, fault: NeedsOwnerError, *, answer: Json | None) -> None:
    """Pauses the run for its owner. The answer so far is kept, in case the owner gives this episode up."""
    submission, is_preflight = lock_submission(lease.submission.pk), lease.episode.is_preflight
    if submission.is_active and not lease.may_ask(submission):  # The owner has answered already.
        release(lease.held())
        return
    progress = {} if answer is None or is_preflight else {"stuck": True, "answer": answer}
    if not release(lease.held(), State.QUEUED, reason=str(fault), **progress):
        return
    # A waiver counts only if the owner is shown its reason, which a run that is already paused will not do.
    if fault.waiver and submission.is_active:
        submission.adjustments = sorted({*submission.adjustments, fault.waiver})
        submission.save(update_fields=["adjustments"])
    if is_preflight and not fault.waiver:
        _fail_preflight(submission, str(fault))
    else:
        pause(submission, Cause.OUTAGE if fault.outage else Cause.ENDPOINT, str(fault))


@transaction.atomic
def count_our_fault(submission_id: UUID, held: QuerySet[Episode], *, what: str) -> None:
    """Requeue the episode, unless it has failed too often since its last reply."""
    submission = lock_submission(submission_id)
    episode = held.first()
    if episode and release(held, faults=F("faults") + 1) and episode.faults + 1 >= MAX_FAULTS:
        fail_by_our_fault(submission, f"{what}, {MAX_FAULTS} times in a row.")


def _judge_preflight(submission: Submission, episode: Episode, outcome: Outcome) -> None:
    receipts = [turn.receipt for turn in episode.turns.filter(played=True).order_by("number")]
    if failure := preflight.failure_of(outcome, receipts):
        _fail_preflight(submission, failure)
        return
    if submission.split.dealt:
        request_deal(submission)
    else:
        start_run(submission)
    if warning := preflight.warning_of(receipts, pictures=_pictures_at_once(submission)):
        submission.preflight_warning = warning
        submission.save(update_fields=["preflight_warning"])
        notify(submission, headline="pictures may be dropped", detail=warning)


def _pictures_at_once(submission: Submission) -> int:
    """How many pictures the preflight's latest request held."""
    return min(submission.episodes.get(task=None).pictures.count(), submission.budgets.pictures_at_once)


def _fail_preflight(submission: Submission, reason: str) -> None:
    if submission.is_open:
        text = preflight.failure_text(reason, pictures=_pictures_at_once(submission))
        set_status(submission, Status.FAILED, Cause.PREFLIGHT, f"{text} No quota was used.")
