"""Leaving a faulty task out of the run that was dealt it. The check decides what is faulty, and not staff."""

from uuid import UUID

import msgspec
from django.db import transaction
from django.utils import timezone

from benchmark.scores.metrics import Tally
from benchmark.splits.checking import faults_of_task
from benchmark.tracks import choose
from leaderboard.audit import record
from leaderboard.background.notices import notify
from leaderboard.base.errors import ConflictError
from leaderboard.base.storage import split_store
from leaderboard.boards.standings import save_standing
from leaderboard.models import RelayRequest, Submission, User
from leaderboard.models.episodes import SetAside, State
from leaderboard.moderation.moderating import check_impartial
from leaderboard.runs.access import run_with_id
from leaderboard.runs.status import lock_split, lock_submission
from leaderboard.splits.files import manifest_of

FAULTS_KEPT = 3


def leave_out(*, actor: User | None, submission_id: UUID, task: str, reason: str) -> None:
    """This cannot be undone. The task is not replaced, since that would be a second draw."""
    run = run_with_id(submission_id)
    if actor:
        check_impartial(actor, run)
    if not run.split.dealt:
        raise ConflictError(f"All runs on {run.split} share its tasks. Leave one out for all by re-scoring.")
    if not (digest := choose(dict(run.tasks().values_list("name", "digest")), task, kind="task")):
        raise ConflictError(f"This run has not been dealt {task} yet.")
    if not (faults := faults_of_task(manifest_of(run.split), split_store().blobs, task, digest)):
        raise ConflictError(f"This run's {task} passes `scout scenes check`, so it counts.")
    with transaction.atomic():
        run = lock_submission(submission_id)
        lock_split(run.split_id)
        _set_aside(run, task, "; ".join(faults[:FAULTS_KEPT]))
        _score_without(run, task)
        record(actor=actor, act="leave out task", subject=run, reason=reason, task=task, faults=len(faults))
        notify(run, headline="a faulty task was left out", detail="It no longer counts, and the row says so.")


def _set_aside(run: Submission, task: str, faults: str) -> None:
    episodes = run.episodes.scored()
    if not episodes.exclude(task__name=task).exists():
        raise ConflictError("At least one task must still count.")
    if not (episode := episodes.filter(task__name=task).only("id").first()):
        raise ConflictError(f"{task} has been left out already.")
    episodes.filter(pk=episode.pk).update(
        set_aside=SetAside.FAULTY, state=State.DONE, reason=faults, stuck=False, lease_token=None
    )
    RelayRequest.objects.filter(episode=episode, taken=False).delete()
    run.tasks_left_out += 1
    run.status_changed_at = timezone.now()  # so that a score which is being worked out is not saved
    run.save(update_fields=["tasks_left_out", "status_changed_at"])


def _score_without(run: Submission, task: str) -> None:
    """Under every scoring, so that no rollback counts the task again."""
    for standing in list(run.standings.select_related("scoring__split")):
        tallies = msgspec.convert(standing.tallies, dict[str, Tally])
        del tallies[task]
        standing.delete()  # A re-scoring that has read the old row then reads the new one.
        save_standing(standing.scoring, run, tallies)
