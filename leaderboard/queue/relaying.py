"""A relay's side of its mailbox: it is offered the workers' requests, and brings their answers.

All of this runs for every turn, so its usual path is plain SQL.
"""

import threading
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

import msgspec
from django.db import connection, transaction
from django.utils import timezone
from msgspec.structs import replace

from benchmark.clients.answer import Answer, past_limit, stored_form
from benchmark.clients.costs.cap import requests_allowed
from benchmark.clients.loose_json import JsonLimitError, dump, parse, printable
from benchmark.clients.patches import filled_in
from benchmark.clients.receipts import judge
from leaderboard.base import disk_space
from leaderboard.base.errors import ConflictError
from leaderboard.base.sql import change, execute, select
from leaderboard.base.storage import split_store
from leaderboard.models import Episode, RelayRequest, Submission, User
from leaderboard.models.episodes import State
from leaderboard.models.submissions import Cause, Status
from leaderboard.queue.capping import admit_request
from leaderboard.queue.turns import FIELDS_OF_A_TURN, record_reply
from leaderboard.runs.acting import check_actor
from leaderboard.runs.status import lock_submission, set_status
from scenes.base.errors import InputError

SIGN_OF_LIFE_EVERY = timedelta(seconds=1)
TAKEOVER_AFTER = timedelta(seconds=4)
SOON_S = 0.2  # between polls, while a request may come
OFFER_BYTES = 1 << 20  # An offer stops growing once it is this large.
# A poll that brings a reply waits for the next request, which saves a second poll.
LONGEST_WAIT_S, LOOK_EVERY_S = 1.0, 0.05
WAITING_POLLS = threading.Semaphore(2)  # so that the other threads for relays stay free

FIELDS_OF_AN_OFFER = ("status", "spent", "max_cost_usd", "eased_concurrency", "relay_id", "relay_seen_at")
FIELDS_OF_A_POLL = (
    *FIELDS_OF_AN_OFFER,
    *("owner_id", "team_id", "key_owner_id", "relay"),
    *("api", "base_url", "model", "reasoning_effort", "extra_body", "own_prices", "adjustments"),
)
UNANSWERED = "answer IS NULL AND episode_id IN (SELECT id FROM leaderboard_episode WHERE submission_id = %s)"


@dataclass(frozen=True, slots=True)
class Poll:
    relay_id: UUID
    holding: Collection[UUID]  # Any other unanswered request was lost, and is offered again.
    bases: Collection[str] | None  # None from a relay that takes whole requests, one at a time
    answers: Mapping[UUID, Answer]


@dataclass(frozen=True, slots=True)
class Offer:
    status: str
    requests: list[RelayRequest]
    running: list[Episode]
    poll_after_s: float


def find_run(
    submission_id: UUID, only: tuple[str, ...] = FIELDS_OF_A_POLL, *, lock: bool = False
) -> Submission | None:
    return next(iter(select(Submission, "id = %s", submission_id.hex, only=only, lock=lock)), None)


def exchange(submission: Submission, *, actor: User, poll: Poll) -> Offer:
    """Answers come first: they are paid for, even if this relay may fetch no more."""
    for request_id, answer in poll.answers.items():
        save_answer(submission, actor=actor, request_id=request_id, answer=answer)
    # Whoever started the run was checked at the time, so a run that is under way goes on.
    check_actor(actor, submission, receives_tasks=submission.key_owner_id != actor.pk)
    if not submission.relay:
        raise ConflictError("This run does not use a relay.")
    submission = _greet(actor, submission, poll.relay_id)
    if poll.answers:
        _wait_for_a_request(submission, poll)
        submission = _greet(actor, find_run(submission.pk, FIELDS_OF_AN_OFFER) or submission, poll.relay_id)
    return _offer(submission, poll)


def save_answer(submission: Submission, *, actor: User, request_id: UUID, answer: Answer) -> None:
    """The first answer stands. An answer to a request that is gone is a repeat, and is ignored."""
    check_actor(actor, submission)
    answer = replace(_as_stored(answer), id=request_id.hex, request_id=printable(answer.request_id, 200))
    where, values = f"id = %s AND {UNANSWERED}", (request_id.hex, submission.pk.hex)
    for request in select(RelayRequest, where, *values, only=("episode_id", "turn", "tools")):
        receipt, _ = judge(
            answer,
            submission.endpoint(with_secrets=False),
            submission.prices,
            tools=request.tools,
            adjustments=submission.adjustments,
        )
        with transaction.atomic():
            locked = find_run(submission.pk, FIELDS_OF_A_TURN, lock=True)
            sql = (
                "UPDATE leaderboard_relayrequest SET answer = %s, body = %s WHERE id = %s AND answer IS NULL"
            )
            is_first = change(sql, dump(msgspec.to_builtins(answer)), b"", request_id.hex)
            if locked and is_first and receipt:  # It is paid for, whether or not a worker still waits for it.
                record_reply(locked, Episode(pk=request.episode_id), turn=request.turn, receipt=receipt)


def _as_stored(answer: Answer) -> Answer:
    """A relay is its owner's own program, so the site applies the limits again."""
    try:
        body = printable(answer.body, 400) if answer.trouble else stored_form(parse(answer.body))
    except JsonLimitError as error:
        return past_limit(error, status=answer.status)
    except ValueError as error:
        raise InputError(f"The body of an answer without trouble must be JSON: {error}.") from None
    return replace(answer, body=body)


