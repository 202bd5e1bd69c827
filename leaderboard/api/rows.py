from rest_framework import serializers

from leaderboard.api.outputs import Plain, ScoresOutput


class RowOutput(Plain):
    rank = serializers.IntegerField(allow_null=True, help_text="null for rows that are never ranked.")
    id = serializers.UUIDField(source="submission.id")
    name = serializers.CharField(source="submission.name")
    owner = serializers.CharField(source="submission.byline", allow_null=True)
    model = serializers.CharField(source="submission.model")
    origin = serializers.CharField(source="submission.origin")
    provider = serializers.CharField(source="submission.provider", allow_blank=True)
    reasoning_effort = serializers.CharField(source="submission.reasoning_effort", allow_blank=True)
    max_pictures = serializers.IntegerField(source="submission.max_pictures", allow_null=True)
    cost_per_task_usd = serializers.FloatField(source="standing.cost_per_task_usd", allow_null=True)
    price_source = serializers.CharField(source="submission.price_source", allow_blank=True)
    submitted_at = serializers.DateTimeField(source="standing.submitted_at")
    scores = ScoresOutput(source="standing.scores")
