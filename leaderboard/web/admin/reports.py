from django.contrib import admin

from leaderboard.models import Report
from leaderboard.moderation.reasons import Audience
from leaderboard.moderation.reports import answer_report
from leaderboard.web.admin.base import Act, ActForm, ReadOnlyAdmin, reason_field


class AnswerForm(ActForm):
    answer = reason_field(Audience.REPORTER)


def _exchange(report: Report) -> list[str]:
    earlier = [f"The earlier answer, which yours replaces:\n{report.answer}"] if report.answered_at else []
    return [f"{report.reporter or 'A reader'} wrote:\n{report.text}", *earlier]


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
            facts=_exchange,
        ),
    )

    @admin.display(description="text")
    def opening(self, report: Report) -> str:
        return report.text[:120]
