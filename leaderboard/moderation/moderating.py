"""What staff can do to a run or an account. Each act needs a reason, and is in the audit log."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q

from leaderboard.audit import record
from leaderboard.background.notices import notify, tell
from leaderboard.base.errors import ConflictError
from leaderboard.boards.standings import sync_standings
from leaderboard.models import QuotaGrant, Split, Submission, User
from leaderboard.models.accounts import BANNED
from leaderboard.models.submissions import OPEN, Cause, Moderation, Status
from leaderboard.moderation.reasons import check_public_words
from leaderboard.runs.access import Viewer, holding_key_of, owns
from leaderboard.runs.keys import erase_keys
from leaderboard.runs.quota import check_open, lock_account
from leaderboard.runs.status import lock_submission, lock_submissions, set_status

MAX_GRANT = 10_000
VERDICT_ACTS = {
    Moderation.HIDDEN.value: "hide",
    Moderation.DISQUALIFIED.value: "disqualify",
    Moderation.VERIFIED.value: "verify",
    "": "lift verdict",
}
OWNER_BANNED = "Its owner's account was banned. Every reply is kept, and any key has been erased."


@transaction.atomic
def moderate(*, actor: User, submission_id: UUID, verdict: str, reason: str) -> None:
    """A run has one verdict at most, and "" lifts it."""
    submission = lock_submission(submission_id)
    check_impartial(actor, submission)
    check_public_words(submission.split, reason)
    if verdict == Moderation.VERIFIED and submission.status != Status.DONE:
        raise ConflictError(f"This run is {submission.status}, so it has no score to verify.")
    record(
        actor=actor, act=VERDICT_ACTS[verdict], subject=submission, reason=reason, was=submission.moderation
    )
    submission.moderation, submission.moderation_reason = verdict, reason if verdict else ""
    submission.save(update_fields=["moderation", "moderation_reason"])
    sync_standings(submission)
    notify(submission, headline=f"{verdict or 'verdict lifted'} by staff", detail=reason)


def check_impartial(actor: User, submission: Submission) -> None:
    if not actor.is_superuser and owns(Viewer(actor), submission):
        raise ConflictError("Staff cannot rule on their own or their team's runs. Ask a colleague.")


@transaction.atomic
def grant_quota(*, actor: User, user: User, split: Split, runs: int, reason: str) -> None:
    check_open(split)
    if not actor.is_superuser and (user == actor or (user.team_id and user.team_id == actor.team_id)):
        raise ConflictError("Staff cannot grant runs to themselves or their team. Ask a colleague.")
    QuotaGrant.objects.create(user=user, split=split, runs=runs)
    record(actor=actor, act="grant quota", subject=user, reason=reason, split=split.slug, runs=runs)


@transaction.atomic
def ban(*, actor: User, user: User, reason: str) -> None:
    """Sessions and tokens are refused from the next request on. The account's runs stay on the boards."""
    _set_active(actor, user, active=False)
    record(actor=actor, act="ban", subject=user, reason=reason)
    tell(user, subject="your account is banned", body=BANNED)
    lock_submissions(Q(owner=user, status__in=OPEN) | holding_key_of(user))
    stop_banned_runs(user)
    erase_keys(user)  # in teammates' runs


@transaction.atomic
def lift_ban(*, actor: User, user: User, reason: str) -> None:
    _set_active(actor, user, active=True)
    record(actor=actor, act="lift ban", subject=user, reason=reason)
    tell(user, subject="your ban is lifted", body="You can sign in again, and resume any paused runs.")


def _set_active(actor: User, user: User, *, active: bool) -> None:
    lock_account(user)
    user.refresh_from_db()
    if user.deleted_at:
        raise ConflictError("This account has been deleted.")
    if user == actor:
        raise ConflictError("You cannot ban your own account.")
    if (user.is_staff or user.is_superuser) and not actor.is_superuser:
        raise ConflictError("Only a superuser can ban staff, or lift their ban.")
    if user.is_active == active:
        raise ConflictError(f"This account is {'not' if active else 'already'} banned.")
    user.is_active = active
    user.save(update_fields=["is_active"])


def stop_banned_runs(user: User | None = None) -> None:
    """Pauses, so that replies on their way still arrive. Cancelling would cut them off."""
    runs = Submission.objects.filter(owner__is_active=False, owner__deleted_at=None, status__in=OPEN)
    runs = (runs.filter(owner=user) if user else runs).exclude(cause=Cause.BAN)
    for submission_id in list(runs.values_list("id", flat=True)):
        with transaction.atomic():
            submission = lock_submission(submission_id)
            if runs.filter(pk=submission_id).exists():
                submission.sealed_secrets = ""
                status = Status.CANCELLED if submission.is_upload else Status.PAUSED
                set_status(submission, status, Cause.BAN, OWNER_BANNED)
