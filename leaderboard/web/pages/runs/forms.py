"""Forms turn typed text into the API's JSON. The API's serializers then check it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from uuid import uuid4

from django import forms
from django.db.models import TextChoices
from django.utils.text import capfirst
from rest_framework.serializers import Serializer

from benchmark.clients.endpoint import without_secrets
from benchmark.clients.formats import FORMATS
from benchmark.dialogue import Json
from leaderboard.models import Split
from leaderboard.models.submissions import DEFAULT_CONCURRENCY, Kind, Training
from leaderboard.web.api.inputs import KEEP_PICTURES_HELP, KIND_HELP, TRAINING_HELP
from scenes.base.errors import InputError

NO_STREAM_LABEL = "Ask for each reply whole, without a stream"
PRICE_KINDS = ("input", "output", "cached_input")


class SecretText(forms.Textarea):
    """A field that, like a password, is never written back into a page."""

    def format_value(self, value: object) -> None:
        return None


class UrlInput(forms.TextInput):
    """A URL is written back into the page without its query, which may hold a key."""

    def format_value(self, value: object) -> str | None:
        return without_secrets(str(value or ""))


class JsonField(forms.JSONField):
    def to_python(self, value: Any) -> Any:
        try:
            return super().to_python(value)
        except RecursionError:
            raise forms.ValidationError(self.error_messages["invalid"]) from None

    def bound_data(self, data: Any, initial: Any) -> Any:
        return data

    def prepare_value(self, value: Any) -> Any:
        return value  # shown again just as it was typed


class HeadersField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=SecretText({"rows": 2, "autocomplete": "off"}), **options)

    def clean(self, value: Any) -> dict[str, str] | None:
        lines = [line.partition(":") for line in super().clean(value).splitlines() if line.strip()]
        if not all(colon for _, colon, _ in lines):
            raise forms.ValidationError("Write one header on each line, as Name: value.")
        return {name.strip(): text.strip() for name, _, text in lines} or None


def key_field(**options: Any) -> forms.CharField:
    return forms.CharField(
        required=False, widget=forms.PasswordInput({"autocomplete": "new-password"}), **options
    )


class ApiForm(forms.Form):
    def passes(self, checked: Serializer[Any]) -> bool:
        if not checked.is_valid():
            for name, message in _flat(checked.errors):
                field = next((f for f in (name, f"{name}_price") if f in self.fields), None)
                self.add_error(field, message)
        return not self.errors

    def refuse(self, error: InputError) -> None:
        """Services name a field as the API does, and a person knows it by its label."""

        def label(name: re.Match[str]) -> str:
            return f"“{self[name[0]].label}”" if name[0] in self.fields else name[0]

        self.add_error(None, re.sub(r"(?<![\w/])[a-z]+(_[a-z]+)+(?![\w/])", label, str(error)))


def _statement(choices: type[TextChoices], **options: Any) -> forms.ChoiceField:
    shown = [(value, capfirst(words)) for value, words in choices.choices]
    return forms.ChoiceField(required=False, choices=shown, **options)


class StatementForm(forms.Form):
    """What an owner says that a run is."""

    kind = _statement(Kind, label="Bare or agent", help_text=KIND_HELP)
    trained_on_generators = _statement(Training, label="Training", help_text=TRAINING_HELP)

    def clean(self) -> Json:
        """Gathers the statements that were given under `stated`."""
        given = {name: self.cleaned_data.pop(name, "") for name in StatementForm.base_fields}
        return self.cleaned_data | {"stated": {name: value for name, value in given.items() if value}}


class SubmitForm(StatementForm, ApiForm):
    idempotency_key = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4, required=False)
    split = forms.ModelChoiceField(Split.objects.installed(), to_field_name="slug", empty_label=None)
    name = forms.CharField(help_text="What the leaderboard calls this run.")
    api = forms.ChoiceField(label="API format", choices=[(name, name) for name in FORMATS], initial="chat")
    base_url = forms.CharField(widget=UrlInput, label="Base URL", help_text="Never shown to others.")
    model = forms.CharField()
    api_key = key_field(label="API key", help_text="Stored encrypted, and erased when the run ends.")
    reasoning_effort = forms.CharField(required=False, help_text="Such as low, medium or high.")
    max_cost_usd = forms.FloatField(required=False, label="Cost cap, $", help_text="It pauses short of this.")
    public = forms.BooleanField(required=False, label="Publish on the leaderboard when it ends")

    concurrency = forms.IntegerField(
        required=False, initial=DEFAULT_CONCURRENCY, help_text="Episodes at once."
    )
    max_pictures = forms.IntegerField(
        required=False, help_text="A lower budget of pictures for each episode. Shown on the row."
    )
    keep_pictures = forms.IntegerField(required=False, help_text=KEEP_PICTURES_HELP)
    headers = HeadersField(help_text="One Name: value on each line. Kept as secret as the key.")
    extra_body = JsonField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text='Sampling settings, such as {"temperature": 0}.',
    )
    no_stream = forms.BooleanField(required=False, label=NO_STREAM_LABEL)
    input_price = forms.FloatField(required=False, help_text="$ per million tokens.")
    output_price = forms.FloatField(required=False)
    cached_input_price = forms.FloatField(required=False)

    def body(self) -> Json:
        data = self.cleaned_data
        endpoint = (
            "api",
            "base_url",
            "model",
            "api_key",
            "reasoning_effort",
            "headers",
            "extra_body",
            "max_pictures",
            "keep_pictures",
        )
        prices = {kind: data[f"{kind}_price"] for kind in PRICE_KINDS if data[f"{kind}_price"] is not None}
        return {
            "split": data["split"].slug,
            **{key: data[key] for key in ("name", "public", "concurrency", "max_cost_usd")},
            **data["stated"],
            "endpoint": {key: data[key] for key in endpoint}
            | {"prices": prices or None, "stream": not data["no_stream"]},
        }


def _flat(errors: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in errors.items():
        yield from _flat(value) if isinstance(value, Mapping) else ((name, str(message)) for message in value)
