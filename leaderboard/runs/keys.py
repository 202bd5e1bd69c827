"""A run's stored key, headers and URL query. They belong to one account, and go to one address."""

from dataclasses import replace

from django.db.models import Q

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.providers import SELF_HOSTED, provider_name
from benchmark.faults import NeedsOwnerError
from leaderboard.background.notices import notify
from leaderboard.base.errors import NotAllowedError
from leaderboard.models import Submission, User
from leaderboard.models.submissions import Cause, Status
from leaderboard.runs.access import holding_key_of
from leaderboard.runs.status import lock_submissions, set_status
from scenes.base.errors import InputError

KEY_ERASED = (
    "The account that gave this run its key has left the team or been closed, so the key was erased. Every "
    "reply is kept: resume the run with a key of your own."
)


def renewed_endpoint(
    actor: User,
    submission: Submission,
    *,
    api_key: str | None,
    headers: dict[str, str] | None,
    base_url: str | None,
) -> tuple[Endpoint, int | None]:
    """The endpoint to resume with, and the id of the account whose secrets it holds."""
    gives_key = api_key is not None or headers is not None
    takes_over = gives_key and submission.key_owner_id != actor.pk and not submission.relay
    if takes_over and submission.provider == SELF_HOSTED and not base_url:
        raise InputError(
            f"Your key would go to {submission.base_url}, which another account may have chosen. "
            "If you trust that address, give it as base_url too."
        )
    # One account's header could send another's key elsewhere, so the secrets of two are never mixed.
    if takes_over or submission.relay:
        stored = submission.endpoint(with_secrets=False)
    else:
        stored = _unsealed(actor, submission, gives_key=gives_key)
    endpoint = replace(stored, base_url=base_url or stored.base_url)
    if endpoint.host != stored.host and submission.provider != SELF_HOSTED:
        raise InputError(f"This run is labelled {submission.provider}, so its host cannot change.")
    if moved := endpoint.base_url != stored.base_url:  # Another port or path may be another party's server.
        if submission.provider not in (SELF_HOSTED, provider_name(endpoint)):
            raise InputError(f"This run is labelled {submission.provider}, and that address is not theirs.")
        if (stored.api_key or stored.headers) and not gives_key:
            raise InputError(
                "A stored key is never sent to another address. Give the key with the new base_url."
            )
        endpoint = replace(endpoint, api_key="", headers={})
    endpoint = replace(
        endpoint,
        api_key=endpoint.api_key if api_key is None else api_key,
        headers=endpoint.headers if headers is None else headers,
    )
    return endpoint, actor.pk if takes_over or (moved and not submission.relay) else submission.key_owner_id


def _unsealed(actor: User, submission: Submission, *, gives_key: bool) -> Endpoint:
    try:
        stored = submission.endpoint(with_secrets=True)
    except NeedsOwnerError:
        if gives_key:
            return submission.endpoint(with_secrets=False)
        raise InputError(
            'The key is no longer stored. Give api_key and any headers again, or "" if there is none.'
        ) from None
    if stored.secrets and not _shares_key(actor, submission):
        raise NotAllowedError("This run's key is from an account outside your team. Give a key of your own.")
    return stored


def may_use_stored_key(actor: User, submission: Submission) -> bool:
    """Whether `actor` can resume the run without giving a key."""
    try:
        _unsealed(actor, submission, gives_key=False)
    except InputError:
        return False
    return True


def _shares_key(actor: User, submission: Submission) -> bool:
    teammates = User.objects.filter(team__isnull=False, team=actor.team_id)
    return submission.key_owner_id == actor.pk or teammates.filter(pk=submission.key_owner_id or 0).exists()


def erase_keys(user: User, *, only: Q | None = None) -> None:
    """Call with the account locked. The runs are paused, so that replies on their way still arrive."""
    for submission in lock_submissions(holding_key_of(user) & (only or Q())):
        submission.sealed_secrets, submission.key_owner = "", None
        set_status(submission, Status.PAUSED, Cause.OWNER, KEY_ERASED)
        notify(submission, headline=Status.PAUSED, detail=KEY_ERASED, skip=user)
