"""Runs per account and split in a calendar month, UTC."""

from datetime import UTC, datetime, timedelta

from django.conf import settings

from leaderboard.errors import QuotaError
from leaderboard.models import Split, User


def lock_account(user: User) -> None:
    """Two requests of one account take turns from here until their transactions end."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)


def check_quota(*, user: User, split: Split, at: datetime) -> None:
    """Call with the account locked, and save the submission in the same transaction."""
    limit = settings.SCOUT_HIDDEN_RUNS_PER_MONTH if split.hidden else settings.SCOUT_PUBLIC_RUNS_PER_MONTH
    start = at.astimezone(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    end = (start + timedelta(days=32)).replace(day=1)
    runs = user.submissions.filter(split=split, uses_quota=True, created_at__gte=start, created_at__lt=end)
    if runs.count() >= limit:
        raise QuotaError(
            f"You have used this month's {limit} runs on {split.slug}. "
            f"The next is allowed at {end:%Y-%m-%d %H:%M} UTC.",
            next_allowed_at=end,
        )
