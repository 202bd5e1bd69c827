"""Letting a run in: quota and attempt numbers, which a team's members share."""

from datetime import datetime

from django.db.models import Count, Max

from leaderboard.errors import ConflictError, QuotaError
from leaderboard.models import Split, Team, User
from leaderboard.selectors.quota import pooled_runs, quota_of


def lock_account(user: User) -> None:
    """Requests of one account or team take turns from here until their transactions end."""
    user.team_id = User.objects.select_for_update(no_key=True).get(pk=user.pk).team_id
    if user.team_id:
        Team.objects.select_for_update(no_key=True).get(pk=user.team_id)


def check_open(split: Split) -> None:
    if split.retired_at:
        raise ConflictError(f"The split {split.slug} is retired, and takes no more submissions.")


def check_quota(*, user: User, split: Split, at: datetime) -> None:
    """Call with the account locked, and save the submission in the same transaction."""
    if not (quota := quota_of(user, split, at=at)).left:
        raise QuotaError(
            f"{'Your team has' if user.team_id else 'You have'} used this month's {quota.limit} runs on "
            f"{split.slug}. The next is allowed at {quota.renews_at:%Y-%m-%d %H:%M} UTC.",
            next_allowed_at=quota.renews_at,
        )


def next_attempt(user: User, split: Split) -> int:
    """Call with the account locked."""
    earlier = (
        pooled_runs(user)
        .filter(split=split)
        .aggregate(count=Count("attempt"), last=Max("attempt", default=0))
    )
    return int(max(earlier.values())) + 1
