"""What the API says."""

from typing import Any

from django.utils.functional import cached_property
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from benchmark.dialogue import Flaw, Json
from leaderboard.installation.waiting import Waits
from leaderboard.models import Split, Submission, Turn
from leaderboard.models.oversight import Shortage
from leaderboard.models.submissions import Moderation
from leaderboard.runs.access import sees_details, viewer_of
from leaderboard.runs.details import share_url, warnings_of


class Plain(serializers.Serializer[Any]):
    pass


def _numbers() -> serializers.DictField:
    return serializers.DictField(child=serializers.FloatField(allow_null=True))


class SummaryOutput(Plain):
    episodes = serializers.IntegerField()
    macro = _numbers()
    micro = _numbers()


class ScoresOutput(Plain):
    """Shares are fractions. A mean over no episodes is null."""

    all_episodes = SummaryOutput()
    finished_only = SummaryOutput()

    def to_representation(self, instance: Any) -> Any:
        return instance  # stored in this very shape


class MetricOutput(Plain):
    key = serializers.CharField()
    title = serializers.CharField(source="label")
    unit = serializers.CharField()
    higher_is_better = serializers.BooleanField()
    pooling = serializers.CharField()


class SplitOutput(serializers.ModelSerializer[Split]):
    track = serializers.CharField(source="track_name")
    dealt = serializers.BooleanField(help_text="Whether each run is dealt tasks of its own.")
    scorer = serializers.CharField(source="current_scoring.scorer")
    scorer_version = serializers.IntegerField(source="current_scoring.version")
    headline = serializers.CharField(source="headline.key")
    tie_break = serializers.SerializerMethodField(help_text="The metric that settles a tie on the headline.")
    metrics = MetricOutput(source="track.metrics", many=True)

    class Meta:
        model = Split
        fields = (
            "slug",
            "track",
            "hidden",
            "dealt",
            "generator_version",
            "retired_at",
            "task_count",
            "protocol_version",
            "manifest_digest",
            "scorer",
            "scorer_version",
            "headline",
            "tie_break",
            "metrics",
        )

    def get_tie_break(self, split: Split) -> str | None:
        assert split.current_scoring
        return split.current_scoring.tie_break_key or None


class ProgressOutput(Plain):
    done = serializers.IntegerField(source="episodes_done")
    total = serializers.IntegerField(source="task_count")


class UsageOutput(Plain):
    """Over every paid reply, the preflight's included. What is unknown is null."""

    replies = serializers.IntegerField()
    replies_without_usage = serializers.IntegerField()
    flawed_replies = serializers.DictField(
        child=serializers.IntegerField(), help_text=f"Counts of the kinds that were seen: {', '.join(Flaw)}."
    )
    input_tokens = serializers.IntegerField(allow_null=True)
    output_tokens = serializers.IntegerField(allow_null=True)
    cached_input_tokens = serializers.IntegerField(allow_null=True)
    reasoning_output_tokens = serializers.IntegerField(allow_null=True)
    cost_usd = serializers.FloatField(allow_null=True)
    cost_usd_at_least = serializers.FloatField(allow_null=True)


class EndpointOutput(serializers.ModelSerializer[Submission]):
    prices = serializers.JSONField(source="own_prices", allow_null=True)

    class Meta:
        model = Submission
        fields = (
            "api",
            "base_url",
            "model",
            "reasoning_effort",
            "extra_body",
            "max_pictures",
            "keep_pictures",
            "prices",
            "adjustments",
        )


def _scenes(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text)


class FindingOutput(Plain):
    scene = serializers.CharField()
    file = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)
    reason = serializers.CharField()


class UploadOutput(Plain):
    """What the replay has found so far."""

    findings = FindingOutput(many=True, help_text="The first 20 of each scene.")
    finding_count = serializers.IntegerField()
    missing = _scenes("Scenes of the split that the run lacks. They score the worst.")
    untraced = _scenes("Scenes with predictions and no trace.")
    cut_off = _scenes("Scenes whose trace stops before the episode's end.")
    ignored = _scenes("Scenes that are not in the split.")
    picture_overruns = serializers.DictField(
        child=serializers.IntegerField(), help_text="Pictures, by scene."
    )

    def to_representation(self, instance: Any) -> Any:
        return {name: instance[name] for name in self.fields}  # stored in this very shape


