"""The admin site. It changes runs, boards and bans through services alone, which keep the audit log."""

from django.contrib import admin

from leaderboard.web.admin import accounts, audit, operations, reports, scorings, splits, submissions

__all__ = ["accounts", "audit", "operations", "reports", "scorings", "splits", "submissions"]

admin.site.site_header = admin.site.site_title = "Scout"
admin.site.index_title = "Administration"
