"""All staff can ban and grant quota. Only superusers can edit an account, and so give or take rights."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from leaderboard.admin.base import Act, ActingAdmin, ReasonForm
from leaderboard.models import Split, User
from leaderboard.services import moderating
from leaderboard.services.audit import record

# An account is a reader, staff or a superuser. Groups and permissions would promise more than they do.
admin.site.unregister(Group)


class GrantForm(ReasonForm):
    split = forms.ModelChoiceField(Split.objects.filter(retired_at=None))
    runs = forms.IntegerField(min_value=1, max_value=moderating.MAX_GRANT, initial=1)
    field_order = ("split", "runs")


@admin.register(User)
class AccountAdmin(ActingAdmin, UserAdmin[User]):
    list_display = ("username", "email", "team", "is_active", "is_staff", "date_joined")
    list_filter = ("is_active", "is_staff", "is_superuser")
    list_select_related = ("team",)
    filter_horizontal = ()
    readonly_fields = ("team", "is_active", "last_login", "date_joined")
    acts = (
        Act(
            "grant",
            "Grant quota",
            "More runs on one split, for this calendar month (UTC). A team shares them.",
            lambda actor, user, **grant: moderating.grant_quota(actor=actor, user=user, **grant),
            form=GrantForm,
        ),
        Act(
            "ban",
            "Ban",
            "Sign-in, sessions and tokens stop working. Open runs are paused and their keys erased. Every "
            "reply is kept. Finished runs stay on the boards until you hide or disqualify them.",
            lambda actor, user, reason: moderating.ban(actor=actor, user=user, reason=reason),
            applies=lambda user: user.is_active,
        ),
        Act(
            "lift_ban",
            "Lift the ban",
            "Sign-in and tokens work again, and the owner can resume paused runs with their keys.",
            lambda actor, user, reason: moderating.lift_ban(actor=actor, user=user, reason=reason),
            applies=lambda user: not user.is_active,
        ),
    )

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        if not obj:
            return self.add_fieldsets
        password = ("password",) if request.user.is_superuser else ()
        return (
            (None, {"fields": ("username", *password, "first_name", "last_name", "email", "team")}),
            ("Rights", {"fields": ("is_active", "is_staff", "is_superuser")}),
            ("Dates", {"fields": ("last_login", "date_joined")}),
        )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.is_superuser

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if change:  # and only what was edited, or a ban that came meanwhile would be undone
            obj.save(update_fields=form.changed_data)
            edits = {name: [form.initial[name], getattr(obj, name)] for name in form.changed_data}
            _record(request, "edit account", obj, **edits)
        else:
            obj.save()
            _record(request, "add account", obj)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        _record(request, "delete account", obj)
        obj.delete()

    @transaction.atomic
    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        before = self.get_object(request, id)
        response = super().user_change_password(request, id, form_url)
        if before and not User.objects.filter(pk=before.pk, password=before.password).exists():
            _record(request, "set password", before)
        return response


def _record(request: HttpRequest, act: str, user: User, **edits: Any) -> None:
    assert isinstance(request.user, User)
    record(actor=request.user, act=act, subject=user, **edits)
