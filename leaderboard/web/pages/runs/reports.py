from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from leaderboard.base.errors import QuotaError
from leaderboard.models import Report, User
from leaderboard.models.oversight import MAX_REPORT_LENGTH
from leaderboard.moderation.reasons import Audience
from leaderboard.moderation.reports import file_report
from leaderboard.runs.access import viewer_of, visible_to

EARLIER_SHOWN = 20


class Lines(forms.CharField):
    def to_python(self, value: Any) -> Any:
        # A browser counts a line break as one character, and sends it as two.
        return super().to_python(value and value.replace("\r\n", "\n"))


class ReportForm(forms.Form):
    text = Lines(
        label="What is wrong with this run?",
        max_length=MAX_REPORT_LENGTH,
        widget=forms.Textarea({"rows": 7}),
        help_text=f"{Audience.REPORTER} At most {MAX_REPORT_LENGTH:,} characters.",
    )


def report(request: HttpRequest, pk: UUID) -> HttpResponse:
    submission = get_object_or_404(visible_to(viewer_of(request)), pk=pk)
    reporter = request.user if isinstance(request.user, User) else None
    form = ReportForm(request.POST if request.method == "POST" else None)
    status = 400 if form.is_bound else 200
    if form.is_valid():
        try:
            return redirect(file_report(reporter=reporter, submission=submission, **form.cleaned_data))
        except QuotaError as error:
            form.add_error(None, str(error))
            status = 429
    earlier = reporter.reports.filter(submission=submission)[:EARLIER_SHOWN] if reporter else ()
    context = {"submission": submission, "form": form, "earlier": earlier}
    return render(request, "report.html", context, status=status)


def answer(request: HttpRequest, pk: UUID) -> HttpResponse:
    filed = get_object_or_404(Report, pk=pk)
    # The run may have been hidden or withdrawn since.
    submission = visible_to(viewer_of(request)).filter(pk=filed.submission_id).first()
    return render(request, "report_answer.html", {"report": filed, "submission": submission})
