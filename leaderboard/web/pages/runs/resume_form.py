from typing import Any

from django import forms

from benchmark.clients.formats.base import NO_STREAM
from benchmark.dialogue import Json
from leaderboard.models import Submission, User
from leaderboard.runs.keys import may_use_stored_key
from leaderboard.web.pages.runs.forms import NO_STREAM_LABEL, ApiForm, HeadersField, UrlInput, key_field


class ResumeForm(ApiForm):
    """It has only the fields that mean something for this run, as it stands now."""

    api_key = key_field(label="API key", help_text="Leave it empty to keep the stored one.")
    no_key = forms.BooleanField(required=False, label="This endpoint needs no key")
    headers = HeadersField(help_text="One Name: value on each line. They replace any that are stored.")
    base_url = forms.CharField(
        required=False, widget=UrlInput, label="Base URL", help_text="Leave it empty to keep the address."
    )
    max_cost_usd = forms.FloatField(
        required=False, label="Cost cap, $", help_text="Leave it empty for no cap."
    )
    concurrency = forms.IntegerField(required=False, help_text="Episodes at once.")
    no_stream = forms.BooleanField(required=False, label=NO_STREAM_LABEL, show_hidden_initial=True)
    end_stuck_episodes = forms.BooleanField(
        required=False, label="End the episodes that the endpoint refused, keeping what they submitted"
    )

    def __init__(self, user: User, run: Submission, data: Any = None) -> None:
        now = {"max_cost_usd": run.max_cost_usd, "concurrency": run.concurrency}
        super().__init__(data, initial=now | {"no_stream": NO_STREAM in run.adjustments})
        self.needs_key = run.is_resumable and not (run.relay or may_use_stored_key(user, run))
        if self.needs_key:
            self.fields[
                "api_key"
            ].help_text = "None is stored that you can use, so give it, with any headers."
        for name in ("api_key", "no_key", "headers", "base_url") if run.relay else ():
            del self.fields[name]
        if not run.episodes.filter(stuck=True).exists():
            del self.fields["end_stuck_episodes"]

    def clean(self) -> None:
        if self.needs_key and not any(map(self.cleaned_data.get, ("api_key", "no_key", "headers"))):
            self.add_error("api_key", "Give the key, or tick that the endpoint needs none.")

    def body(self) -> Json:
        data = dict(self.cleaned_data)
        no_key, streams = data.pop("no_key", False), not data.pop("no_stream")
        return (
            ({"api_key": ""} if no_key else {})
            | ({"stream": streams} if "no_stream" in self.changed_data else {})
            | {key: value for key, value in data.items() if value or key == "max_cost_usd"}
        )
