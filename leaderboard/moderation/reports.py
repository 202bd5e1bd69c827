"""Readers' reports. No address is kept, so readers who have not signed in share one allowance."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.audit import record
from leaderboard.base.errors import QuotaError
from leaderboard.models import Report, Submission, User
from leaderboard.moderation.moderating import check_impartial
from leaderboard.moderation.reasons import check_public_words
from leaderboard.runs.quota import lock_account
from leaderboard.runs.status import lock_submission

WINDOW = timedelta(days=1)
PER_ACCOUNT = 10
UNSIGNED_PER_RUN = 3
UNSIGNED_PER_SITE = 50


@transaction.atomic
def file_report(*, reporter: User | None, submission: Submission, text: str) -> Report:
    recent = Report.objects.filter(reporter=reporter, created_at__gt=timezone.now() - WINDOW)
    if reporter:
        lock_account(reporter)
        _check_limit(recent, PER_ACCOUNT, "An account can send {} reports a day.")
    else:
        lock_submission(submission.pk)
        sign_in = "from readers who have not signed in. Sign in to send yours now."
        _check_limit(
            recent.filter(submission=submission), UNSIGNED_PER_RUN, f"A run takes {{}} a day {sign_in}"
        )
        _check_limit(recent, UNSIGNED_PER_SITE, f"The site takes {{}} reports a day {sign_in}")
    return Report.objects.create(submission=submission, reporter=reporter, text=text)


def _check_limit(recent: QuerySet[Report], limit: int, rule: str) -> None:
    if last := recent.order_by("-created_at")[limit - 1 : limit].first():
        at = last.created_at + WINDOW
        raise QuotaError(
            f"{rule.format(limit)} The next is allowed at {at:%Y-%m-%d %H:%M} UTC.", next_allowed_at=at
        )


@transaction.atomic
def answer_report(*, actor: User, report: Report, answer: str) -> None:
    check_impartial(actor, report.submission)
    check_public_words(report.submission.split, answer)
    report.answer, report.answered_at = answer, timezone.now()
    report.save(update_fields=["answer", "answered_at"])
    record(actor=actor, act="answer report", subject=report.submission, reason=answer, report=str(report.pk))
