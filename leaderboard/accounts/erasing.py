"""Erasing what deleted accounts leave behind. A job does it, which may be killed at any point."""

from uuid import UUID

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet

from leaderboard.accounts.discarding import delete_discarded, discard_files_of
from leaderboard.background.jobs import WHEN_IDLE, request_job
from leaderboard.base import database_file
from leaderboard.base.locks import KEEPING_BLOBS, alone_in
from leaderboard.base.storage import split_store
from leaderboard.models import Discard, ErasedRun, Job, Submission, Task, Turn, Upload, User
from leaderboard.models.episodes import State
from leaderboard.models.submissions import OPEN, Cause, Status
from leaderboard.runs.orphans import abandoned_runs
from leaderboard.runs.status import lock_split, lock_submission, set_status

ERASE = "erase"
TURNS_AT_ONCE = 20


def abandon(submission: Submission) -> None:
    """For a locked run that no account owns any more. Unless it is published, the job will erase it."""
    submission.share_token = None
    submission.save(update_fields=["share_token"])
    if submission.is_open:
        set_status(submission, Status.CANCELLED, Cause.OWNER, "Its owner's account was deleted.")


def request_erasure() -> None:
    request_job(ERASE, "deleted accounts", priority=WHEN_IDLE)


def request_missed_erasure() -> None:
    """Requests the job again, for runs that were still stopping last time or whose team has emptied since."""
    if (_erasable().exists() or Discard.objects.exists()) and not Job.objects.filter(kind=ERASE).exists():
        request_erasure()


def erase_abandoned(subject: str) -> None:
    with alone_in(KEEPING_BLOBS):
        runs = list(_erasable().values_list("id", flat=True))
        _erase_files(runs)  # first, since only the rows know of them
        for submission_id in runs:
            _erase_turns(submission_id)
            _erase_run(submission_id)
        delete_discarded()
    _erase_sessions()
    database_file.shrink()


def _erasable() -> QuerySet[Submission]:
    return abandoned_runs().exclude(status__in=OPEN).exclude(episodes__state=State.RUNNING)


def _erase_files(runs: list[UUID]) -> None:
    """A new upload's files are marked with its owner, so no other upload can start to share one of these."""
    files = Upload.objects.values_list("file_digests", flat=True)
    if unused := {digest for by_path in files.filter(pk__in=runs) for digest in by_path.values()}:
        for by_path in files.exclude(pk__in=runs).iterator(100):
            unused.difference_update(by_path.values())
    for digest in unused:
        split_store().blobs.delete(digest)


def _erase_turns(submission_id: UUID) -> None:
    """Deletes a few turns at a time, since SQLite has one write lock, and paid replies wait for it."""
    turns = Turn.objects.filter(episode__submission__in=_erasable().filter(pk=submission_id))
    while batch := list(turns.values_list("id", flat=True)[:TURNS_AT_ONCE]):
        Turn.objects.filter(pk__in=batch).only("id").delete()


@transaction.atomic
def _erase_run(submission_id: UUID) -> None:
    if not _erasable().filter(pk=submission_id).exists():
        return
    run = lock_submission(submission_id)
    lock_split(run.split_id)
    counted = ("owner_id", "team_id", "split_id", "created_at", "attempt", "uses_quota")
    ErasedRun.objects.create(**{name: getattr(run, name) for name in counted})
    own_tasks = list(Task.objects.filter(split=None, episode__submission=run).values_list("id", flat=True))
    Job.objects.filter(subject=str(run.pk)).delete()
    discard_files_of(run)
    run.episodes.only("id").delete()  # without reading their answers
    run.delete()
    Task.objects.filter(pk__in=own_tasks).delete()


def _erase_sessions() -> None:
    """Deletes the sessions of deleted accounts. A session names its account only inside its encoded data."""
    deleted = {str(pk) for pk in User.objects.filter(deleted_at__isnull=False).values_list("id", flat=True)}
    sessions = Session.objects.iterator()
    for key in [each.pk for each in sessions if each.get_decoded().get(SESSION_KEY) in deleted]:
        Session.objects.filter(pk=key).delete()
