"""A hidden split wears out as endpoints see it. Staff retire it, publish its tasks, and start the next."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from benchmark.splits import secret_task_seeds
from leaderboard import audit
from leaderboard.background.jobs import request_job
from leaderboard.base.errors import ConflictError
from leaderboard.base.storage import split_store
from leaderboard.models import Split, User
from leaderboard.models.submissions import OPEN, Status
from leaderboard.runs.status import lock_submissions
from leaderboard.runs.submitting import submit_baselines
from leaderboard.splits.indexing import index_split

NEXT_SEASON = "next_season"
SEEN = "Its split's tasks were published before it ended."


@transaction.atomic
def retire_split(split: Split, *, actor: User | None, reason: str = "") -> None:
    """Its board stays, and runs that are under way may finish."""
    if Split.objects.filter(pk=split.pk, retired_at=None).update(retired_at=timezone.now()):
        audit.record(actor=actor, act="retire split", subject=split, reason=reason)


@transaction.atomic
def publish_split(split: Split, *, actor: User | None, reason: str = "") -> None:
    """This cannot be undone, so it takes a split that was retired first."""
    # Runs are changed below, and must be locked before the split.
    lock_submissions(Q(split=split, status=Status.FAILED))
    split = Split.objects.select_for_update().get(pk=split.pk)
    if not split.hidden:
        raise ConflictError(f"The tasks of {split} are public already.")
    if not split.retired_at:
        raise ConflictError(f"Retire {split} before publishing its tasks.")
    runs = split.submissions.filter(owner__isnull=False)
    if under_way := runs.filter(status__in=OPEN).count():
        raise ConflictError(f"{split} still has runs under way ({under_way}), which would see the answers.")
    # Some failed runs could otherwise be resumed.
    runs.filter(status=Status.FAILED).update(rankable=False, unranked_reason=SEEN)
    split.hidden = False
    split.save(update_fields=["hidden"])
    audit.record(actor=actor, act="publish split", subject=split, reason=reason)


def successor_of(split: Split) -> str:
    """The slug of the next season: hidden, hidden-2, hidden-3."""
    numbered = re.fullmatch(r"(.+)-([0-9]+)", split.slug)
    return f"{numbered[1]}-{int(numbered[2]) + 1}" if numbered else f"{split.slug[:48]}-2"


@transaction.atomic
def request_next_season(split: Split, *, actor: User, reason: str = "") -> None:
    _check_successor(split)
    audit.record(actor=actor, act="request next season", subject=split, reason=reason)
    request_job(NEXT_SEASON, split.slug)


def make_requested_season(slug: str) -> None:
    start_next_season(Split.objects.get(slug=slug), actor=None)


def start_next_season(
    split: Split,
    *,
    actor: User | None,
    reason: str = "",
    progress: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> Split:
    """Makes a split of the same size and options from a new secret seed. Safe to repeat, and to interrupt."""
    _check_successor(split)
    slug, splits, track = successor_of(split), split_store(), split.track
    if slug not in splits.slugs():
        recipe, seeds = (
            splits.manifest(split.slug).recipe,
            secret_task_seeds(split.task_count),
        )
        source = partial(track.generate_tasks, seeds, options=recipe.options if recipe else {})
        splits.add(slug, track, source, hidden=True, progress=progress)
    with transaction.atomic():
        successor = index_split(splits.manifest(slug))
        if not successor.submissions.exists():
            audit.record(actor=actor, act="start season", subject=successor, reason=reason)
        submit_baselines(successor)
        retire_split(split, actor=actor, reason=f"Followed by {slug}.")
    return successor


def _check_successor(split: Split) -> None:
    splits, slug = split_store(), successor_of(split)
    if not splits.manifest(split.slug).hidden:
        raise ConflictError(f"{split} was never hidden, so it has no seasons.")
    if slug in splits.slugs() and not ((m := splits.manifest(slug)).hidden and m.track == split.track_name):
        raise ConflictError(f"The next season would be {slug}, but another split has that name.")
    if Split.objects.filter(slug=slug, retired_at__isnull=False).exists():
        raise ConflictError(f"{split} was followed by {slug} already. Start from the latest season.")
