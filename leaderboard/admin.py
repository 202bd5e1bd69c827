"""Staff manage accounts here. Runs and splits are only shown: they change through services alone."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest

from leaderboard.models import Split, Submission, User

admin.site.site_header = "Scout"
admin.site.register(User, UserAdmin)


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Split)
class SplitAdmin(ReadOnlyAdmin):
    list_display = ("slug", "track_name", "hidden", "task_count")


@admin.register(Submission)
class SubmissionAdmin(ReadOnlyAdmin):
    list_display = ("name", "owner", "split", "status", "cause", "created_at")
    list_filter = ("status", "split")
    list_select_related = ("owner", "split")
    search_fields = ("name", "model", "owner__username")
    exclude = ("sealed_secrets", "request_fingerprint", "share_token")
