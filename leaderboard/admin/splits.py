from django.contrib import admin

from leaderboard.admin.base import ReadOnlyAdmin
from leaderboard.models import Split


@admin.register(Split)
class SplitAdmin(ReadOnlyAdmin):
    list_display = ("slug", "track_name", "hidden", "task_count")
