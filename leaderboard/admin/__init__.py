"""The admin site. It changes runs, boards and bans through services alone, which keep the audit log."""

from django.contrib import admin

from leaderboard.admin import accounts, audit, splits, submissions

__all__ = ["accounts", "audit", "splits", "submissions"]

admin.site.site_header = "Scout"
