"""Starting a run on its split's tasks, once it has passed its preflight."""

from collections.abc import Sequence
from random import SystemRandom

import msgspec

from leaderboard.models import Episode, Submission, Task
from leaderboard.models.episodes import State
from leaderboard.runs.quota import next_attempt
from scenes.blobs import Digest


def start_run(submission: Submission, *, controls: Sequence[Digest]) -> None:
    """Call with the account locked, and then the submission."""
    if not (submission.is_open or submission.is_resumable):
        return
    submission.spent = msgspec.to_builtins(submission.spending.restarted())
    if submission.owner:
        submission.attempt = next_attempt(submission.owner, submission.split)
    submission.save(update_fields=["attempt", "spent"])
    tasks = Task.objects.bulk_create(
        Task(name=f"control_{number}", digest=digest) for number, digest in enumerate(controls)
    )
    Episode.objects.bulk_create(
        Episode(submission=submission, task=task, control=True, state=State.HELD) for task in tasks
    )
    held = submission.episodes.filter(state=State.HELD)
    if submission.split.hidden:  # so that a task cannot be recognised by its place in the order
        episodes = list(held.only("id"))
        for episode, position in zip(episodes, _shuffled(len(episodes)), strict=True):
            episode.position = position
        Episode.objects.bulk_update(episodes, ["position"], batch_size=200)
    held.update(state=State.QUEUED)


def _shuffled(count: int) -> list[int]:
    return SystemRandom().sample(range(count), count)
