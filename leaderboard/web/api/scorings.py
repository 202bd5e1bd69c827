from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from leaderboard.models import Split
from leaderboard.rescoring.history import history
from leaderboard.runs.access import viewer_of
from leaderboard.web.api.outputs import Plain


class EraOutput(Plain):
    since = serializers.DateTimeField()
    change = serializers.CharField(help_text="first, re-scored or rolled back")
    scorer = serializers.CharField()
    version = serializers.IntegerField()
    headline = serializers.CharField(source="headline.key")
    tie_break = serializers.CharField(source="tie_break.key", allow_null=True)
    excluded_count = serializers.IntegerField()
    excluded = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="null while the split's tasks are hidden."
    )
    replayed_count = serializers.IntegerField(help_text="Runs whose answers were rebuilt from their turns.")
    reason = serializers.CharField(allow_blank=True)


class HistoryView(ListAPIView[Any]):
    """The scorings that this board has shown, newest first."""

    queryset = Split.objects.none()  # tells the schema what a slug is
    serializer_class = EraOutput

    def get_queryset(self) -> Any:
        return history(viewer_of(self.request), get_object_or_404(Split, slug=self.kwargs["slug"]))
