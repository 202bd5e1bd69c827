"""Email to owners. A notice is saved with the change that causes it, and sent later by a worker."""

from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard import wakeups
from leaderboard.models import Notice, Submission

MAX_ATTEMPTS = 6


def notify(submission: Submission, *, headline: str, detail: str) -> None:
    """Not to an address that a new account has merely typed: it could be anyone's."""
    owner = submission.owner if settings.SCOUT_SENDS_MAIL else None
    if owner and owner.email and (owner.approved or owner.is_staff or owner.email_is_confirmed):
        link = settings.SCOUT_PUBLIC_URL + submission.get_absolute_url()
        Notice.objects.create(
            submission=submission,
            subject=f"Scout: {submission.name} on {submission.split}: {headline}",
            body="\n\n".join(filter(None, [detail, link])),
        )
        wakeups.wake_on_commit(wakeups.SEND_NOTICES)


def notices_are_due() -> bool:
    return _due().exists()


def take_notice() -> tuple[int, EmailMessage] | None:
    """A notice that is due. Unless it is marked sent, it is due again a few minutes later."""
    due = _due()
    for notice in due.select_related("submission__owner").order_by("id")[:10]:
        retry_at = timezone.now() + timedelta(minutes=2**notice.attempts)
        taken = due.filter(pk=notice.pk, attempts=notice.attempts).update(
            attempts=notice.attempts + 1, due_at=retry_at
        )
        if taken and (owner := notice.submission.owner):
            return notice.pk, EmailMessage(notice.subject, notice.body, to=[owner.email])
    return None


def mark_sent(notice_id: int) -> None:
    Notice.objects.filter(pk=notice_id).delete()


def _due() -> QuerySet[Notice]:
    return Notice.objects.filter(due_at__lte=timezone.now(), attempts__lt=MAX_ATTEMPTS)