def _greet(actor: User, submission: Submission, relay_id: UUID) -> Submission:
    was_just_seen = submission.relay_id == relay_id and _silence(submission) <= SIGN_OF_LIFE_EVERY
    if was_just_seen or not submission.is_open:
        return submission
    if change(
        "UPDATE leaderboard_submission SET relay_seen_at = %s "
        "WHERE id = %s AND relay_id = %s AND key_owner_id = %s AND cause <> %s",
        connection.ops.adapt_datetimefield_value(timezone.now()),
        *(submission.pk.hex, relay_id.hex, actor.pk, Cause.RELAY.value),
    ):
        return submission
    return _take_over(actor, submission.pk, relay_id)


@transaction.atomic
def _take_over(actor: User, submission_id: UUID, relay_id: UUID) -> Submission:
    """For a new relay, or one that returns."""
    submission = lock_submission(submission_id)
    if submission.relay_id not in (None, relay_id) and _silence(submission) < TAKEOVER_AFTER:
        raise ConflictError("Another relay is serving this run, and two would pay for each reply twice.")
    submission.relay_id, submission.relay_seen_at = relay_id, timezone.now()
    submission.key_owner = actor
    submission.save(update_fields=["relay_id", "relay_seen_at", "key_owner"])
    if submission.status == Status.PAUSED and submission.cause == Cause.RELAY:
        set_status(submission, Status.QUEUED)
    return submission


def _wait_for_a_request(submission: Submission, poll: Poll) -> None:
    """The relay's other replies queue behind this poll, so slow ones make it give up its wait."""
    others = {*poll.holding} - poll.answers.keys()
    is_quick = all(answer.seconds < LONGEST_WAIT_S for answer in poll.answers.values())
    if not submission.is_active or (others and not is_quick) or not WAITING_POLLS.acquire(blocking=False):
        return
    try:
        started, longest_s = time.monotonic(), SOON_S if others else LONGEST_WAIT_S
        sql = f"SELECT id FROM leaderboard_relayrequest WHERE {UNANSWERED}"
        while time.monotonic() - started < longest_s:
            time.sleep(LOOK_EVERY_S)
            new = [found for (found,) in execute(sql, submission.pk.hex) if UUID(str(found)) not in others]
            # One poll can take the next request for each of its answers, if they are quick to come.
            if len(new) >= len(poll.answers) or (new and time.monotonic() - started >= SOON_S / 2):
                return
    finally:
        WAITING_POLLS.release()


def _offer(submission: Submission, poll: Poll) -> Offer:
    run, holding = submission.pk.hex, {*poll.holding}
    running = select(
        Episode, "submission_id = %s AND state = %s", run, State.RUNNING.value, only=("task_id",)
    )
    if not (submission.is_active and disk_space.has_space()):
        return Offer(submission.status, [], running, SIGN_OF_LIFE_EVERY.total_seconds())
    unanswered = select(RelayRequest, f"{UNANSWERED} ORDER BY created_at", run, only=("base", "wants_whole"))
    in_flight = sum(request.pk in holding for request in unanswered)
    taken: list[RelayRequest] = []
    for request in unanswered:
        if request.pk in holding:
            continue
        if request.base and (request.wants_whole or request.base not in (poll.bases or ())):
            _ask_for_whole(request)
        elif taken and (poll.bases is None or sum(len(each.body) for each in taken) >= OFFER_BYTES):
            return Offer(submission.status, taken, running, 0.0)
        elif _within_cap(submission, others_in_flight=in_flight + len(taken)):
            taken += _take(request, running, wants_whole=poll.bases is None)
        else:
            break
    is_full = _is_full(submission, in_flight=in_flight + len(taken), running=len(running))
    return Offer(submission.status, taken, running, SIGN_OF_LIFE_EVERY.total_seconds() if is_full else SOON_S)


def _take(request: RelayRequest, running: list[Episode], *, wants_whole: bool) -> list[RelayRequest]:
    """With its body as the relay is to have it. Empty if it cannot be sent after all."""
    sql = "UPDATE leaderboard_relayrequest SET taken = %s, wants_whole = %s WHERE id = %s"
    execute(sql, True, wants_whole, request.pk.hex)
    fields = ("episode_id", "turn", "stream", "base", "body")
    if not (found := select(RelayRequest, "id = %s AND answer IS NULL", request.pk.hex, only=fields)):
        return []
    (loaded,) = found
    loaded.episode = {each.pk: each for each in running}.get(loaded.episode_id) or loaded.episode
    try:
        loaded.body = filled_in(bytes(loaded.body), split_store().blobs) if loaded.base else loaded.body
    except FileNotFoundError:
        _ask_for_whole(loaded)
        return []
    return found


def _ask_for_whole(request: RelayRequest) -> None:
    """Its worker sends it again, or else the next worker to play its episode does."""
    if not request.wants_whole:
        RelayRequest.objects.filter(pk=request.pk).exclude(base="").update(wants_whole=True)


def _is_full(submission: Submission, *, in_flight: int, running: int) -> bool:
    """Whether no request can come until the relay brings an answer."""
    if not in_flight or in_flight < running:
        return False
    queued = "SELECT 1 FROM leaderboard_episode WHERE submission_id = %s AND state = %s LIMIT 1"
    return running >= submission.episodes_allowed or not execute(
        queued, submission.pk.hex, State.QUEUED.value
    )


def _within_cap(submission: Submission, *, others_in_flight: int) -> bool:
    """A request outlives its worker and a pause, so less may be left under the cap than at its posting."""
    if others_in_flight < requests_allowed(submission.spending, submission.max_cost_usd):
        return True
    with transaction.atomic():  # A refusal may pause the run.
        return admit_request(lock_submission(submission.pk), others_in_flight=others_in_flight)


def _silence(submission: Submission) -> timedelta:
    return timezone.now() - (submission.relay_seen_at or submission.created_at)
