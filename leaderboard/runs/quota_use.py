"""Runs on a split in a calendar month, UTC. A team counts as one account, and so does a mailbox."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, Sum

from leaderboard.models import ErasedRun, Mailbox, QuotaGrant, Split, Submission, User


@dataclass(frozen=True, slots=True)
class Quota:
    used: int
    limit: int
    renews_at: datetime

    @property
    def left(self) -> int:
        return max(self.limit - self.used, 0)


@dataclass(frozen=True, slots=True)
class Pool:
    """The accounts that share one quota and one count of attempts."""

    accounts: frozenset[int]
    team_id: int | None

    def runs(self, which: Q, field: str) -> list[Any]:
        """What members ran before they joined counts too, or founding a team would wipe the slate."""
        theirs = Q(owner__in=self.accounts) | (Q(team=self.team_id) if self.team_id else Q())
        kept = Submission.objects.filter(theirs, which).order_by().values_list(field, flat=True)
        erased = ErasedRun.objects.filter(theirs, which).values_list(field, flat=True)
        return list(kept.union(erased, all=True))  # one statement, so a run being erased is counted once


def pool_of(user: User) -> Pool:
    """The team, and every account, deleted or not, that has ever confirmed one of its members' mailboxes."""
    own_team = User.objects.filter(pk=user.pk).values("team")
    teams = dict(User.objects.filter(team__in=own_team).values_list("id", "team"))
    members = {user.pk, *teams}
    mailboxes = Mailbox.objects.filter(holders__in=members)
    holders = User.objects.filter(mailboxes__in=mailboxes).values_list("id", flat=True)
    return Pool(frozenset({*members, *holders}), teams.get(user.pk))


def quota_of(user: User, split: Split, *, at: datetime) -> Quota:
    return quotas_of(user, [split], at=at)[split]


def quotas_of(user: User, splits: Sequence[Split], *, at: datetime) -> dict[Split, Quota]:
    start = at.astimezone(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    end = (start + timedelta(days=32)).replace(day=1)
    counted, pool = Q(created_at__gte=start, created_at__lt=end, split__in=splits), pool_of(user)
    used = Counter(pool.runs(counted & Q(uses_quota=True), "split"))
    grants = QuotaGrant.objects.filter(counted, user__in=pool.accounts)
    granted = dict(grants.values_list("split").annotate(Sum("runs")))
    return {s: Quota(used[s.pk], _allowance(s) + granted.get(s.pk, 0), end) for s in splits}


def attempts_of(user: User, split: Split) -> list[int]:
    return pool_of(user).runs(Q(split=split, attempt__isnull=False), "attempt")


def _allowance(split: Split) -> int:
    return settings.SCOUT_HIDDEN_RUNS_PER_MONTH if split.hidden else settings.SCOUT_PUBLIC_RUNS_PER_MONTH
