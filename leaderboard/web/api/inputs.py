"""What clients send. The form on the site is checked by these same serializers."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers
from rest_framework.fields import empty

from benchmark.clients.costs.prices import Prices
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.formats import FORMATS
from benchmark.clients.loose_json import printable
from leaderboard.models import Split
from leaderboard.models.submissions import (
    DEFAULT_CONCURRENCY,
    MAX_CONCURRENCY,
    MAX_EFFORT_LENGTH,
    MAX_MODEL_LENGTH,
    MAX_NAME_LENGTH,
    MAX_URL_LENGTH,
    Kind,
    Training,
)
from leaderboard.runs.submitting import RunRequest
from leaderboard.splits.listing import split_taking_runs_for
from leaderboard.web.api.refusals import REFUSES_UNKNOWN_FIELDS

SERIES_HELP = "A split's slug. The name of a series, such as hidden, means its open season."
KEEP_PICTURES_HELP = (
    "Sends only the latest pictures, for a small context or a cap on images. Shown on the row."
)
STREAM_HELP = "false asks for each reply whole, for a server whose streams are faulty."
KIND_HELP = "An agent has tools or code of its own between Scout and the model, such as a detector."
TRAINING_HELP = "Whether it was trained or tuned on tasks that Scout generates, with any seed."


@extend_schema_serializer(extensions={REFUSES_UNKNOWN_FIELDS: True})
class Strict(serializers.Serializer[Any]):
    """A misspelt field is refused, since ignoring one could lift a cost cap."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [key for key in data if key not in self.fields]):
            message = f"There is no such field. The fields are: {', '.join(self.fields)}."
            raise serializers.ValidationError({printable(key, 100): [message] for key in unknown[:10]})
        return super().to_internal_value(data)


class Amount(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=1_000_000, **options)

    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool) or not math.isfinite(value := super().to_internal_value(data)):
            self.fail("invalid")
        return value


class Headers(serializers.DictField):
    child = serializers.CharField()


def optional_text(**options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, allow_null=True, **options)


def optional_choice(choices: Sequence[tuple[str, Any]], **options: Any) -> serializers.ChoiceField:
    refusal = f"Choose from: {', '.join(value for value, _ in choices)}."
    return serializers.ChoiceField(
        choices, required=False, error_messages={"invalid_choice": refusal}, **options
    )


class PricesInput(Strict):
    """US dollars per million tokens."""

    input = Amount()
    output = Amount()
    cached_input = Amount(required=False, allow_null=True)


class EndpointInput(Strict):
    api = serializers.ChoiceField(
        list(FORMATS), error_messages={"invalid_choice": f"Choose from: {', '.join(FORMATS)}."}
    )
    base_url = serializers.CharField(max_length=MAX_URL_LENGTH)
    model = serializers.CharField(max_length=MAX_MODEL_LENGTH)
    api_key = optional_text(write_only=True)
    reasoning_effort = optional_text(max_length=MAX_EFFORT_LENGTH)
    headers = Headers(required=False, allow_null=True, write_only=True)
    extra_body = serializers.DictField(required=False, allow_null=True)
    max_pictures = serializers.IntegerField(required=False, allow_null=True, min_value=1)
    keep_pictures = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, help_text=KEEP_PICTURES_HELP
    )
    stream = serializers.BooleanField(default=True, allow_null=True, help_text=STREAM_HELP)
    prices = PricesInput(required=False, allow_null=True)


class SplitField(serializers.CharField):
    """A slug, which is checked as text before the database is asked for it."""

    def __init__(self, *, follows_series: bool = False) -> None:
        super().__init__(max_length=50, help_text=SERIES_HELP if follows_series else None)
        self._follows_series = follows_series

    def run_validation(self, data: Any = empty) -> Split:
        slug = super().run_validation(data)
        split = (
            split_taking_runs_for(slug) if self._follows_series else Split.objects.filter(slug=slug).first()
        )
        if split:
            return split
        known = ", ".join(Split.objects.values_list("slug", flat=True)) or "none yet"
        raise serializers.ValidationError(f"There is no split named {slug!r}. The splits are: {known}.")


class NewRunInput(Strict):
    split = SplitField(follows_series=True)
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)
    public = serializers.BooleanField(default=False)
    kind = optional_choice(Kind.choices, source="stated.kind", help_text=KIND_HELP)
    trained_on_generators = optional_choice(
        Training.choices, source="stated.trained_on_generators", help_text=TRAINING_HELP
    )


class UploadInput(NewRunInput):
    file = serializers.FileField(use_url=False, help_text="A run folder as a zip, tar or tar.gz.")
    model = serializers.CharField(
        max_length=MAX_MODEL_LENGTH, required=False, allow_blank=True, help_text="If the file names none."
    )


class SubmissionInput(NewRunInput):
    concurrency = serializers.IntegerField(
        min_value=1, max_value=MAX_CONCURRENCY, allow_null=True, default=DEFAULT_CONCURRENCY
    )
    max_cost_usd = Amount(required=False, allow_null=True)
    relay = serializers.BooleanField(
        default=False, help_text="Requests are fetched by `scout submit --relay`."
    )
    endpoint = EndpointInput()

    def validate_max_cost_usd(self, cap: float | None) -> float | None:
        if cap == 0:
            raise serializers.ValidationError("A cap must be above 0. Leave it out for no cap.")
        return cap

    def run_request(self) -> RunRequest:
        given = {
            key: value for key, value in self.validated_data.items() if value is not None and key != "split"
        }
        endpoint = {key: value for key, value in given.pop("endpoint").items() if value is not None}
        prices = endpoint.pop("prices", None)
        return RunRequest(
            stream=endpoint.pop("stream", True),
            max_pictures=endpoint.pop("max_pictures", None),
            keep_pictures=endpoint.pop("keep_pictures", None),
            endpoint=Endpoint(**endpoint),
            prices=prices and Prices(**prices),
            **given,
        )


class ResumeInput(Strict):
    """What is left out stays as it is."""

    api_key = serializers.CharField(required=False, allow_blank=True, write_only=True)
    headers = Headers(required=False, write_only=True)
    base_url = serializers.CharField(required=False, max_length=MAX_URL_LENGTH)
    max_cost_usd = Amount(required=False, allow_null=True, help_text="null lifts the cap.")
    concurrency = serializers.IntegerField(required=False, min_value=1, max_value=MAX_CONCURRENCY)
    stream = serializers.BooleanField(required=False, help_text=STREAM_HELP)
    end_stuck_episodes = serializers.BooleanField(
        required=False, help_text="End the episodes that the endpoint refused. They keep what they submitted."
    )


class EstimateQuery(serializers.Serializer[Any]):
    base_url = serializers.CharField(max_length=MAX_URL_LENGTH)
    model = serializers.CharField(max_length=MAX_MODEL_LENGTH)
    max_pictures = serializers.IntegerField(required=False, min_value=1, max_value=10_000)
    keep_pictures = serializers.IntegerField(required=False, min_value=1)
    input_price = Amount(required=False)
    output_price = Amount(required=False)
    cached_input_price = Amount(required=False)
