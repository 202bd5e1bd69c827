"""The ways in which a worker lets go of an episode. Each does nothing if the lease was lost."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from benchmark.dialogue import Ending, Json
from benchmark.episode import Outcome
from leaderboard.models import Episode, Submission
from leaderboard.models.episodes import State
from leaderboard.models.submissions import Cause, Status
from leaderboard.services.leases import Lease, release
from leaderboard.services.notices import notify
from leaderboard.services.quota import lock_account
from leaderboard.services.starting import start_run
from leaderboard.services.status import fail_by_our_fault, lock_submission, pause, set_status
from leaderboard.services.turns import save_results
from scenes.blobs import Digest

MAX_FAULTS = 8
MIN_TOKENS_PER_PICTURE = 24  # with its name; the thriftiest models take about this
NO_TOOL_CALL = (
    "The model replied three times without calling a tool. Check that it supports tool calls and that the "
    "server parses them (in vLLM, --enable-auto-tool-choice and --tool-call-parser)."
)


@transaction.atomic
def end_episode(lease: Lease, outcome: Outcome, *, controls: Sequence[Digest] = ()) -> None:
    """`controls` are the tasks to add to a run whose preflight this is."""
    if lease.episode.is_preflight and lease.submission.owner:
        lock_account(lease.submission.owner)
    submission = lock_submission(lease.submission.pk)
    if not release(
        lease.held(), State.DONE, ending=outcome.ending, reason=outcome.reason, answer=outcome.answer
    ):
        return
    save_results(lease, turn=outcome.turns - 1, results=outcome.last_results)
    if lease.episode.is_preflight:
        if outcome.ending is Ending.FINISHED:
            start_run(submission, controls=controls)
            _warn_of_dropped_pictures(submission, lease.episode)
        else:
            _fail_preflight(submission, outcome.reason or NO_TOOL_CALL)


@transaction.atomic
def hand_back(lease: Lease) -> None:
    lock_submission(lease.submission.pk)
    release(lease.held())


@transaction.atomic
def wait_for_owner(lease: Lease, *, reason: str, answer: Json | None) -> None:
    """The answer so far is kept, in case the owner gives this episode up."""
    submission, preflight = lock_submission(lease.submission.pk), lease.episode.is_preflight
    if submission.is_active and not lease.may_ask(submission):  # The owner has answered already.
        release(lease.held())
        return
    progress = {} if answer is None else {"stuck": True, "answer": answer}
    if release(lease.held(), State.QUEUED, reason=reason, **progress):
        if preflight:
            _fail_preflight(submission, reason)
        else:
            pause(submission, Cause.ENDPOINT, reason)


@transaction.atomic
def count_our_fault(submission_id: UUID, held: QuerySet[Episode], *, what: str) -> None:
    """Requeue the episode, unless it has failed too often since its last reply."""
    submission = lock_submission(submission_id)
    episode = held.first()
    if episode and release(held, faults=F("faults") + 1) and episode.faults + 1 >= MAX_FAULTS:
        fail_by_our_fault(submission, f"{what}, {MAX_FAULTS} times in a row.")


def _fail_preflight(submission: Submission, reason: str) -> None:
    if submission.is_open:
        pictures = submission.episodes.get(task=None).pictures.count()
        tried = f"a request with {pictures} picture{'s' * (pictures != 1)}"
        text = f"The check before the run failed on {tried}. {reason} No quota was used."
        set_status(submission, Status.FAILED, Cause.PREFLIGHT, text)


def _warn_of_dropped_pictures(submission: Submission, preflight: Episode) -> None:
    """Only a warning, because an agent may drop pictures on purpose."""
    last_two = list(preflight.turns.filter(played=True).order_by("-number")[:2])
    if len(last_two) == 2 and (full := last_two[0].receipt.usage) and (small := last_two[1].receipt.usage):
        pictures = preflight.pictures.filter(turn=last_two[0].number).count()
        growth = full.input_tokens - small.input_tokens
        if pictures and growth < pictures * MIN_TOKENS_PER_PICTURE:
            submission.preflight_warning = (
                f"In the check before the run, {pictures} more pictures added only {growth} input tokens. "
                "The server may be dropping part of each request. If so, give it a longer context."
            )
            submission.save(update_fields=["preflight_warning"])
            notify(submission, headline="pictures may be dropped", detail=submission.preflight_warning)
