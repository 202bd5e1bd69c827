from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.installation.operations import FAILURES_SHOWN_FOR, STUCK_AFTER, operations
from leaderboard.installation.waiting import Waits
from leaderboard.models import Heartbeat, Job
from leaderboard.moderation.retrying import retry_failed_job
from leaderboard.web.admin.base import Act, ActForm, ReadOnlyAdmin


@admin.register(Heartbeat)
class OperationsAdmin(ReadOnlyAdmin):
    """The page stands in for a list of workers, which gives it a place in the site's menus."""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        now = operations()
        runs = (
            (
                "Queued runs that no live worker can draw",
                "Start a worker with the split's look.",
                now.undrawable,
            ),
            (
                "Stuck runs",
                f"No reply has come for {STUCK_AFTER.total_seconds() / 60:.0f} minutes. "
                "If the endpoint is back, open the run and send its requests again.",
                now.stuck,
            ),
            (
                "Runs that failed by the site's fault",
                f"Of the last {FAILURES_SHOWN_FOR.days} days. The workers' logs say why. "
                "Mend the cause, or leave a broken task out, and then retry the run.",
                now.failed,
            ),
            ("Paused runs", "Most wait for their owners. Staff can resume one after an outage.", now.paused),
        )
        waits = Waits()
        lists = [
            (heading, advice, found, [(run, run.reason or waits.reason(run)) for run in found.oldest])
            for heading, advice, found in runs
        ]
        context = {"title": "Operations", "now": now, "lists": lists}
        return render(request, "admin/operations.html", self.admin_site.each_context(request) | context)


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ("kind", "subject", "failed", "tries", "created_at")
    list_filter = ("failed",)
    exclude = ("lease_token",)
    acts = (
        Act(
            "retry",
            "Try again",
            "The workers' logs say why it failed.",
            lambda actor, job: retry_failed_job(actor=actor, job=job),
            form=ActForm,
            applies=lambda job: job.failed,
        ),
    )
