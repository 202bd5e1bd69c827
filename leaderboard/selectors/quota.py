"""Runs on a split in a calendar month, UTC. A team counts as one account."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db.models import Q, QuerySet, Sum

from leaderboard.models import QuotaGrant, Split, Submission, User


@dataclass(frozen=True, slots=True)
class Quota:
    used: int
    limit: int
    renews_at: datetime

    @property
    def left(self) -> int:
        return max(self.limit - self.used, 0)


def pooled_runs(user: User, split: Split) -> QuerySet[Submission]:
    """What members ran before they joined counts too, or founding a team would wipe the slate."""
    return split.submissions.filter(Q(owner__in=_pool(user)) | Q(team__members=user)).distinct()


def quota_of(user: User, split: Split, *, at: datetime) -> Quota:
    limit = settings.SCOUT_HIDDEN_RUNS_PER_MONTH if split.hidden else settings.SCOUT_PUBLIC_RUNS_PER_MONTH
    start = at.astimezone(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    end = (start + timedelta(days=32)).replace(day=1)
    this_month = Q(created_at__gte=start, created_at__lt=end)
    grants = QuotaGrant.objects.filter(this_month, split=split, user__in=_pool(user))
    used = pooled_runs(user, split).filter(this_month, uses_quota=True).values("id").count()
    return Quota(used, limit + grants.aggregate(runs=Sum("runs", default=0))["runs"], end)


def _pool(user: User) -> QuerySet[User]:
    return User.objects.filter(Q(pk=user.pk) | Q(team__members=user))
