"""Recording an episode as it is played. Each write is safe to repeat."""

from collections.abc import Sequence

import msgspec
from django.db import transaction

from benchmark.clients.loose_json import dump
from benchmark.dialogue import Receipt, Result
from leaderboard.models import Episode, Picture, Submission, Turn
from leaderboard.selectors.submissions import cache_warning
from leaderboard.services.leases import Lease
from leaderboard.services.notices import notify
from leaderboard.services.pacing import speed_up
from leaderboard.services.status import lock_submission
from leaderboard.services.steering import pause_at_cap
from scenes.blobs import Digest


def recorded(lease: Lease) -> tuple[list[Receipt], dict[str, Digest]]:
    """The played replies in order, and the pictures by name."""
    turns = lease.episode.turns.filter(played=True).defer("results").order_by("number")
    return [turn.receipt for turn in turns], dict(lease.episode.pictures.values_list("name", "digest"))


@transaction.atomic
def save_prompt(lease: Lease, *, turn: int, results: Sequence[Result], pictures: dict[str, Digest]) -> bool:
    """Whether the request may be sent: the lease is still held, and the run is neither paused nor over."""
    submission = lock_submission(lease.submission.pk)
    if not lease.held().exists():
        return False
    save_results(lease, turn=turn - 1, results=results)
    rows = (Picture(episode=lease.episode, name=n, turn=turn, digest=d) for n, d in pictures.items())
    Picture.objects.bulk_create(rows, ignore_conflicts=True)
    return lease.may_ask(submission)


def save_results(lease: Lease, *, turn: int, results: Sequence[Result]) -> None:
    if results:
        records = dump([result.record() for result in results])
        lease.episode.turns.filter(number=turn, played=True).update(results=records)


@transaction.atomic
def save_reply(lease: Lease, *, turn: int, receipt: Receipt) -> Receipt:
    """The only write that needs no lease: the reply is paid for, whoever owns the episode now."""
    submission = lock_submission(lease.submission.pk)
    played = record_reply(submission, lease.episode, turn=turn, receipt=receipt)
    lease.held().filter(faults__gt=0).update(faults=0)
    if not {*receipt.adjustments} <= {*submission.adjustments}:
        submission.adjustments = sorted({*submission.adjustments, *receipt.adjustments})
        submission.save(update_fields=["adjustments"])
    return played


def record_reply(submission: Submission, episode: Episode, *, turn: int, receipt: Receipt) -> Receipt:
    """Call with the submission locked. Returns the reply that is played, which is the turn's first."""
    earlier = list(episode.turns.filter(number=turn))
    if all(saved.receipt_id != receipt.id for saved in earlier):
        Turn.of(receipt, episode=episode, number=turn, played=not earlier).save(force_insert=True)
        warned = cache_warning(submission)
        submission.spent = msgspec.to_builtins(submission.spending.plus(receipt))
        speed_up(submission)
        submission.save(update_fields=["spent", "eased_concurrency", "eased_at"])
        if not warned and (warning := cache_warning(submission)):
            notify(submission, headline="no cache reads", detail=warning)
        pause_at_cap(submission, cost_known=receipt.cost_usd is not None)
    return next((saved.receipt for saved in earlier if saved.played), receipt)
