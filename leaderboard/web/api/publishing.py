"""What an owner says of a run, and whom they show it to. The page's forms are checked by these inputs too."""

from django.core.validators import URLValidator
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.boards import publishing
from leaderboard.models.submissions import (
    MAX_DESCRIPTION_LENGTH,
    MAX_NAME_LENGTH,
    MAX_URL_LENGTH,
    Kind,
    Training,
)
from leaderboard.web.api.inputs import KIND_HELP, TRAINING_HELP, Strict, optional_choice
from leaderboard.web.api.outputs import SubmissionOutput
from leaderboard.web.api.runs import RunRoutes


def _link() -> serializers.CharField:
    web = URLValidator(["https", "http"], message="Give a whole web address, starting with https://.")
    return serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_URL_LENGTH, validators=[web]
    )


class ShareInput(Strict):
    """What is left out stays as it is."""

    anonymous = serializers.BooleanField(
        required=False, help_text="Show no owner or team, on the board and through the private link alike."
    )


class DetailsInput(ShareInput):
    """What is left out stays as it is."""

    name = serializers.CharField(required=False, max_length=MAX_NAME_LENGTH)
    description = serializers.CharField(required=False, allow_blank=True, max_length=MAX_DESCRIPTION_LENGTH)
    paper_url = _link()
    code_url = _link()
    open_weights = serializers.BooleanField(required=False)
    kind = optional_choice(Kind.choices, help_text=KIND_HELP)
    trained_on_generators = optional_choice(Training.choices, help_text=TRAINING_HELP)


class PublishInput(ShareInput):
    """What is left out stays as it is: at first, scores only and under your name."""

    transcripts = serializers.BooleanField(required=False, help_text="Also show its turns and answers.")


class PublishingRoutes(RunRoutes):
    @extend_schema(request=DetailsInput)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change the run's name, description and links, what it is, or whether it is anonymous."""
        return self._act(publishing.describe_run, DetailsInput)

    @extend_schema(request=PublishInput)
    @action(detail=True, methods=["post"])
    def publish(self, request: Request, pk: str) -> Response:
        """Put the run on the leaderboard, now or when it ends."""
        return self._act(publishing.publish_run, PublishInput)

    @extend_schema(request=ShareInput)
    @action(detail=True, methods=["post"])
    def share(self, request: Request, pk: str) -> Response:
        """Make `share_url`, which shows the run and its transcripts to anyone who has it."""
        return self._act(publishing.share_run, ShareInput)

    @extend_schema(responses={200: SubmissionOutput})
    @share.mapping.delete
    def revoke(self, request: Request, pk: str) -> Response:
        """End the private link, also for those who have followed it."""
        return self._act(publishing.revoke_link)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: str) -> Response:
        """Take the run off the leaderboard and end its private link. The attempt still counts."""
        return self._act(publishing.withdraw_run)
