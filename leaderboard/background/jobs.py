"""The queue of jobs: background work other than episodes. The database records which worker holds each."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest, Now

from leaderboard.base import wakeups
from leaderboard.base.clock import lease_end
from leaderboard.models import Job
from leaderboard.models.crashes import ISOLATE_AFTER_CRASHES, ISOLATIONS_AT_A_CLAIM

AWAITED, WHEN_IDLE, LAST = 0, 1, 2  # priorities
MAX_TRIES = 5
TRIES_TO_GIVE_UP = 2  # Giving up may fail too, if only through an outage.
FIRST_RETRY = timedelta(seconds=1)


@transaction.atomic
def request_job(kind: str, subject: object, *, priority: int = AWAITED) -> None:
    """Call it in the transaction that makes the work necessary. Requests that wait together run once."""
    key = {"kind": kind, "subject": str(subject)}
    while not Job.objects.filter(**key).update(requests=F("requests") + 1, tries=0, failed=False):
        if Job.objects.get_or_create(**key, defaults={"priority": priority, "due_at": Now()})[1]:
            break
    wakeups.wake_on_commit(wakeups.WORK)


@transaction.atomic
def request_jobs(kind: str, subjects: Iterable[object], *, priority: int) -> None:
    """`request_job` for thousands of subjects, except that a job which has failed for good stays failed."""
    if wanted := [Job(kind=kind, subject=str(s), priority=priority, due_at=Now()) for s in subjects]:
        # A job that is running now may have read its subject before this change, so it must run again.
        Job.objects.filter(kind=kind, lease_token__isnull=False).update(requests=F("requests") + 1)
        Job.objects.bulk_create(wanted, ignore_conflicts=True, batch_size=500)
        wakeups.wake_on_commit(wakeups.WORK)


def jobs_are_due(kinds: Collection[str]) -> bool:
    return _due().filter(kind__in=kinds).exists()


def claim_job(kinds: Collection[str], *, isolated_too: bool = True) -> Job | None:
    """Claims a job that is new, or whose worker has failed or died. Each claim counts as a try."""
    due = _due() if isolated_too else _due().filter(crashes__lt=ISOLATE_AFTER_CRASHES)
    in_order = due.filter(kind__in=kinds).order_by("-isolations", "priority", "due_at", "id")
    for job_id in in_order.values_list("id", flat=True)[:10]:
        token = uuid4()
        if due.filter(pk=job_id).update(
            lease_token=token, due_at=lease_end(), tries=F("tries") + 1, isolations=ISOLATIONS_AT_A_CLAIM
        ):
            return Job.objects.filter(pk=job_id, lease_token=token).first()
    return None


def renew_jobs(tokens: Collection[UUID | None]) -> None:
    Job.objects.filter(lease_token__in=tokens).update(due_at=lease_end())


def finish_job(job: Job) -> None:
    # Django reads before it deletes, unless nothing depends on the row; here it is one conditional DELETE.
    if not _held(job).filter(requests=job.requests).delete()[0]:
        _release(job, due_at=Now(), tries=0, crashes=0)


def retry_job(job: Job, first_retry: timedelta = FIRST_RETRY) -> None:
    _release(job, due_at=Now() + first_retry * 2 ** (job.tries - 1))


def postpone_job(job: Job, wait: timedelta = FIRST_RETRY) -> None:
    """Requeues a job that the site itself held up, as with a full disk. The try does not count."""
    _release(job, due_at=Now() + wait, tries=Greatest(F("tries") - 1, 0))


def fail_job(job: Job) -> None:
    """A failed job's row stays, for staff to see, until the job is requested again."""
    _held(job).filter(requests=job.requests).update(lease_token=None, due_at=Now(), failed=True, isolations=0)


def _release(job: Job, **changes: object) -> None:
    _held(job).update(lease_token=None, isolations=0, **changes)


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, lease_token=job.lease_token)


def _due() -> QuerySet[Job]:
    return Job.objects.filter(lease_token=None, due_at__lte=Now(), failed=False)
