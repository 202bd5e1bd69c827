"""A worker's side of the relay's mailbox: it leaves a request, and looks for the answer."""

from dataclasses import dataclass
from uuid import UUID

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from benchmark.clients.answer import Answer
from leaderboard.base.sql import execute, insert_if_new, select
from leaderboard.models import RelayRequest, Submission
from leaderboard.queue.leases import Lease


@dataclass(frozen=True, slots=True)
class Progress:
    answer: Answer | None
    taken: bool
    wants_whole: bool


@transaction.atomic
def post_request(
    lease: Lease, *, turn: int, body: bytes, base: str, stream: bool, tools: list[str], done_with: UUID | None
) -> UUID | None:
    """`body` is the draft of a patch if it has a `base`. None tells the worker to let go.

    An earlier request for this turn stands, answered or not, except that a whole body replaces a draft.
    `done_with` is discarded here, which saves a transaction.
    """
    (submission,) = select(Submission, "id = %s", lease.submission.pk.hex, only=("status",), lock=True)
    if done_with:
        discard_request(done_with)
    if not submission.is_open or not lease.is_held():
        return None
    played = "SELECT 1 FROM leaderboard_turn WHERE episode_id = %s AND number = %s AND played"
    if execute(played, lease.episode.pk.hex, turn):  # The reply came after this worker read the log.
        return None
    request = RelayRequest(
        episode_id=lease.episode.pk, turn=turn, body=body, base=base, stream=stream, tools=tools
    )
    if insert_if_new(request):
        return request.pk
    earlier = RelayRequest.objects.filter(episode=lease.episode, turn=turn)
    if not base:
        earlier.filter(answer__isnull=True).exclude(base="").update(body=body, base="", stream=stream)
    return earlier.values_list("id", flat=True).first()


def progress_of(request_id: UUID) -> Progress | None:
    """None if the request is gone."""
    sql = "SELECT answer, taken, wants_whole FROM leaderboard_relayrequest WHERE id = %s"
    for answer, taken, wants_whole in execute(sql, request_id.hex):
        return Progress(answer and msgspec.json.decode(answer, type=Answer), bool(taken), bool(wants_whole))
    return None


def relay_is_alive(lease: Lease) -> bool:
    seen_at = (
        Submission.objects.filter(pk=lease.submission.pk).values_list("relay_seen_at", flat=True).first()
    )
    return seen_at is not None and (timezone.now() - seen_at).total_seconds() < settings.SCOUT_RELAY_SILENCE_S


def discard_request(request_id: UUID) -> None:
    execute("DELETE FROM leaderboard_relayrequest WHERE id = %s", request_id.hex)
