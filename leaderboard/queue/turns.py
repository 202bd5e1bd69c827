"""Recording an episode as it is played. Each write is safe to repeat."""

from collections.abc import Sequence

import msgspec
from django.db import connection, transaction
from django.utils import timezone

from benchmark.clients.loose_json import dump
from benchmark.dialogue import Flaw, Receipt, Result
from leaderboard.background.notices import notify
from leaderboard.base.sql import execute, insert_if_new, select
from leaderboard.models import Episode, Picture, Submission, Turn
from leaderboard.queue import capping
from leaderboard.queue.leases import Lease
from leaderboard.queue.pacing import speed_up
from leaderboard.runs.details import cache_warning
from leaderboard.runs.recorded import played_reply
from leaderboard.runs.storing import count_stored
from scenes.blobs import Digest

FIELDS_OF_A_TURN = (
    *("status", "sealed_secrets", "adjustments", "spent", "max_cost_usd", "provider", "price_source"),
    *("concurrency", "eased_concurrency", "split_id", "stored_bytes"),
    *("own_budgets", "max_pictures", "keep_pictures"),
)


def unplayed_bytes(lease: Lease) -> int:
    sql = "SELECT sum(length(body)) FROM leaderboard_turn WHERE episode_id = %s AND NOT played"
    return execute(sql, lease.episode.pk.hex)[0][0] or 0


@transaction.atomic
def save_prompt(
    lease: Lease, *, turn: int, results: Sequence[Result], pictures: dict[str, Digest], picture_bytes: int
) -> bool:
    """Whether the request may be sent: the lease is held, the run is active, and its cap allows it."""
    submission = _lock_briefly(lease)
    if not lease.is_held():
        return False
    result_bytes = save_results(lease, turn=turn - 1, results=results)
    for name, digest in pictures.items():
        insert_if_new(Picture(episode_id=lease.episode.pk, name=name, turn=turn, digest=digest))
    count_stored(submission, result_bytes + picture_bytes)  # A turn that is resumed counts these again.
    return lease.may_ask(submission) and capping.admit_turn(submission, lease)


def save_results(lease: Lease, *, turn: int, results: Sequence[Result]) -> int:
    """Returns their size in bytes."""
    if not results:
        return 0
    text = dump([result.record() for result in results])
    execute(
        "UPDATE leaderboard_turn SET results = %s WHERE episode_id = %s AND number = %s AND played",
        *(text, lease.episode.pk.hex, turn),
    )
    return len(text)


@transaction.atomic
def save_reply(lease: Lease, *, turn: int, receipt: Receipt) -> Receipt:
    """Saving a reply needs no lease: it is paid for, whoever owns the episode now."""
    submission = _lock_briefly(lease)
    played = record_reply(submission, lease.episode, turn=turn, receipt=receipt)
    if lease.episode.faults or lease.episode.crashes:  # Resets the counts, which rise only when a lease ends.
        lease.held().update(faults=0, crashes=0, isolations=0)
    if not {*receipt.adjustments} <= {*submission.adjustments}:
        submission.adjustments = sorted({*submission.adjustments, *receipt.adjustments})
        submission.save(update_fields=["adjustments"])
    return played


def save_action(lease: Lease, *, turn: int, action: str) -> str:
    """As with the reply that it belongs to, the first one stands, whoever owns the episode now."""
    played = Turn.objects.filter(episode=lease.episode.pk, number=turn, played=True)
    if played.filter(action=None).update(action=action):
        return action
    return played.values_list("action", flat=True).first() or ""


def record_reply(submission: Submission, episode: Episode, *, turn: int, receipt: Receipt) -> Receipt:
    """Call with the submission locked. Returns the reply that is played, which is the turn's first.

    A reply that is the server's fault is never played, and is returned as it is.
    """
    playable = receipt.flaw is not Flaw.SERVER_FAULT
    if playable and insert_if_new(Turn.of(receipt, episode=episode, number=turn, played=True)):
        _count(submission, receipt)
        return receipt
    played = played_reply(episode, turn) if playable else None
    is_repeat = played and played.id == receipt.id
    if not is_repeat and insert_if_new(Turn.of(receipt, episode=episode, number=turn, played=False)):
        _count(submission, receipt)
    return played or receipt


def _count(submission: Submission, receipt: Receipt) -> None:
    warned, submission.quiet_since = cache_warning(submission), timezone.now()
    submission.spent = msgspec.to_builtins(submission.spending.plus(receipt))
    execute(
        "UPDATE leaderboard_submission SET spent = %s, quiet_since = %s WHERE id = %s",
        dump(submission.spent),
        connection.ops.adapt_datetimefield_value(submission.quiet_since),
        submission.pk.hex,
    )
    if receipt.cost_reported and submission.price_source != submission.source_of_reported_prices:
        submission.price_source = submission.source_of_reported_prices
        submission.save(update_fields=["price_source"])
    speed_up(submission)
    if not warned and (warning := cache_warning(submission)):
        notify(submission, headline="no cache reads", detail=warning)
    capping.after_reply(submission, receipt)
    count_stored(submission, len(receipt.body))


def _lock_briefly(lease: Lease) -> Submission:
    """`lock_submission`, with only the fields that most turns need. Django fetches any other on first use."""
    (submission,) = select(Submission, "id = %s", lease.submission.pk.hex, only=FIELDS_OF_A_TURN, lock=True)
    submission.split = lease.submission.split
    return submission
