"""An episode gives up its slot between turns, and is due back before its prompt cache expires."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

from leaderboard.models import Episode
from leaderboard.models.episodes import State
from leaderboard.models.submissions import ACTIVE
from leaderboard.queue.leases import Lease, release
from leaderboard.runs.status import lock_submission


@dataclass(frozen=True, slots=True)
class PromptCache:
    left_s: float  # until the next request must be on its way
    turn_s: float  # how long a turn of this account takes
    is_renewed: bool  # by a request under this lease


@transaction.atomic
def yield_slot(lease: Lease, *, cache: PromptCache | None, size_bytes: int, must: bool) -> bool:
    """Returns whether the episode has yielded.

    It is due back after half of its cache's remaining time, and has the other half to find a slot.
    """
    lock_submission(lease.submission.pk)
    if cache and not must and _time_to_return_s(lease, cache.turn_s) > cache.left_s / 2:
        return False
    if not cache:
        release(lease.held())
    elif lease.episode.return_by and not cache.is_renewed:
        release(lease.held(), return_by=lease.episode.return_by, size_bytes=size_bytes)
    else:
        release(lease.held(), return_by=Now() + timedelta(seconds=cache.left_s / 2), size_bytes=size_bytes)
    return True


def _time_to_return_s(lease: Lease, turn_s: float) -> float:
    """Allows for all yielded episodes falling due at once, and taking turns in the account's slots."""
    own = Episode.objects.filter(submission__owner=lease.submission.owner_id, submission__status__in=ACTIVE)
    resting = own.filter(state=State.QUEUED, return_by__isnull=False).count() + 1
    kept = own.filter(state=State.RUNNING).count() - 1
    return math.ceil(resting / max(kept, 1)) * turn_s
