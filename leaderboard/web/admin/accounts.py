"""All staff can approve, ban and delete accounts. Only superusers can edit one, and so give rights."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from leaderboard.accounts import approving, losses
from leaderboard.accounts.deleting import delete_account
from leaderboard.accounts.names import name_is_taken
from leaderboard.audit import record
from leaderboard.models import Split, User
from leaderboard.moderation import moderating
from leaderboard.runs.hidden_access import awaiting_approval
from leaderboard.web.admin.base import Act, ActForm, ActingAdmin, ReasonForm
from scenes.base.errors import InputError

# An account is a reader, staff or a superuser. Groups and permissions would promise more than they do.
admin.site.unregister(Group)

# These are kept out of the audit log, which can never be erased.
PERSONAL = ("email", "first_name", "last_name")


class GrantForm(ReasonForm):
    split = forms.ModelChoiceField(Split.objects.filter(retired_at=None))
    runs = forms.IntegerField(min_value=1, max_value=moderating.MAX_GRANT, initial=1)
    field_order = ("split", "runs")


class StaffDeleteForm(ReasonForm):
    name = forms.CharField(help_text="Type the account's name to confirm.")

    def clean_name(self) -> None:
        if self.cleaned_data["name"] != self.subjects.get().username:
            raise forms.ValidationError("That is not this account's name.")


class FreeName:
    """Holds the admin site's forms to the names that signing up allows."""

    cleaned_data: dict[str, Any]
    initial: dict[str, Any]

    def clean_username(self) -> str:
        name = str(self.cleaned_data["username"])
        if name.lower() != self.initial.get("username", "").lower() and name_is_taken(name):
            raise forms.ValidationError("An account or a team has this name, in some spelling.")
        return name


class ApprovalFilter(admin.SimpleListFilter):
    title = parameter_name = "approval"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("asked", "Asked for"), ("yes", "Approved"), ("no", "Not approved")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> QuerySet[User]:
        if self.value() == "asked":
            return queryset & awaiting_approval()
        return queryset.filter(approved=self.value() == "yes") if self.value() else queryset


@admin.register(User)
class AccountAdmin(ActingAdmin, UserAdmin[User]):
    list_display = (
        "username",
        "approval",
        "email",
        "confirmed",
        "team",
        "is_active",
        "is_staff",
        "date_joined",
    )
    list_filter = (ApprovalFilter, "is_active", "is_staff", "is_superuser")
    list_select_related = ("team",)
    filter_horizontal = ()
    readonly_fields = (
        "team",
        "confirmed",
        "approved",
        "approval_request",
        "is_active",
        "last_login",
        "date_joined",
    )
    acts = (
        Act(
            "approve",
            "Approve",
            "The account may start runs on hidden splits.",
            lambda actor, user: approving.approve(actor=actor, user=user),
            form=ActForm,
            applies=lambda user: user.is_active and not user.approved,
            at_once=True,
        ),
        Act(
            "refuse",
            "Refuse approval",
            "Turns the request down, or takes the approval back. Runs that are under way go on. Where a "
            "confirmed email address is enough, only a ban keeps the account out.",
            lambda actor, user, reason: approving.refuse_approval(actor=actor, user=user, reason=reason),
            applies=lambda user: user.approved or user.approval_request,
        ),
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
            "Sign-in, sessions and tokens stop working. Its open runs, and teammates' runs on its key, are "
            "paused and their keys erased. Every reply is kept. "
            "Finished runs stay on the boards until you hide or disqualify them.",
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
        Act(
            "delete",
            "Delete",
            "This cannot be undone. The name, email address, tokens, keys and private runs are erased, and "
            "open runs stop. Published runs stay under “Deleted account”, and a team keeps its own. Ban the "
            "account first if its mailbox should not open the hidden splits again.",
            lambda actor, user, reason, name: delete_account(actor=actor, user=user, reason=reason),
            form=StaffDeleteForm,
            facts=losses.of_deleting,
            single=True,
        ),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).filter(deleted_at=None)

    @admin.display(boolean=True)
    def confirmed(self, user: User) -> bool:
        return user.email_is_confirmed

    def approval(self, user: User) -> str:
        if user.approved or not user.is_active:
            return "approved" if user.approved else ""
        button = (
            '<button class="button" name="approve" value="{}" aria-label="Approve {}">Approve</button> {}'
        )
        return format_html(button, user.pk, user, user.approval_request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """A row's own button approves it, and comes back to the list."""
        if not (chosen := request.POST.get("approve")):
            return super().changelist_view(request, extra_context)
        assert isinstance(request.user, User)
        if user := self.get_object(request, chosen):
            try:
                approving.approve(actor=request.user, user=user)
                messages.success(request, f"Approved {user}.")
            except InputError as error:
                messages.error(request, f"{user}: {error}")
        return redirect(request.get_full_path())

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        if not obj:
            return self.add_fieldsets
        password = ("password",) if request.user.is_superuser else ()
        return (
            (None, {"fields": ("username", *password, "first_name", "last_name", "email", "team")}),
            ("Hidden splits", {"fields": ("confirmed", "approved", "approval_request")}),
            ("Rights", {"fields": ("is_active", "is_staff", "is_superuser")}),
            ("Dates", {"fields": ("last_login", "date_joined")}),
        )

    def get_form(self, *arguments: Any, **options: Any) -> Any:
        return type("AccountForm", (FreeName, super().get_form(*arguments, **options)), {})

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False  # Accounts are deleted through the action instead.

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if change:  # Saves only what was edited, or a ban that came meanwhile would be undone.
            obj.save(update_fields=form.changed_data)
            edits = {name: [form.initial[name], getattr(obj, name)] for name in form.changed_data}
            _record(request, "edit account", obj, **edits | dict.fromkeys(edits.keys() & PERSONAL, "changed"))
        else:
            obj.approved = True
            obj.save()
            _record(request, "add account", obj)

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
