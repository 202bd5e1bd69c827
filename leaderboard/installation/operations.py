"""What an operator must see. Its cost grows with the work in hand, and not with the runs that have ended."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Now
from django.utils import timezone

from leaderboard.base import disk_space
from leaderboard.models import Episode, Heartbeat, Job, Report, Split, Submission, Turn
from leaderboard.models.episodes import State
from leaderboard.models.submissions import ACTIVE, Cause, Status

HEARTBEAT_EVERY = timedelta(seconds=5)
STUCK_AFTER = timedelta(minutes=10)
FAILURES_SHOWN_FOR = timedelta(days=30)
SHOWN = 20


@dataclass(frozen=True, slots=True)
class Depth:
    """Counts of the episodes of active runs. Those that wait for their preflight count as queued."""

    split: str
    look: str
    runs: int
    queued: int
    running: int


@dataclass(frozen=True, slots=True)
class Runs:
    count: int
    oldest: list[Submission]


@dataclass(frozen=True, slots=True)
class Operations:
    queue: list[Depth]
    workers: list[Heartbeat]
    without_space: list[str]  # the processes whose storage is full
    jobs_waiting: int
    failed_job_count: int
    failed_jobs: list[Job]
    outdated_splits: list[Split]  # This release has another version of their scorer, so new runs wait.
    splits_without_track: list[Split]
    unanswered_reports: int
    undrawable: Runs
    stuck: Runs
    paused: Runs
    failed: Runs  # by the site's fault; each has `failed_on`, the task whose episode crashed most, if any did


def live_workers() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=Now() - 4 * HEARTBEAT_EVERY)


def operations() -> Operations:
    workers = list(live_workers().order_by("name"))
    active = Submission.objects.filter(status__in=ACTIVE)
    queued = Episode.objects.filter(submission=OuterRef("pk"), state=State.QUEUED)
    since = timezone.now() - STUCK_AFTER
    replies = Turn.objects.filter(episode__submission=OuterRef("pk"), received_at__gt=since)
    splits = Split.objects.select_related("current_scoring__split")
    failed = Job.objects.filter(failed=True)
    return Operations(
        queue=_queue(),
        workers=workers,
        without_space=["the site"] * (not disk_space.has_space())
        + [w.name for w in workers if not w.has_room],
        jobs_waiting=Job.objects.filter(failed=False).count(),
        failed_job_count=failed.count(),
        failed_jobs=list(failed.order_by("id")[:SHOWN]),
        outdated_splits=[s for s in splits.installed() if s.current_scoring and not s.current_scoring.code],
        splits_without_track=[s for s in splits if not s.is_installed],
        unanswered_reports=Report.objects.filter(answered_at=None).count(),
        undrawable=_runs(active.filter(Exists(queued)).exclude(split__look__in={w.look for w in workers})),
        stuck=_runs(active.filter(~Exists(replies), status_changed_at__lt=since)),
        failed=_runs(_failed_by_our_fault()),
        paused=_runs(Submission.objects.filter(status=Status.PAUSED)),
    )


def _failed_by_our_fault() -> QuerySet[Submission]:
    crashed = Episode.objects.filter(Q(faults__gt=0) | Q(crashes__gt=0), submission=OuterRef("pk"))
    return Submission.objects.filter(
        status=Status.FAILED, cause=Cause.OURS, status_changed_at__gt=timezone.now() - FAILURES_SHOWN_FOR
    ).annotate(failed_on=Subquery(crashed.order_by("-faults", "-crashes").values("task__name")[:1]))


def _queue() -> list[Depth]:
    open_episodes = Episode.objects.filter(
        state__in=(State.HELD, State.QUEUED, State.RUNNING), submission__status__in=ACTIVE
    )
    running = Q(state=State.RUNNING)
    rows = open_episodes.values_list("submission__split__slug", "submission__split__look").annotate(
        runs=Count("submission", distinct=True),
        queued=Count("id", filter=~running),
        running=Count("id", filter=running),
    )
    return [Depth(*row) for row in rows.order_by("submission__split__slug")]


def _runs(runs: QuerySet[Submission]) -> Runs:
    return Runs(
        runs.count(), list(runs.select_related("owner", "split").order_by("status_changed_at")[:SHOWN])
    )
