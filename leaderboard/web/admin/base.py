"""Admin lists that all staff may read, and that offer actions (`Act`) in place of editing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from leaderboard.moderation.reasons import MAX_REASON_LENGTH, Audience
from scenes.base.errors import InputError

NAMES_SHOWN = 20


class ActForm(forms.Form):
    def __init__(self, data: Any, *, subjects: QuerySet[Any]) -> None:
        super().__init__(data)
        self.subjects = subjects


def reason_field(audience: Audience) -> forms.CharField:
    widget = forms.Textarea({"rows": 3, "cols": 70})
    return forms.CharField(max_length=MAX_REASON_LENGTH, widget=widget, help_text=audience.value)


def reason_form(audience: Audience) -> type[ActForm]:
    return type("ReasonForm", (ActForm,), {"reason": reason_field(audience)})


class ReasonForm(ActForm):
    reason = reason_field(Audience.STAFF)


@dataclass(frozen=True)
class Act:
    """An action in a list's menu, and a button on a row's page.

    It shows a form first, and then calls `do`.
    """

    name: str
    label: str
    explanation: str
    # Called for each row with (actor, row, **the form's fields). An InputError is shown to the actor.
    do: Callable[..., HttpResponseBase | None]
    form: type[ActForm] = ReasonForm
    applies: Callable[[Any], object] = lambda row: True  # whether a row's page has the button
    facts: Callable[[Any], list[str]] = lambda row: []  # what to know of a row first, such as what it loses
    single: bool = False  # It takes one row at a time.
    at_once: bool = False  # No form comes first.
    together: bool = False  # `do` is called once, with all the rows.


class ActingAdmin(admin.ModelAdmin[Any]):
    acts: Sequence[Act] = ()
    change_form_template = "admin/row_with_acts.html"
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.is_staff

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return "\0" not in value and super().lookup_allowed(
            lookup, value, request
        )  # PostgreSQL takes no NUL.

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {act.name: (_action(act), act.name, act.label) for act in self.acts}

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if row := context["original"]:
            context["acts"] = [act for act in self.acts if act.applies(row)]
        return super().render_change_form(request, context, *args, **kwargs)


class ReadOnlyAdmin(ActingAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


def admin_url(row: Any) -> str:
    return reverse(f"admin:leaderboard_{row._meta.model_name}_change", args=[row.pk])


def _action(act: Act) -> Callable[..., HttpResponseBase | None]:
    def action(page: ActingAdmin, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponseBase | None:
        count = rows.count()
        if not count or (act.single and count > 1):
            messages.error(request, "Select exactly one." if count else "What was selected is gone.")
            return None
        form = act.form(request.POST if act.at_once or "confirmed" in request.POST else None, subjects=rows)
        if form.is_valid() and (response := _perform(page, act, request, form)):
            return response
        context = {
            "title": act.label,
            "opts": page.opts,
            "act": act,
            "form": form,
            "rows": [(row, act.facts(row)) for row in rows[:NAMES_SHOWN]],
            "more": max(count - NAMES_SHOWN, 0),
            "selected": request.POST.getlist(ACTION_CHECKBOX_NAME),
        }
        return render(request, "admin/act.html", page.admin_site.each_context(request) | context)

    return action


def _perform(page: ActingAdmin, act: Act, request: HttpRequest, form: ActForm) -> HttpResponseBase | None:
    """Returns None if nothing could be done, and then the form says why."""
    done: list[Any] = []
    refusals = []
    for subject in [form.subjects] if act.together else form.subjects:
        try:
            if response := act.do(request.user, subject, **form.cleaned_data):
                return response
            done.append(subject)
        except InputError as error:
            refusals.append(str(error) if act.together or act.single else f"{subject}: {error}")
    if len(refusals) > NAMES_SHOWN:
        refusals[NAMES_SHOWN:] = [f"{len(refusals) - NAMES_SHOWN} more were refused."]
    for refusal in refusals:
        messages.error(request, refusal) if done else form.add_error(None, refusal)
    if not done:
        return None
    messages.success(request, f"{act.label}: done for {done[0] if len(done) == 1 else len(done)}.")
    alone = len(done) == 1 and not act.together and page.get_queryset(request).filter(pk=done[0].pk).exists()
    return redirect(admin_url(done[0]) if alone else request.get_full_path())
