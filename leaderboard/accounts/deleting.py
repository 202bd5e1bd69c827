"""Deleting an account. Its row stays, emptied, so that published runs and used quota still have an owner."""

from django.contrib.admin.models import LogEntry
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from leaderboard.accounts.erasing import abandon, request_erasure
from leaderboard.accounts.teams import remove_member
from leaderboard.audit import record
from leaderboard.base.errors import ConflictError
from leaderboard.boards.standings import sync_standings
from leaderboard.models import Submission, User
from leaderboard.runs.access import holding_key_of
from leaderboard.runs.keys import erase_keys
from leaderboard.runs.orphans import team_keeps
from leaderboard.runs.quota import lock_account
from leaderboard.runs.status import lock_submissions


@transaction.atomic
def delete_account(*, actor: User, user: User, reason: str = "") -> None:
    """Once this commits, nobody can sign in to the account or spend for it. A job erases its private runs."""
    lock_account(user)
    user.refresh_from_db()
    _check_deletable(actor, user)
    if actor != user:
        record(actor=actor, act="delete account", subject=user, reason=reason)
    ownerless = Q(team__members=user, owner__deleted_at__isnull=False)
    # Submissions are locked before any split.
    lock_submissions(Q(owner=user) | holding_key_of(user) | ownerless)
    if user.team_id:
        remove_member(user=user, member_id=user.pk)
    erase_keys(user)
    if not user.is_active:
        user.mailboxes.update(barred=True)
    for related in (user.tokens.all(), user.notices.all(), _admin_history(user)):
        related.delete()
    user.user_permissions.clear()
    # No account can be given a name with a space in it.
    emptied = User(
        pk=user.pk, username=f"Deleted account {user.pk}", is_active=False, deleted_at=timezone.now()
    )
    emptied.set_unusable_password()
    emptied.save()
    if actor == user:  # The audit log can never be erased, so it is not given the name.
        record(actor=emptied, act="delete account", subject=emptied)
    for submission in emptied.submissions.order_by("split_id"):  # the order in which splits are locked
        _leave(submission)
    request_erasure()


def _check_deletable(actor: User, user: User) -> None:
    if user.deleted_at:
        raise ConflictError("This account is deleted already.")
    if (user.is_staff or user.is_superuser) and not (actor == user or actor.is_superuser):
        raise ConflictError("Only a superuser can delete staff.")
    if user.is_superuser and not User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk):
        raise ConflictError("This is the site's only superuser. Make another first.")


def _admin_history(user: User) -> QuerySet[LogEntry]:
    return LogEntry.objects.filter(content_type__model="user", object_id=str(user.pk))


def _leave(submission: Submission) -> None:
    submission.idempotency_key = submission.request_fingerprint = ""
    submission.save(update_fields=["idempotency_key", "request_fingerprint"])
    if not team_keeps(submission):
        abandon(submission)
    sync_standings(submission)
