"""Puts the queue into the states that the tests of workers start from."""

from datetime import timedelta

from django.db.models import F

from leaderboard.models import Episode, Job
from leaderboard.queue import crashes, leases
from leaderboard.queue.waiting_line import waiting_line
from scenes.render import DEFAULT_LOOK


def skip_preflights():
    Episode.objects.filter(task=None).update(state="done")
    Episode.objects.filter(state="held").update(state="queued")


def claim():
    return leases.claim(waiting_line(DEFAULT_LOOK), renderer="cpu")


def lose_leases():
    """As when every worker has died, and another has seen it."""
    for held in crashes.holdings():
        crashes.take_back(held)


def step_clock(seconds):
    """Leaves the leases as a step of the database's clock would."""
    Episode.objects.update(lease_expires_at=F("lease_expires_at") - timedelta(seconds=seconds))
    Job.objects.update(due_at=F("due_at") - timedelta(seconds=seconds))
