from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from leaderboard.models import Split, Submission, User
from leaderboard.models.submissions import Moderation, Status
from leaderboard.moderation.evidence import SUBMISSION_FIELDS
from leaderboard.moderation.leaving_out import leave_out
from leaderboard.moderation.moderating import moderate
from leaderboard.moderation.reasons import VERDICT_AUDIENCES, Audience
from leaderboard.moderation.retrying import retry_episodes
from leaderboard.queue import rescuing
from leaderboard.rescoring.previews import start_preview
from leaderboard.web.admin.base import Act, ActForm, ReadOnlyAdmin, ReasonForm, admin_url, reason_form
from leaderboard.web.api.evidence import evidence_response
from scenes.base.errors import InputError

SHOWN = ("owner", "team", "split", *SUBMISSION_FIELDS)


def _verdict(verdict: str, label: str, explanation: str) -> Act:
    return Act(
        verdict or "lift_verdict",
        label,
        explanation,
        lambda actor, run, reason: moderate(
            actor=actor, submission_id=run.pk, verdict=verdict, reason=reason
        ),
        form=reason_form(VERDICT_AUDIENCES[verdict]),
        applies=lambda run: run.moderation != verdict,
    )


def _preview(actor: User, runs: QuerySet[Submission]) -> HttpResponse:
    splits = Split.objects.filter(pk__in=runs.values("split"))
    if len(splits) != 1:
        raise InputError("Select the runs of one split at a time.")
    ids = list(runs.values_list("id", flat=True))
    return redirect(admin_url(start_preview(actor=actor, split=splits[0], replayed=ids)))


def _export(actor: User, run: Submission, reason: str) -> StreamingHttpResponse:
    return evidence_response(actor=actor, submission=run, reason=reason)


class LeaveOutForm(ReasonForm):
    def __init__(self, data: Any, *, subjects: QuerySet[Submission]) -> None:
        super().__init__(data, subjects=subjects)
        self.fields["task"] = forms.ChoiceField(choices=subjects.get().tasks().values_list("name", "name"))
        self.order_fields(["task"])


@admin.register(Submission)
class SubmissionAdmin(ReadOnlyAdmin):
    list_display = (
        "name",
        "owner",
        "split",
        "origin",
        "status",
        "cause",
        "moderation",
        "public",
        "created_at",
    )
    list_filter = ("split", "status", "moderation", "origin")
    list_select_related = ("owner", "split")
    search_fields = ("id", "name", "model", "owner__username")
    fields = ("records", *SHOWN)
    acts = (
        Act(
            "rescore",
            "Preview a re-scoring",
            "These runs' answers are rebuilt from their stored turns, with no model call, and scored by the "
            "board's scorer. An upload is replayed from its stored files, and keeps its labels. Readers see "
            "no change until you apply the preview.",
            _preview,
            form=ActForm,
            applies=lambda run: run.status == Status.DONE,
            together=True,
        ),
        _verdict(Moderation.VERIFIED, "Verify", "The row says that staff have checked the run."),
        _verdict(Moderation.DISQUALIFIED, "Disqualify", "The row stays, with the reason and without a rank."),
        _verdict(Moderation.HIDDEN, "Hide", "The run leaves the board. Only its owner and staff can see it."),
        _verdict("", "Lift the verdict", "The run is no longer verified, disqualified or hidden."),
        Act(
            "leave_out",
            "Leave out a faulty task",
            "Only if the task fails `scout scenes check`, which is run on it now. It then no longer counts "
            "for this run, and the row says so. This cannot be undone.",
            lambda actor, run, **given: leave_out(actor=actor, submission_id=run.pk, **given),
            form=LeaveOutForm,
            applies=lambda run: run.split.dealt,
            single=True,
        ),
        Act(
            "resend",
            "Send waiting requests again",
            "For an endpoint that hung and is back. They go to the same address on the same key, if the cap "
            "covers them. Replies to the first ones are still kept, so the owner may pay twice, and is told.",
            lambda actor, run, reason: rescuing.resend_for_owner(
                actor=actor, submission_id=run.pk, reason=reason
            ),
            applies=lambda run: rescuing.calls_a_model(run) and not run.relay,
        ),
        Act(
            "pause",
            "Pause",
            "No more requests are sent, and replies on their way are kept. Its owner or staff can resume it.",
            lambda actor, run, reason: rescuing.pause_for_owner(
                actor=actor, submission_id=run.pk, reason=reason
            ),
            form=reason_form(Audience.TEAM),
            applies=rescuing.calls_a_model,
        ),
        Act(
            "resume",
            "Resume",
            "It goes on at its owner's cost, with the same key, address and cap.",
            lambda actor, run, reason: rescuing.resume_for_owner(
                actor=actor, submission_id=run.pk, reason=reason
            ),
            applies=rescuing.staff_may_resume,
        ),
        Act(
            "retry",
            "Retry failed episodes",
            "They go on from the turn at which they stopped, at the owner's cost. A run that has ended has "
            "no key, so it waits for its owner, off the board. If they cancel it or let it lapse, it is "
            "scored as it stands.",
            lambda actor, run, reason: retry_episodes(actor=actor, submission_id=run.pk, reason=reason),
            applies=lambda run: not (run.is_upload or (run.split.dealt and run.is_final)),
        ),
        Act(
            "export",
            "Export evidence",
            "Every turn, answer, score and staff act, as JSON Lines. It holds no key. For a hidden split it "
            "gives the tasks away, so keep it among staff.",
            _export,
            single=True,
        ),
    )

    def records(self, run: Submission) -> str:
        return format_html(
            '<a href="{}?submission={}">Reports</a> \N{MIDDLE DOT} '
            '<a href="{}?subject_kind=submission&amp;subject_id={}">Audit log</a>',
            *(reverse("admin:leaderboard_report_changelist"), run.pk),
            *(reverse("admin:leaderboard_auditentry_changelist"), run.pk),
        )

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # A filter in the address could spell out a secret field, letter by letter.
        known = lookup.partition("__")[0] in SHOWN
        return known and super().lookup_allowed(lookup, value, request)
