"""A board's rows, and the query that chooses among them."""

from collections.abc import Mapping
from functools import cache
from operator import attrgetter
from typing import Any

import msgspec
from django.http import QueryDict
from rest_framework import serializers
from rest_framework.renderers import JSONRenderer

from benchmark.clients.caveats import CAVEATS
from benchmark.dialogue import Json
from benchmark.scores.metrics import POOLINGS
from leaderboard.boards.board import BoardOptions
from leaderboard.boards.columns import SPENDING, Column
from leaderboard.boards.rows import Row
from leaderboard.models.submissions import MAX_NAME_LENGTH, Kind, Origin, Training
from leaderboard.web.api.outputs import Plain, ScoresOutput
from scenes.base.errors import InputError


class Query(Plain):
    """Query parameters. Pages read these too, so an error is reported as one sentence."""

    @classmethod
    def parse(cls, parameters: QueryDict) -> dict[str, Any]:
        if (query := cls(data=parameters)).is_valid():
            return dict(query.validated_data)
        name, faults = next(iter(query.errors.items()))
        # A list's errors are keyed by index.
        first = next(iter(faults.values())) if isinstance(faults, dict) else faults
        field = query.fields[name]
        choices = f" Choose from: {', '.join(field.choices)}." if hasattr(field, "choices") else ""
        raise InputError(f"{name}: {first[0]}{choices}")


class ViewQuery(Query):
    sort = serializers.CharField(
        required=False,
        max_length=80,
        help_text="The key of a metric or a measure, or finished, cost, tokens, time or date. Best first.",
    )
    pooling = serializers.ChoiceField(POOLINGS, required=False)
    q = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_NAME_LENGTH,
        help_text="Words to find among those that a row shows.",
    )
    origin = serializers.ChoiceField(Origin.choices, required=False)
    open_weights = serializers.BooleanField(required=False, help_text="true leaves out the others.")
    kind = serializers.ChoiceField(Kind.choices, required=False)
    trained_on_generators = serializers.ChoiceField(Training.choices, required=False)
    runs = serializers.ChoiceField(
        ["all", "best"], required=False, help_text="best keeps one run per owner and model."
    )
    view = serializers.ChoiceField(
        ["board", "paper"], required=False, help_text="paper orders runs as the track's paper does, unranked."
    )

    @classmethod
    def chosen(cls, parameters: QueryDict) -> BoardOptions:
        return BoardOptions(**cls.parse(parameters)) if parameters else BoardOptions()


class AxisQuery(Query):
    axis = serializers.ChoiceField(list(SPENDING), default="cost")

    @classmethod
    def column(cls, parameters: QueryDict) -> Column:
        return SPENDING[cls.parse(parameters)["axis"]]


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
    keep_pictures = serializers.IntegerField(source="submission.keep_pictures", allow_null=True)
    cost_per_task_usd = serializers.FloatField(source="standing.cost_per_task_usd", allow_null=True)
    price_source = serializers.CharField(source="submission.price_source", allow_blank=True)
    submitted_at = serializers.DateTimeField(source="standing.submitted_at")
    scores = ScoresOutput(source="standing.scores")
    rank_range = serializers.ListField(
        child=serializers.IntegerField(allow_null=True),
        allow_null=True,
        help_text="[best, worst] from paired comparisons, where a worst of null is past 100. It is null "
        "below the top 100, with under 5 tasks, and while it is being worked out.",
    )
    intervals = serializers.JSONField(
        source="standing.intervals",
        help_text="The headline's 95% [low, high], by scope and pooling as in scores; null under 5 episodes.",
    )
    measures = serializers.JSONField(
        source="standing.measures", help_text="Such as coverage and centre error."
    )
    seconds_per_task = serializers.FloatField(source="standing.seconds_per_task", allow_null=True)
    tokens_per_task = serializers.FloatField(source="standing.tokens_per_task", allow_null=True)
    attempt = serializers.IntegerField(source="submission.attempt", allow_null=True)
    finished_attempts = serializers.IntegerField(
        allow_null=True,
        help_text="Its owner's with this model, private ones too. null unless the split is dealt, and for "
        "baselines and anonymous runs.",
    )
    mean_of_attempts = serializers.FloatField(allow_null=True, help_text="Of the headline, over those.")
    tasks_left_out = serializers.IntegerField(
        source="submission.tasks_left_out", help_text="Of those dealt to this run, for being faulty."
    )
    open_weights = serializers.BooleanField(source="submission.open_weights")
    kind = serializers.ChoiceField(Kind.choices, source="submission.kind", help_text="In its owner's word.")
    trained_on_generators = serializers.ChoiceField(
        Training.choices, source="submission.trained_on_generators", help_text="In its owner's word."
    )
    reference = serializers.BooleanField(source="submission.reference", help_text="Run by the site's hosts.")
    moderation = serializers.CharField(source="submission.moderation", allow_blank=True)
    caveats = serializers.ListField(
        source="submission.caveats", child=serializers.CharField(), help_text=f"Any of: {', '.join(CAVEATS)}."
    )
    unranked_reason = serializers.CharField(source="submission.why_unranked", read_only=True)

    def to_representation(self, instance: Row) -> Json:
        return row_json(instance)


def row_json(row: Row) -> Json:
    """Reads each field's source directly, since serialising the fields one by one is slow."""
    names, read = _row_reader()
    return dict(zip(names, read(row), strict=True))


@cache
def _row_reader() -> tuple[list[str], "attrgetter[Any]"]:
    fields = RowOutput().fields
    return list(fields), attrgetter(*(str(field.source) for field in fields.values()))


class RowsRenderer(JSONRenderer):
    """A page holds over 2,000 floats, which msgspec writes far faster than the standard library."""

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        if "results" in data and not self.get_indent(accepted_media_type or "", renderer_context or {}):
            return msgspec.json.encode(data)
        return bytes(super().render(data, accepted_media_type, renderer_context))
