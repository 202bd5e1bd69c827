"""The job that makes a run's tasks, between its preflight and its first episode.

The run's episodes are held from the start, each on a task that has no digest yet. So the job may be killed or
repeated: it fills in those that are still empty, and then starts the run.
"""

import time
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from benchmark.splits.dealing import Dealer, DealtTask
from leaderboard.accounts.discarding import discard
from leaderboard.background.jobs import request_job
from leaderboard.base import disk_space, wakeups
from leaderboard.base.storage import split_store
from leaderboard.models import Submission, Task, TaskFile
from leaderboard.models.submissions import ACTIVE, BASELINES_OF, DEAL, Cause, Status
from leaderboard.queue.starting import start_run
from leaderboard.runs.quota import lock_account
from leaderboard.runs.status import fail_by_our_fault, lock_submission, set_status
from leaderboard.runs.storing import count_stored
from leaderboard.splits.files import manifest_of
from scenes.base.errors import NotInstalledError

TURN_S = 3.0  # Then the job goes to the back of the line, so that no deal waits for the whole of another.
NEW_GENERATOR = (
    "The site was upgraded before all of this run's tasks were made, and cannot make this season's any more. "
    "The run does not count against your quota. Submit it to {series} again, for the new season."
)


def deal(subject: str) -> None:
    if not (runs := _waiting(subject)):
        return
    run, until = runs[0], time.monotonic() + TURN_S
    if empty := list(run.tasks().filter(digest="")):
        pinned, installed = run.split.generator_version or 0, run.split.track.generator_version
        if installed < pinned:
            raise NotInstalledError(f"{run.split} needs version {pinned} of its generator.")
        if installed > pinned:
            for each in runs:
                _end_with_its_season(each)
            return
        dealer = Dealer(manifest_of(run.split))
        for task in empty:
            if task is not empty[0] and time.monotonic() > until:
                request_job(DEAL, subject)
                return
            disk_space.require_space()
            _store(run, task, dealer.task_at(task.name))
    for each in runs:
        _start(each)


def give_up(subject: str) -> None:
    for run in _waiting(subject):
        with transaction.atomic():
            fail_by_our_fault(lock_submission(run.pk), "The run's tasks could not be made.")


def _waiting(subject: str) -> Sequence[Submission]:
    """One run, or a split's baselines. A run that has been paused asks again when it is resumed."""
    runs: QuerySet[Submission] = Submission.objects.filter(status__in=ACTIVE).select_related("split", "owner")
    if subject.startswith(BASELINES_OF):
        runs = runs.filter(split=int(subject.removeprefix(BASELINES_OF)), owner=None)
    else:
        runs = runs.filter(pk=subject)
    return [run for run in runs.order_by("created_at") if run.awaits_deal]


def _store(run: Submission, task: Task, dealt: DealtTask) -> None:
    blobs = split_store().blobs
    blobs.put_many(dealt.files.values())
    _record(run, task, dealt)
    # An erased run may have shared a file, which was deleted with it before these rows named it.
    blobs.put_many(dealt.files[digest] for digest in blobs.lacking(dealt.files))


@transaction.atomic
def _record(run: Submission, task: Task, dealt: DealtTask) -> None:
    """The first task for a place stands, since a stale copy of the job may be dealing too."""
    locked = Submission.objects.select_for_update(no_key=True).filter(pk=run.pk).first()
    if not (locked and Task.objects.filter(pk=task.pk, digest="").update(digest=dealt.digest)):
        discard(dealt.files)
        return
    TaskFile.objects.bulk_create(TaskFile(task=task, digest=digest) for digest in dealt.files)
    count_stored(locked, sum(map(len, dealt.files.values())))


@transaction.atomic
def _start(run: Submission) -> None:
    if run.owner:
        lock_account(run.owner)
    if (locked := lock_submission(run.pk)).awaits_deal and not locked.tasks().filter(digest="").exists():
        start_run(locked)
        wakeups.wake_on_commit(wakeups.PLAY)


@transaction.atomic
def _end_with_its_season(run: Submission) -> None:
    if (locked := lock_submission(run.pk)).is_open:
        set_status(locked, Status.FAILED, Cause.SEASON, NEW_GENERATOR.format(series=run.split.series))
