from django.contrib import admin

from leaderboard.admin.base import ReadOnlyAdmin
from leaderboard.models import Submission


@admin.register(Submission)
class SubmissionAdmin(ReadOnlyAdmin):
    list_display = ("name", "owner", "split", "status", "cause", "created_at")
    list_filter = ("status", "split")
    list_select_related = ("owner", "split")
    search_fields = ("name", "model", "owner__username")
    exclude = ("sealed_secrets", "request_fingerprint", "share_token")
