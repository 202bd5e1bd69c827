"""The routes of `scout submit --relay`, and what passes over them."""

from typing import Any, get_args
from uuid import UUID

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from benchmark.clients.answer import Answer, Trouble
from leaderboard.models import RelayRequest, Submission
from leaderboard.models.submissions import MAX_CONCURRENCY
from leaderboard.queue import relaying
from leaderboard.runs.access import Viewer, owns
from leaderboard.web.api.inputs import Amount, Strict
from leaderboard.web.api.outputs import Plain
from leaderboard.web.api.runs import UUID_PATTERN, RunRoutes

MAX_LISTED = 4 * MAX_CONCURRENCY


class AnyText(serializers.CharField):
    """Without the checks of each character, which are slow. Saving an answer makes its text safe."""

    def run_validators(self, value: Any) -> None:
        pass


class RelayAnswer(Strict):
    body = AnyText(allow_blank=True, trim_whitespace=False)
    status = serializers.IntegerField(min_value=0, max_value=999)
    trouble = serializers.ChoiceField(get_args(Trouble), allow_null=True)
    seconds = Amount()
    request_id = serializers.CharField(allow_blank=True, max_length=200)
    retry_after_s = Amount(allow_null=True)


class RelayAnswerTo(RelayAnswer):
    to = serializers.UUIDField(help_text="The id of the request.")


class RelayPoll(Strict):
    relay = serializers.UUIDField(help_text="Chosen by the relay when it starts.")
    holding = serializers.ListField(
        child=serializers.UUIDField(), max_length=MAX_LISTED, help_text="The requests that it is working on."
    )
    bases = serializers.ListField(
        child=serializers.CharField(max_length=64),
        max_length=MAX_LISTED,
        required=False,
        help_text="The SHA-256 of each request that it keeps. Without this, requests come whole, and singly.",
    )
    answers = serializers.ListField(child=RelayAnswerTo(), max_length=MAX_LISTED, required=False)


POLL = RelayPoll()  # It keeps no state, and making one takes longer than using it.


class RelayRequestOutput(Plain):
    id = serializers.UUIDField()
    episode = serializers.UUIDField()
    turn = serializers.IntegerField()
    preflight = serializers.BooleanField()
    stream = serializers.BooleanField()
    deadline_s = serializers.FloatField()
    base = serializers.CharField(
        help_text="Empty, or one of `bases`. Then `body` is a patch to that request."
    )
    body = serializers.CharField()


class RelayOffer(Plain):
    status = serializers.CharField()
    request = RelayRequestOutput(allow_null=True)
    more_requests = RelayRequestOutput(many=True)
    running = serializers.ListField(
        child=serializers.UUIDField(), help_text="The episodes whose last request is worth keeping."
    )
    poll_after_s = serializers.FloatField(help_text="Or sooner, with an answer.")


class RelayRoutes(RunRoutes):
    @extend_schema(request=RelayPoll, responses=RelayOffer, operation_id="submissions_relay_poll")
    @action(detail=True, methods=["post"])
    def relay(self, request: Request, pk: str) -> Response:
        """For `scout submit --relay`: takes any answers, and gives the next requests to pass on."""
        submission, given = self._run(pk), POLL.run_validation(request.data or {})
        answers = {fields.pop("to"): Answer(**fields) for fields in given.get("answers", ())}
        poll = relaying.Poll(given["relay"], given["holding"], given.get("bases"), answers)
        offer = relaying.exchange(submission, actor=self._user(), poll=poll)
        described = [*map(_described, offer.requests)]
        return Response(
            {
                "status": offer.status,
                "request": described[0] if described else None,
                "more_requests": described[1:],
                "running": [episode.pk for episode in offer.running],
                "poll_after_s": offer.poll_after_s,
            }
        )

    @extend_schema(request=RelayAnswer, responses={204: None}, operation_id="submissions_relay_answer")
    @action(detail=True, methods=["post"], url_path=f"relay/(?P<request_id>{UUID_PATTERN})")
    def relay_answer(self, request: Request, pk: str, request_id: str) -> Response:
        """For `scout submit --relay`: what the endpoint answered, apart from a poll."""
        submission, answer = self._run(pk), Answer(**self._read(RelayAnswer).validated_data)
        relaying.save_answer(submission, actor=self._user(), request_id=UUID(request_id), answer=answer)
        return Response(status=204)

    def _run(self, pk: str) -> Submission:
        """An owner is spared the slow query of who may see a run."""
        found = relaying.find_run(UUID(pk))
        return found if found and owns(Viewer(self._user()), found) else self.get_object()


def _described(request: RelayRequest) -> dict[str, Any]:
    return {
        "id": request.pk,
        "episode": request.episode_id,
        "turn": request.turn,
        "preflight": request.episode.is_preflight,
        "stream": request.stream,
        "deadline_s": settings.SCOUT_REQUEST_DEADLINE_S,
        "base": request.base,
        "body": bytes(request.body).decode(),
    }
