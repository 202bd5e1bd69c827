from django.http import StreamingHttpResponse

from leaderboard.audit import record
from leaderboard.models import Submission, User
from leaderboard.moderation.evidence import evidence_of


def evidence_response(*, actor: User, submission: Submission, reason: str) -> StreamingHttpResponse:
    """The download that the admin site and the staff API share."""
    record(actor=actor, act="export evidence", subject=submission, reason=reason)
    return StreamingHttpResponse(
        evidence_of(submission),
        content_type="application/jsonl",
        headers={"Content-Disposition": f'attachment; filename="evidence-{submission.pk}.jsonl"'},
    )
