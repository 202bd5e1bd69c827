"""Admitting a run: monthly quota (UTC) and attempt numbers, which a team or a mailbox shares."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, Sum

from leaderboard.base.errors import ConflictError, NotAllowedError, QuotaError
from leaderboard.models import ErasedRun, Mailbox, QuotaGrant, Split, Submission, Team, User
from leaderboard.runs.hidden_access import may_run_hidden, what_hidden_runs_need
from leaderboard.splits.listing import open_season_after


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
        """Runs from before a member joined count too, or founding a team would reset the quota."""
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


def lock_account(*users: User) -> None:
    """Makes other requests of the same account, team or mailbox wait until this transaction ends."""
    for user in sorted(users, key=lambda user: user.pk):
        current = User.objects.select_for_update(no_key=True).get(pk=user.pk)
        user.team_id, user.deleted_at, user.is_active = current.team_id, current.deleted_at, current.is_active
    for team_id in sorted({user.team_id for user in users if user.team_id}):
        Team.objects.select_for_update(no_key=True).get(pk=team_id)
    list(Mailbox.objects.select_for_update(no_key=True, of=["self"]).filter(holders__in=users).order_by("id"))


def check_admitted(*, user: User, split: Split) -> None:
    """Call with the account locked, or a run could slip in while it is being deleted."""
    if user.deleted_at:
        raise NotAllowedError("This account has been deleted.")
    if split.hidden and not may_run_hidden(user):
        raise NotAllowedError(what_hidden_runs_need(user))


def check_open(split: Split) -> None:
    if split.retired_at:
        instead = f" Its open season is {season}." if (season := open_season_after(split)) else ""
        raise ConflictError(f"The split {split.slug} is retired, and takes no more submissions.{instead}")


def check_quota(*, user: User, split: Split, at: datetime) -> None:
    """Call with the account locked, and save the submission in the same transaction."""
    if not (quota := quota_of(user, split, at=at)).left:
        alone = "You have" if len(pool_of(user).accounts) == 1 else "The accounts of your mailbox have"
        raise QuotaError(
            f"{'Your team has' if user.team_id else alone} used this month's {quota.limit} runs on "
            f"{split.slug}. The next is allowed at {quota.renews_at:%Y-%m-%d %H:%M} UTC.",
            next_allowed_at=quota.renews_at,
        )


def next_attempt(user: User, split: Split) -> int:
    """Call with the account locked."""
    earlier = attempts_of(user, split)
    return max([len(earlier), *earlier]) + 1
