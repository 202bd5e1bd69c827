"""Who may start a run on a hidden split. If new accounts were free to make, so would more quota be."""

from django.conf import settings
from django.db.models import Q, QuerySet
from django.urls import reverse

from leaderboard.models import Mailbox, User


def email_is_enough() -> bool:
    return settings.SCOUT_SENDS_MAIL and settings.SCOUT_HIDDEN_RUNS_NEED == "email"


def may_run_hidden(user: User) -> bool:
    return user.approved or user.is_staff or (user.email_is_confirmed and email_would_do(user))


def email_would_do(user: User) -> bool:
    """Whether confirming an email address would give access. Not if a banned account has had the mailbox."""
    banned = Q(barred=True) | Q(holders__is_active=False, holders__deleted_at=None)
    return email_is_enough() and not Mailbox.objects.filter(holders=user).filter(banned).exists()


def what_hidden_runs_need(user: User) -> str:
    """Tells an account without access to hidden splits how to get it."""
    page = settings.SCOUT_PUBLIC_URL + reverse("approval")
    if email_would_do(user):
        need = f"a confirmed email address or an admin's approval. Get either at {page}"
    elif user.approval_request:
        need = "an admin's approval, which you have asked for."
    elif user.approval_refused:
        need = f"an admin's approval, which was refused. You can ask again at {page}"
    else:
        need = f"an admin's approval. Ask for it at {page}"
    return f"Public splits are open to you, but a run on a hidden split needs {need}"


def awaiting_approval() -> QuerySet[User]:
    return User.objects.filter(approval_request__gt="", is_active=True)
