"""What an owner says of a run, and whom they show it to."""

from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from leaderboard.base.errors import ConflictError
from leaderboard.boards.standings import sync_standings
from leaderboard.models import Submission, User
from leaderboard.runs.acting import lock_own_run


@transaction.atomic
def describe_run(*, actor: User, submission_id: UUID, **details: str | bool) -> None:
    _change(lock_own_run(actor, submission_id), **details)


@transaction.atomic
def publish_run(
    *, actor: User, submission_id: UUID, transcripts: bool | None = None, anonymous: bool | None = None
) -> None:
    """A choice that is not given stays as it is. It also brings back a withdrawn run."""
    submission = lock_own_run(actor, submission_id)
    if not submission.may_be_scored:
        raise ConflictError(f"This run is {submission.status}, so it has no score to publish.")
    if transcripts and submission.split.is_secret:
        raise ConflictError("Transcripts would give away a hidden split's tasks. Publish the scores only.")
    _change(
        submission,
        public=True,
        withdrawn_at=None,
        **_given(public_transcripts=transcripts, anonymous=anonymous),
    )


@transaction.atomic
def share_run(*, actor: User, submission_id: UUID, anonymous: bool | None = None) -> None:
    """Makes a private link. An existing one is kept, since reviewers may already have it."""
    submission = lock_own_run(actor, submission_id)
    token = submission.share_token or uuid4()
    _change(submission, share_token=token, withdrawn_at=None, **_given(anonymous=anonymous))


@transaction.atomic
def revoke_link(*, actor: User, submission_id: UUID) -> None:
    _change(lock_own_run(actor, submission_id), share_token=None)


@transaction.atomic
def withdraw_run(*, actor: User, submission_id: UUID) -> None:
    """Takes a run off the board.

    Nothing is erased, and it still counts as an attempt and against the quota.
    """
    submission = lock_own_run(actor, submission_id)
    when = submission.withdrawn_at or timezone.now()
    _change(submission, withdrawn_at=when, public=False, public_transcripts=False, share_token=None)


def _given(**choices: bool | None) -> dict[str, bool]:
    return {name: choice for name, choice in choices.items() if choice is not None}


def _check_verdict_stays(submission: Submission, fields: dict[str, Any]) -> None:
    """A disqualification is a matter of record, like the claim that it answers."""
    hides = (
        not fields.get("public", True)
        or fields.get("anonymous", False) > submission.anonymous
        or fields.get("name", submission.name) != submission.name
    )
    if hides and submission.is_publicly_disqualified:
        raise ConflictError(
            "Staff have disqualified this published run, so it stays on the board under the same names "
            "until they lift that verdict."
        )


def _change(submission: Submission, **fields: Any) -> None:
    _check_verdict_stays(submission, fields)
    for name, value in fields.items():
        setattr(submission, name, value)
    submission.save(update_fields=list(fields))
    sync_standings(submission)
