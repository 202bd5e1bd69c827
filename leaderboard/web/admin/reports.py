from django.contrib import admin

from leaderboard.models import Report
from leaderboard.moderation.reasons import Audience
from leaderboard.moderation.reports import answer_report
from leaderboard.web.admin.base import Act, ActForm, ReadOnlyAdmin, reason_field


class AnswerForm(ActForm):
    answer = reason_field(Audience.REPORTER)


@admin.register(Report)
class ReportAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "submission", "reporter", "opening", "answered_at")
    list_filter = (("answered_at", admin.EmptyFieldListFilter),)
    list_select_related = ("submission", "reporter")
    acts = (
        Act(
            "answer",
            "Answer",
            "This changes nothing about the run. To hide or disqualify it, go to its own page.",
            lambda actor, report, answer: answer_report(actor=actor, report=report, answer=answer),
            form=AnswerForm,
        ),
    )

    @admin.display(description="text")
    def opening(self, report: Report) -> str:
        return report.text[:120]
