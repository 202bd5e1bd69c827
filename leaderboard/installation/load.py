"""Totals over the whole site, for monitoring. None is about a score, a task or an account."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, IntegerField, Min, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from leaderboard.models import Job, Submission
from leaderboard.models.submissions import Origin, Status


@dataclass(frozen=True, slots=True)
class Load:
    runs: dict[str, int]  # by status
    replies: int
    run_wait_s: float
    job_wait_s: float


def load() -> Load:
    runs = Submission.objects.order_by()
    # Baselines are left out, since they are meant to wait.
    queued = runs.filter(status=Status.QUEUED).exclude(origin=Origin.BASELINE)
    # Sums each run's stored total, since there are millions of replies.
    replies = Sum(Cast(KT("spent__replies"), IntegerField()), default=0)
    return Load(
        runs=dict.fromkeys(Status.values, 0) | dict(runs.values_list("status").annotate(count=Count("*"))),
        replies=runs.filter(origin=Origin.RUN_HERE).aggregate(count=replies)["count"],
        run_wait_s=_age_s(queued.aggregate(since=Min("status_changed_at"))["since"]),
        job_wait_s=_age_s(Job.objects.filter(failed=False).aggregate(since=Min("due_at"))["since"]),
    )


def _age_s(since: datetime | None) -> float:
    return max(0.0, (timezone.now() - since).total_seconds()) if since else 0.0
