from django.contrib import admin

from leaderboard.models import AuditEntry
from leaderboard.web.admin.base import ReadOnlyAdmin


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ("at", "actor", "act", "subject_kind", "subject_name", "reason")
    search_fields = ("actor_name", "act", "subject_name", "=subject_id", "reason")
    sortable_by = ()

    def actor(self, entry: AuditEntry) -> str:
        return entry.actor_name or "(command line)"
