from typing import Any

from django import forms

from benchmark.dialogue import Json
from leaderboard.models import Submission
from leaderboard.models.submissions import MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH
from leaderboard.web.pages.runs.forms import ApiForm, StatementForm


class OwnerForm(ApiForm):
    def __init__(self, submission: Submission, data: Any = None, **options: Any) -> None:
        initial = vars(submission) | {"transcripts": submission.public_transcripts}
        super().__init__(data, initial=initial, auto_id=f"{type(self).__name__.lower()}_%s", **options)

    def body(self) -> Json:
        return self.cleaned_data


class DetailsForm(StatementForm, OwnerForm):
    field_order = ("name", "description", "paper_url", "code_url")

    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    description = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 4, "maxlength": MAX_DESCRIPTION_LENGTH})
    )
    paper_url = forms.CharField(required=False, label="Link to the paper")
    code_url = forms.CharField(required=False, label="Link to the code")
    open_weights = forms.BooleanField(required=False, label="The model's weights are open")

    def __init__(self, submission: Submission, data: Any = None) -> None:
        super().__init__(submission, data, empty_permitted=True, use_required_attribute=False)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def body(self) -> Json:
        """Only what was edited, so that a page left open does not undo a teammate's changes."""
        details = self.cleaned_data.get("stated", {}) | self.cleaned_data
        return {name: value for name, value in details.items() if name in self.changed_data}

    def clean_description(self) -> str:
        # A browser counts a line break as one character, and sends two.
        return str(self.cleaned_data["description"]).replace("\r\n", "\n")


class PublishForm(OwnerForm):
    transcripts = forms.BooleanField(
        required=False,
        label="With transcripts",
        help_text="Readers can watch each episode and see its reconstruction.",
    )
