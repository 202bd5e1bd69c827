from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.models import Scoring, Switch, User
from leaderboard.models.scorings import ScoringStage
from leaderboard.moderation.reasons import Audience
from leaderboard.rescoring.history import all_scorings, compare, destination, named, state_of
from leaderboard.rescoring.previews import discard_preview
from leaderboard.rescoring.switching import plan_apply, plan_rollback, request_switch
from leaderboard.web.admin.base import Act, ActForm, ReadOnlyAdmin, admin_url, reason_form

REFRESH_S = 2


def _switching(plan: Callable[..., Switch]) -> Callable[[User, Scoring, str], HttpResponse]:
    def switch(actor: User, scoring: Scoring, reason: str) -> HttpResponse:
        request_switch(plan(actor=actor, scoring=scoring, reason=reason))
        return redirect(admin_url(scoring))

    return switch


def _the_switch(scoring: Scoring) -> list[str]:
    def rules(each: Scoring | None) -> str:
        return f"{each}, leaving out {', '.join(each.excluded) or 'no task'}" if each else "unchanged"

    now, then = rules(scoring.split.current_scoring), rules(destination(scoring))
    return [f"The board of {scoring.split} now: {now}.", f"Afterwards: {then}."]


@admin.register(Scoring)
class ScoringAdmin(ReadOnlyAdmin):
    change_form_template = "admin/scoring.html"
    list_display = ("__str__", "split", "state", "created_at")
    list_filter = ("split",)
    fields = ("split",)
    acts = (
        Act(
            "apply",
            "Apply",
            "The board switches to this scoring in one step. Runs that ended meanwhile are scored first. "
            "The split's other previews are deleted.",
            _switching(plan_apply),
            form=reason_form(Audience.PUBLIC),
            applies=lambda scoring: scoring.stage == ScoringStage.READY,
            facts=_the_switch,
            single=True,
        ),
        Act(
            "rollback",
            "Roll back",
            "The board goes back to the scoring before. Runs that have ended since are scored by it first. "
            "The split's previews are deleted.",
            _switching(plan_rollback),
            form=reason_form(Audience.PUBLIC),
            applies=lambda scoring: scoring.is_current and scoring.based_on_id,
            facts=_the_switch,
            single=True,
        ),
        Act(
            "discard",
            "Discard",
            "The preview is deleted, and the board stays as it is.",
            lambda actor, scoring: discard_preview(actor=actor, scoring=scoring),
            form=ActForm,
            applies=lambda scoring: scoring.is_preview,
        ),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Scoring]:
        return all_scorings()

    def state(self, scoring: Scoring) -> str:
        return state_of(scoring)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        scoring: Scoring = context["original"]
        target, busy = destination(scoring), state_of(scoring) in ("building", "switching")
        context |= {"title": f"Scoring of {scoring.split}", "state": state_of(scoring), "busy": busy}
        if target:
            comparison, old, new = compare(target), scoring.split.headline.display, target.headline.display
            page = Paginator(comparison.changes, self.list_per_page).get_page(request.GET.get("page"))
            rows = [(change, old(change.old_score), new(change.new_score)) for change in named(list(page))]
            context |= {"target": target, "comparison": comparison, "page": page, "rows": rows}
        response = super().render_change_form(request, context, *args, **kwargs)
        if busy:
            response.headers["Refresh"] = str(REFRESH_S)
        return response
