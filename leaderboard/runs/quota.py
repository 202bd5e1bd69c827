"""Letting a run in: quota and attempt numbers, which a team's members and a mailbox's accounts share."""

from datetime import datetime

from leaderboard.base.errors import ConflictError, NotAllowedError, QuotaError
from leaderboard.models import Mailbox, Split, Team, User
from leaderboard.runs.hidden_access import may_run_hidden, what_hidden_runs_need
from leaderboard.runs.quota_use import attempts_of, pool_of, quota_of


def lock_account(*users: User) -> None:
    """Requests of one account, team or mailbox take turns from here until their transactions end."""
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
        raise ConflictError(f"The split {split.slug} is retired, and takes no more submissions.")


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
