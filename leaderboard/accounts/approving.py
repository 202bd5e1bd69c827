"""Giving an account access to hidden splits: by a confirmed email address, or by an admin's approval."""

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.urls import reverse

from leaderboard.audit import record
from leaderboard.background.notices import tell
from leaderboard.base import mail, rate_limits
from leaderboard.base.errors import ConflictError
from leaderboard.models import Mailbox, User
from leaderboard.runs.hidden_access import may_run_hidden, what_hidden_runs_need
from leaderboard.runs.mailboxes import mailbox_digest
from leaderboard.runs.quota import lock_account
from scenes.base.errors import InputError


class _Links(PasswordResetTokenGenerator):
    """A link is for one account and one address, and lasts as long as a link that resets a password.

    Django's generator has no public way to say what a token covers, so this overrides a private method.
    """

    key_salt = "scout.confirm-email"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{user.pk} {user.email} {timestamp}"


def send_confirmation(*, user: User) -> None:
    if not (settings.SCOUT_SENDS_MAIL and user.email):
        raise ConflictError("There is no address to confirm, or this site sends no mail.")
    rate_limits.MAIL_ACCOUNT.take(user.pk)
    rate_limits.MAILBOX.take(mailbox_digest(user.email))
    link = settings.SCOUT_PUBLIC_URL + reverse("email_confirm", args=[_Links().make_token(user)])
    # The mail holds no text that the account wrote, since anyone may have it sent to anyone.
    body = render_to_string("accounts/confirm_email.txt", {"link": link})
    mail.send(to=user.email, subject="Scout: confirm your email address", body=body)


@transaction.atomic
def confirm_email(*, user: User, token: str) -> None:
    lock_account(user)
    user.refresh_from_db()
    if not (user.email and _Links().check_token(user, token)):
        raise InputError(
            f"This link has expired, or is not for {user.username} at their present address. "
            "Sign in to the account that asked for it, or ask for a new one."
        )
    user.mailboxes.add(Mailbox.objects.get_or_create(digest=mailbox_digest(user.email))[0])
    User.objects.filter(pk=user.pk).update(confirmed_email=user.email)


def ask_for_approval(*, user: User, request: str) -> None:
    User.objects.filter(pk=user.pk, approved=False, deleted_at=None).update(
        approval_request=request, approval_refused=False
    )


@transaction.atomic
def approve(*, actor: User, user: User) -> None:
    if not User.objects.filter(pk=user.pk, approved=False, is_active=True).update(
        approved=True, approval_request="", approval_refused=False
    ):
        raise ConflictError("This account is approved already, or banned.")
    record(actor=actor, act="approve account", subject=user)
    if user.email_is_confirmed:
        body = f"You can now run models on the hidden splits: {settings.SCOUT_PUBLIC_URL}{reverse('submit')}"
        tell(user, subject="your account is approved", body=body)


@transaction.atomic
def refuse_approval(*, actor: User, user: User, reason: str) -> None:
    """Turns a request down, or takes an approval back. Runs that are under way go on."""
    asked_or_approved = User.objects.filter(Q(approved=True) | Q(approval_request__gt=""), pk=user.pk)
    if asked_or_approved.update(approved=False, approval_request="", approval_refused=True):
        user.refresh_from_db()
        if not may_run_hidden(user):
            tell(user, subject="your account is not approved", body=what_hidden_runs_need(user))
    record(actor=actor, act="refuse approval", subject=user, reason=reason)
