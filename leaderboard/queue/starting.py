"""Starting a run once it has passed its preflight, and has its tasks."""

from random import SystemRandom

import msgspec

from leaderboard.models import Episode, Submission
from leaderboard.models.episodes import State
from leaderboard.runs.quota import next_attempt


def start_run(submission: Submission) -> None:
    """Call with the account locked, and then the submission."""
    if not (submission.is_open or submission.is_resumable):
        return
    submission.spent = msgspec.to_builtins(submission.spending.restarted())
    if submission.owner and not submission.attempt:  # It has one if it is dealt anew after a restore.
        submission.attempt = next_attempt(submission.owner, submission.split)
    submission.save(update_fields=["attempt", "spent"])
    held = submission.episodes.filter(state=State.HELD)
    if submission.split.hidden:  # so that neither a task nor its kind can be told from the order
        episodes = list(held.only("id"))
        for episode, position in zip(episodes, _shuffled(len(episodes)), strict=True):
            episode.position = position
        Episode.objects.bulk_update(episodes, ["position"], batch_size=200)
    held.update(state=State.QUEUED)


def _shuffled(count: int) -> list[int]:
    return SystemRandom().sample(range(count), count)
