"""Deleting an account. Its row stays, emptied, so that published runs and used quota still have an owner."""

from django.contrib.admin.models import LogEntry
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from leaderboard.errors import ConflictError
from leaderboard.models import Notice, Submission, User
from leaderboard.models.submissions import OPEN, Cause, Status
from leaderboard.selectors.deleting import team_keeps
from leaderboard.services.audit import record
from leaderboard.services.erasing import request_erasure
from leaderboard.services.quota import lock_account
from leaderboard.services.standings import sync_standings
from leaderboard.services.status import lock_submission, set_status
from leaderboard.services.teams import remove_member

TEAM_MAY_RESUME = (
    "The account that started this run was deleted, and its key erased. Every reply is kept: anyone in the "
    "team can resume the run with a key of their own."
)


@transaction.atomic
def delete_account(*, actor: User, user: User, reason: str = "") -> None:
    """From the commit on, nothing signs in to it or spends for it. A job then erases its private runs."""
    lock_account(user)
    user.refresh_from_db()
    _check_deletable(actor, user)
    if actor != user:
        record(actor=actor, act="delete account", subject=user, reason=reason)
    if team_id := user.team_id:
        remove_member(user=user, member_id=user.pk)
    if not user.is_active:
        user.mailboxes.update(barred=True)
    for related in (user.tokens.all(), Notice.objects.filter(submission__owner=user), _admin_history(user)):
        related.delete()
    user.user_permissions.clear()
    # No account can be given a name with a space in it.
    emptied = User(
        pk=user.pk, username=f"Deleted account {user.pk}", is_active=False, deleted_at=timezone.now()
    )
    emptied.set_unusable_password()
    emptied.save()
    if actor == user:  # The log cannot forget, so it is not told the name.
        record(actor=emptied, act="delete account", subject=emptied)
    runs = Q(owner=emptied)
    if team_id and not User.objects.filter(team=team_id).exists():
        # They may go on with this account's key, and nobody is left who could stop them.
        runs |= Q(team=team_id, owner__deleted_at__isnull=False, status__in=OPEN)
    for submission_id in list(Submission.objects.filter(runs).order_by("id").values_list("id", flat=True)):
        _leave(lock_submission(submission_id))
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
    submission.sealed_secrets = submission.idempotency_key = submission.request_fingerprint = ""
    if not team_keeps(submission):
        submission.share_token = None
        if submission.is_open:
            set_status(submission, Status.CANCELLED, Cause.OWNER, "Its owner's account was deleted.")
    elif submission.is_open and not submission.is_upload:
        set_status(submission, Status.PAUSED, Cause.OWNER, TEAM_MAY_RESUME)
    submission.save()
    sync_standings(submission)
