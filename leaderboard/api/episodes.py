"""A run's episodes, turn by turn."""

from itertools import zip_longest
from uuid import UUID

import msgspec
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchmark.dialogue import Json
from benchmark.transcript import Exchange
from leaderboard.api.analyses import ReadInBrowser
from leaderboard.api.outputs import Plain
from leaderboard.models import Episode
from leaderboard.pages.stages import picture_url, pictures_url
from leaderboard.pages.tracks import stage_of
from leaderboard.selectors.access import viewer_of
from leaderboard.selectors.replays import title_of, watchable_episode, watchable_episodes
from leaderboard.selectors.transcripts import transcript_of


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
    track = serializers.DictField(allow_null=True, help_text="What the track's replay draws.")


class EpisodesView(ReadInBrowser):
    @extend_schema(operation_id="submissions_episodes_list", responses=ListedEpisodeOutput(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """The run's episodes, for those who may see its transcripts."""
        episodes = watchable_episodes(viewer_of(request), id).defer("answer")
        return Response([_listed(episode) for episode in episodes])


class EpisodeView(ReadInBrowser):
    @extend_schema(responses=TranscriptOutput)
    def get(self, request: Request, id: UUID, episode_id: UUID) -> Response:
        """One episode's words, calls, results and pictures, as its replay shows them."""
        episode = watchable_episode(viewer_of(request), id, episode_id)
        exchanges, folder = transcript_of(episode), pictures_url(episode)
        turns = [_turn(exchange, number) for number, exchange in enumerate(exchanges, 1)]
        for picture in episode.pictures.filter(turn__lt=len(turns)).order_by("id"):
            turns[picture.turn]["pictures"][picture.name] = picture_url(folder, picture.name)
        track = stage_of(episode).describe(episode, exchanges)
        return Response(_listed(episode) | {"answer": episode.answer, "turns": turns, "track": track})


def _listed(episode: Episode) -> Json:
    return {
        "id": episode.pk,
        "task": title_of(episode),
        "state": episode.state,
        "ending": episode.ending or None,
        "replay_url": reverse("replay", args=[episode.submission_id, episode.pk]),
    }


def _turn(exchange: Exchange, number: int) -> Json:
    return {
        "number": number,
        "pictures": {},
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
