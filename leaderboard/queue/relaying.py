"""The mailbox between a worker and a relay on the owner's machine."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from uuid import UUID

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from msgspec.structs import replace

from benchmark.clients.answer import Answer, past_limit, stored_form
from benchmark.clients.loose_json import JsonLimitError, parse, printable
from benchmark.clients.receipts import judge
from leaderboard.base import disk_space
from leaderboard.base.errors import ConflictError
from leaderboard.models import RelayRequest, Submission, User
from leaderboard.models.submissions import Cause, Status
from leaderboard.queue.capping import admit_request
from leaderboard.queue.leases import Lease
from leaderboard.queue.turns import record_reply
from leaderboard.runs.acting import check_actor
from leaderboard.runs.status import lock_submission, set_status
from scenes.base.errors import InputError

SIGN_OF_LIFE_EVERY = timedelta(seconds=1)
TAKEOVER_AFTER = timedelta(seconds=4)


@transaction.atomic
def post_request(
    lease: Lease, *, turn: int, body: Sequence[bytes], stream: bool, tools: list[str]
) -> UUID | None:
    """An earlier worker's request for this turn stands, answered or not. None tells the worker to let go."""
    if not lock_submission(lease.submission.pk).is_open or not lease.is_held():
        return None
    if lease.episode.turns.filter(
        number=turn, played=True
    ).exists():  # The reply came after this worker read the log.
        return None
    content = {"body": b"".join(body), "stream": stream, "tools": tools}
    return (
        RelayRequest.objects.only("id")
        .get_or_create(episode=lease.episode, turn=turn, defaults=content)[0]
        .pk
    )


def look_for_answer(request_id: UUID) -> tuple[Answer | None, bool] | None:
    """The answer if it has come, and whether a live relay is working on it. None if the request is gone."""
    fields = ("answer", "taken", "episode__submission__relay_seen_at")
    if not (found := RelayRequest.objects.filter(pk=request_id).values_list(*fields).first()):
        return None
    answer, taken, seen_at = found
    alive = (
        seen_at is not None and (timezone.now() - seen_at).total_seconds() < settings.SCOUT_RELAY_SILENCE_S
    )
    return (msgspec.convert(answer, Answer) if answer else None), taken and alive


def discard_request(request_id: UUID) -> None:
    RelayRequest.objects.filter(pk=request_id).delete()


def next_request(
    submission: Submission, *, actor: User, relay_id: UUID, holding: Collection[UUID]
) -> RelayRequest | None:
    """`holding` is what the relay is working on. Anything else unanswered was lost, and is offered again."""
    # Whoever set the run going was admitted then, and a run that is under way goes on.
    check_actor(actor, submission, receives_tasks=submission.key_owner_id != actor.pk)
    if not submission.relay:
        raise ConflictError("This run does not use a relay.")
    if submission.is_open and (submission.relay_id != relay_id or _silence(submission) > SIGN_OF_LIFE_EVERY):
        submission = _greet(actor, submission.pk, relay_id)
    waiting = RelayRequest.objects.filter(episode__submission=submission, answer__isnull=True)
    may_ask = submission.is_active and disk_space.has_space()
    request = waiting.exclude(pk__in=holding).order_by("created_at").first() if may_ask else None
    if not request or (submission.max_cost_usd is not None and not _within_cap(submission.pk, holding)):
        return None
    waiting.filter(pk=request.pk).update(taken=True)
    return request


def save_answer(submission: Submission, *, actor: User, request_id: UUID, answer: Answer) -> None:
    """The first answer stands. One to a request that is gone is a repeat, and is ignored."""
    check_actor(actor, submission)
    waiting = RelayRequest.objects.filter(pk=request_id, episode__submission=submission, answer__isnull=True)
    answer = replace(_as_stored(answer), id=request_id.hex, request_id=printable(answer.request_id, 200))
    receipt, _ = judge(
        answer,
        submission.endpoint(with_secrets=False),
        submission.prices,
        tools=waiting.values_list("tools", flat=True).first() or (),
        adjustments=submission.adjustments,
    )
    with transaction.atomic():
        submission = lock_submission(submission.pk)
        if request := waiting.select_related("episode").defer("body").first():
            waiting.update(answer=msgspec.to_builtins(answer), body=b"")
            if receipt:  # It is paid for, so it counts now, whether or not a worker still waits for it.
                record_reply(submission, request.episode, turn=request.turn, receipt=receipt)


def _as_stored(answer: Answer) -> Answer:
    """A relay is its owner's own program, so the site applies the limits again."""
    try:
        body = printable(answer.body, 400) if answer.trouble else stored_form(parse(answer.body))
    except JsonLimitError as error:
        return past_limit(error, status=answer.status)
    except ValueError as error:
        raise InputError(f"The body of an answer without trouble must be JSON: {error}.") from None
    return replace(answer, body=body)


@transaction.atomic
def _greet(actor: User, submission_id: UUID, relay_id: UUID) -> Submission:
    submission = lock_submission(submission_id)
    if submission.relay_id not in (None, relay_id) and _silence(submission) < TAKEOVER_AFTER:
        raise ConflictError("Another relay is serving this run, and two would pay for each reply twice.")
    submission.relay_id, submission.relay_seen_at = relay_id, timezone.now()
    submission.key_owner = actor
    submission.save(update_fields=["relay_id", "relay_seen_at", "key_owner"])
    if submission.status == Status.PAUSED and submission.cause == Cause.RELAY:
        set_status(submission, Status.QUEUED)
    return submission


@transaction.atomic
def _within_cap(submission_id: UUID, holding: Collection[UUID]) -> bool:
    """A request outlives its worker and a pause, so the cap may have less room than when it was posted."""
    submission = lock_submission(submission_id)
    held = RelayRequest.objects.filter(pk__in=holding, episode__submission=submission, answer__isnull=True)
    return admit_request(submission, others_in_flight=held.count())


def _silence(submission: Submission) -> timedelta:
    return timezone.now() - (submission.relay_seen_at or submission.created_at)
