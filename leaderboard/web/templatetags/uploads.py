from django import template

from benchmark.dialogue import Json
from leaderboard.models import Submission

register = template.Library()


@register.inclusion_tag("_upload_report.html")
def upload_report(submission: Submission) -> Json:
    """Empty for a run that was not uploaded.

    Uploads are on public splits, so any viewer may see the report.
    """
    if not submission.is_upload:
        return {}
    report = submission.upload.report
    return {
        "submission": submission,
        "report": report,
        "unlisted": report.finding_count - len(report.findings),
    }
