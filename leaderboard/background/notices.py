"""News for an account. A notice is saved with the change that causes it, and a job mails it."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.urls import reverse

from leaderboard.background.jobs import request_job
from leaderboard.base import mail
from leaderboard.models import Notice, Submission, User

SEND_NOTICE = "send_notice"
FIRST_RETRY = timedelta(minutes=1)  # so that the tries outlast a mail server's restart


def notify(submission: Submission, *, headline: str, detail: str, skip: User | None = None) -> None:
    """Tells all who can act on the run: its owner and its team."""
    if not (settings.SCOUT_SENDS_MAIL and submission.owner_id):
        return
    subject = f"{submission.name} on {submission.split}: {headline}"
    link = settings.SCOUT_PUBLIC_URL + reverse("own_run", args=[submission.pk])
    body = "\n\n".join(filter(None, [detail, submission.lapse_warning, link]))
    team = Q(team=submission.team_id, is_active=True) if submission.team_id else Q()
    for user in User.objects.filter(Q(pk=submission.owner_id) | team):
        if user != skip:
            tell(user, subject=subject, body=body)


@transaction.atomic
def tell(user: User, *, subject: str, body: str) -> None:
    if _takes_notices(user):
        request_job(SEND_NOTICE, Notice.objects.create(user=user, subject=f"Scout: {subject}", body=body).pk)


def send_notice(notice_id: str) -> None:
    if notice := Notice.objects.select_related("user").filter(pk=notice_id).first():
        if _takes_notices(notice.user):  # The address may have changed since.
            mail.send(to=notice.user.email, subject=notice.subject, body=notice.body)
        notice.delete()


def _takes_notices(user: User) -> bool:
    """No mail goes to an address that a new account has merely typed, since it could be anyone's."""
    trusted = user.approved or user.is_staff or user.email_is_confirmed
    return settings.SCOUT_SENDS_MAIL and trusted and mail.is_deliverable(user.email)