class WaitOutput(Plain):
    """Why the site starts no more of a run's episodes for now. `reason` says it in words."""

    lacks = serializers.ChoiceField(Shortage.choices)
    place = serializers.IntegerField(
        help_text="From 1, in the line for the next episode that any run starts."
    )
    runs_waiting = serializers.IntegerField()
    episodes_running = serializers.IntegerField(help_text="Of this run.")


class SubmissionOutput(serializers.ModelSerializer[Submission]):
    split = serializers.CharField(help_text="The season that took it, if it was sent to a series.")
    series = serializers.SerializerMethodField(help_text="null unless the split is hidden.")
    owner = serializers.CharField(source="byline", allow_null=True)
    public = serializers.SerializerMethodField(help_text="Whether readers see it, now or once it is scored.")
    moderation_reason = serializers.SerializerMethodField(
        help_text="Unless the run is disqualified, empty for anyone but the owner and staff."
    )
    progress = ProgressOutput(source="*")
    usage = UsageOutput(source="spending.report")
    scores = ScoresOutput(allow_null=True)
    endpoint = serializers.SerializerMethodField(help_text="null for anyone but the owner and staff.")
    warnings = serializers.SerializerMethodField()
    ranked = serializers.BooleanField(
        source="is_ranked", help_text="Whether it may have a rank, once public."
    )
    caveats = serializers.ListField(child=serializers.CharField(), help_text="As on a leaderboard's row.")
    upload = UploadOutput(source="upload.found", allow_null=True)
    reason = serializers.SerializerMethodField(help_text="Empty for anyone but the owner and staff.")
    waiting = serializers.SerializerMethodField(help_text="null for anyone but the owner and staff.")
    share_url = serializers.SerializerMethodField(help_text="null for anyone but the owner and staff.")

    class Meta:
        model = Submission
        fields = (
            *("id", "name", "split", "owner", "public", "origin", "model", "provider", "created_at"),
            *("series", "attempt", "tasks_left_out"),
            *("status", "reason", "waiting", "warnings", "progress", "usage", "price_source", "scores"),
            *("concurrency", "max_cost_usd", "relay", "endpoint"),
            *("moderation", "moderation_reason"),
            *("ranked", "caveats", "unranked_reason", "upload"),
            *("description", "paper_url", "code_url", "open_weights", "kind", "trained_on_generators"),
            *("public_transcripts", "anonymous", "share_url", "withdrawn_at"),
        )

    @extend_schema_field(EndpointOutput(allow_null=True))
    def get_endpoint(self, submission: Submission) -> Json | None:
        return EndpointOutput(submission).data if self._sees_details(submission) else None

    def get_series(self, submission: Submission) -> str | None:
        return submission.split.series if submission.split.hidden else None

    def get_public(self, submission: Submission) -> bool:
        return submission.is_listed and submission.may_be_scored

    def get_moderation_reason(self, submission: Submission) -> str:
        is_public = submission.moderation == Moderation.DISQUALIFIED
        return submission.moderation_reason if is_public or self._sees_details(submission) else ""

    def get_warnings(self, submission: Submission) -> list[str]:
        return warnings_of(submission) if self._sees_details(submission) else []

    def get_reason(self, submission: Submission) -> str:
        if not self._sees_details(submission):
            return ""
        return submission.reason or self._waits.reason(submission)

    @extend_schema_field(WaitOutput(allow_null=True))
    def get_waiting(self, submission: Submission) -> Json | None:
        wait = self._waits.wait(submission) if self._sees_details(submission) else None
        return WaitOutput(wait).data if wait else None

    @cached_property
    def _waits(self) -> Waits:
        return Waits()

    def get_share_url(self, submission: Submission) -> str | None:
        return share_url(self.context["request"], submission) if self._sees_details(submission) else None

    def _sees_details(self, submission: Submission) -> bool:
        return sees_details(viewer_of(self.context["request"]), submission)


class TurnOutput(serializers.ModelSerializer[Turn]):
    class Meta:
        model = Turn
        fields = (
            "episode",
            "number",
            "played",
            "flaw",
            "received_at",
            "seconds",
            "usage",
            "cost_usd",
            "request_id",
            "model",
            "adjustments",
        )


class EstimateOutput(Plain):
    """For a run that uses its whole budget. The costs are null where the model has no known price."""

    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cached_usd = serializers.FloatField(allow_null=True)
    uncached_usd = serializers.FloatField(allow_null=True)
