"""What a track's paper reports. It is there before any split is."""

from typing import Any

from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from benchmark.scores.papers import Paper
from benchmark.track import Track
from benchmark.tracks import TRACKS
from leaderboard.boards.columns import COST
from leaderboard.boards.reported import reported_metrics, reported_rows
from leaderboard.web.api.outputs import Plain
from leaderboard.web.figures import FigureOutput
from leaderboard.web.figures import board as figures


class ReportedOutput(Plain):
    name = serializers.CharField()
    model = serializers.CharField()
    scores = serializers.JSONField(
        help_text="Fractions by pooling and metric. What is not reported is absent."
    )
    cost_per_task_usd = serializers.FloatField(allow_null=True)
    note = serializers.CharField(allow_blank=True)


class PaperOutput(Plain):
    """Its scores are over finished episodes alone."""

    title = serializers.CharField()
    authors = serializers.CharField()
    url = serializers.URLField()
    bibtex = serializers.CharField()
    scorer = serializers.CharField()
    pooling = serializers.CharField()
    task_count = serializers.IntegerField()
    results = ReportedOutput(many=True)


def paper_or_404(track_name: str) -> tuple[Track[Any], Paper]:
    if not (track := TRACKS.get(track_name)) or not track.paper:
        raise Http404(f"There is no paper for a track named {track_name!r}.")
    return track, track.paper


@extend_schema(responses=PaperOutput)
@api_view(["GET"])
def results(request: Request, track: str) -> Response:
    """Results as the track's paper reports them. They are never ranked."""
    return Response(PaperOutput(paper_or_404(track)[1]).data)


@extend_schema(responses=FigureOutput)
@api_view(["GET"])
def figure(request: Request, track: str, name: str) -> Response:
    """The reported results as a figure: scores, cost or metrics."""
    found, paper = paper_or_404(track)
    rows, headline = reported_rows(found), reported_metrics(found)[0]
    match name:
        case "scores":
            return Response(figures.headline_bars(rows, headline, "finished_only", paper.pooling))
        case "cost":
            return Response(figures.score_against(COST, rows, headline, "finished_only", paper.pooling))
        case "metrics":
            others = [
                m for m in reported_metrics(found)[1:] if (m.group, m.unit) == (headline.group, headline.unit)
            ]
            return Response(figures.metric_bars(rows, others, "finished_only", paper.pooling))
    raise Http404("There is no such figure. Choose from: scores, cost, metrics.")


urlpatterns = [
    path("papers/<slug:track>/", results, name="api-paper"),
    path("papers/<slug:track>/figures/<slug:name>/", figure, name="api-paper-figure"),
]
