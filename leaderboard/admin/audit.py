from django.contrib import admin

from leaderboard.admin.base import ReadOnlyAdmin
from leaderboard.models import AuditEntry


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ("at", "actor_name", "act", "subject_kind", "subject_name", "reason")
