"""Runs on a split in a calendar month, UTC. A team counts as one account."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, Q, QuerySet, Sum

from leaderboard.models import QuotaGrant, Split, Submission, User


@dataclass(frozen=True, slots=True)
class Quota:
    used: int
    limit: int
    renews_at: datetime

    @property
    def left(self) -> int:
        return max(self.limit - self.used, 0)


def pooled_runs(user: User) -> QuerySet[Submission]:
    """What members ran before they joined counts too, or founding a team would wipe the slate."""
    return Submission.objects.filter(Q(owner__in=_pool(user)) | Q(team__in=_team_of(user)))


def quota_of(user: User, split: Split, *, at: datetime) -> Quota:
    return quotas_of(user, [split], at=at)[split]


def quotas_of(user: User, splits: Sequence[Split], *, at: datetime) -> dict[Split, Quota]:
    start = at.astimezone(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    end = (start + timedelta(days=32)).replace(day=1)
    counted = Q(created_at__gte=start, created_at__lt=end, split__in=splits)
    runs = pooled_runs(user).filter(counted, uses_quota=True)
    grants = QuotaGrant.objects.filter(counted, user__in=_pool(user))
    used = dict(runs.values_list("split").annotate(Count("id")))
    granted = dict(grants.values_list("split").annotate(Sum("runs")))
    return {s: Quota(used.get(s.pk, 0), _allowance(s) + granted.get(s.pk, 0), end) for s in splits}


def _allowance(split: Split) -> int:
    return settings.SCOUT_HIDDEN_RUNS_PER_MONTH if split.hidden else settings.SCOUT_PUBLIC_RUNS_PER_MONTH


def _pool(user: User) -> QuerySet[User]:
    return User.objects.filter(Q(pk=user.pk) | Q(team__in=_team_of(user)))


def _team_of(user: User) -> QuerySet[User, Any]:
    """As a subquery: a join on members would read every account."""
    return User.objects.filter(pk=user.pk).values("team")
