"""A run's episodes, turn by turn."""

from collections import defaultdict
from itertools import count, zip_longest
from tempfile import SpooledTemporaryFile
from typing import IO
from uuid import UUID

import msgspec
from django.http import FileResponse
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from benchmark.clients.loose_json import dump_quickly
from benchmark.dialogue import Json
from benchmark.turns.transcript import Exchange
from leaderboard.models import Episode
from leaderboard.runs.access import viewer_of
from leaderboard.runs.episodes import title_of, watchable_episode, watchable_episodes
from leaderboard.runs.transcripts import outline_of
from leaderboard.web.api.analyses import ReadInBrowser
from leaderboard.web.api.outputs import Plain
from leaderboard.web.episode_display import picture_url, pictures_url
from leaderboard.web.track_pages import display_of

IN_MEMORY_BYTES = 1 << 20


class ListedEpisodeOutput(Plain):
    id = serializers.UUIDField()
    task = serializers.CharField()
    state = serializers.CharField()
    ending = serializers.CharField(allow_null=True)
    replay_url = serializers.CharField()


class CallOutput(Plain):
    tool = serializers.CharField()
    arguments = serializers.DictField(allow_null=True, help_text="Null when they were not a JSON object.")
    result = serializers.DictField(allow_null=True, help_text="Null when the call has not been run.")


class ExchangeOutput(Plain):
    number = serializers.IntegerField(help_text="From 1.")
    pictures = serializers.DictField(
        child=serializers.CharField(), help_text="Addresses of the stored pictures sent before it, by name."
    )
    text = serializers.CharField()
    calls = CallOutput(many=True)
    seconds = serializers.FloatField()
    usage = serializers.DictField(allow_null=True)
    cost_usd = serializers.FloatField(allow_null=True)


class TranscriptOutput(ListedEpisodeOutput):
    answer = serializers.DictField(allow_null=True)
    turns = ExchangeOutput(many=True)
    is_whole = serializers.BooleanField(help_text="False when `turns` stops before one that is too large.")
    track = serializers.DictField(allow_null=True, help_text="What the track draws on the episode's page.")


class EpisodesView(ReadInBrowser):
    @extend_schema(operation_id="submissions_episodes_list", responses=ListedEpisodeOutput(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """The run's episodes, for those who may see its transcripts."""
        episodes = watchable_episodes(viewer_of(request), id).defer("answer")
        return Response([_listed(episode) for episode in episodes])


class EpisodeView(ReadInBrowser):
    @extend_schema(responses=TranscriptOutput)
    def get(self, request: Request, id: UUID, episode_id: UUID) -> FileResponse:
        """One episode's words, calls, results and pictures, as its page shows them."""
        episode = watchable_episode(viewer_of(request), id, episode_id)
        file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115  The response closes it.
        _write_transcript(episode, file)
        file.seek(0)
        return FileResponse(file, content_type="application/json")


def _write_transcript(episode: Episode, file: IO[bytes]) -> None:
    """Writes one turn at a time, since an episode's text may be very long."""
    folder, numbers, pictures = pictures_url(episode), count(1), defaultdict[int, dict[str, str]](dict)
    for turn, name in episode.pictures.order_by("id").values_list("turn", "name"):
        pictures[turn + 1][name] = picture_url(folder, name)

    def write_turn(exchange: Exchange) -> None:
        number = next(numbers)
        file.write(b"," * (number > 1) + dump_quickly(_turn(exchange, number, pictures[number])))

    file.write(dump_quickly(_listed(episode) | {"answer": episode.answer})[:-1] + b',"turns":[')
    outline = outline_of(episode, on_each=write_turn)
    rest = {"is_whole": outline.is_whole, "track": display_of(episode).describe(episode, outline.exchanges)}
    try:
        written = dump_quickly(rest)
    except TypeError:  # A track may describe itself with NumPy's numbers, or with Django's strings.
        written = JSONRenderer().render(rest)
    file.write(b"]," + written[1:])


def _listed(episode: Episode) -> Json:
    return {
        "id": str(episode.pk),
        "task": title_of(episode),
        "state": episode.state,
        "ending": episode.ending or None,
        "replay_url": reverse("replay", args=[episode.submission_id, episode.pk]),
    }


def _turn(exchange: Exchange, number: int, pictures: dict[str, str]) -> Json:
    return {
        "number": number,
        "pictures": pictures,
        "text": exchange.reply.text,
        "calls": [
            {"tool": call.name, "arguments": call.arguments, "result": result.value if result else None}
            for call, result in zip_longest(exchange.reply.calls, exchange.results)
        ],
        "seconds": exchange.receipt.seconds,
        "usage": msgspec.to_builtins(exchange.receipt.usage),
        "cost_usd": exchange.receipt.cost_usd,
    }


urlpatterns = [
    path("submissions/<uuid:id>/episodes/", EpisodesView.as_view(), name="api-episodes"),
    path("submissions/<uuid:id>/episodes/<uuid:episode_id>/", EpisodeView.as_view(), name="api-episode"),
]
