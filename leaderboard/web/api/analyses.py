"""Diagnostics, and the figures that are drawn from them."""

from typing import Any, get_args
from uuid import UUID

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from benchmark.scores.metrics import POOLINGS
from leaderboard.boards.analyses import State, analysed_episodes, analyses_of
from leaderboard.models import Split
from leaderboard.runs.access import viewer_of, visible_to
from leaderboard.web.api.authentication import BearerAuthentication
from leaderboard.web.api.outputs import Plain
from leaderboard.web.figures import FigureOutput
from leaderboard.web.track_pages import charts_of

MAX_RUNS = 10


class EndingOutput(Plain):
    ending = serializers.CharField()
    episodes = serializers.IntegerField()


class ToolOutput(Plain):
    tool = serializers.CharField()
    kind = serializers.CharField()
    calls = serializers.IntegerField()
    refused = serializers.IntegerField()


class KindOutput(Plain):
    kind = serializers.CharField()
    calls = serializers.ListField(child=serializers.IntegerField())


class CallsPerTurnOutput(Plain):
    turns = serializers.ListField(child=serializers.IntegerField())
    episodes_running = serializers.ListField(child=serializers.IntegerField())
    kinds = KindOutput(many=True)


class AnalysisSummaryOutput(Plain):
    episodes = serializers.IntegerField()
    episodes_with_turns = serializers.IntegerField()
    endings = EndingOutput(many=True)
    tools = ToolOutput(many=True, allow_null=True)
    calls_per_turn = CallsPerTurnOutput(allow_null=True)
    track = serializers.DictField(allow_null=True, help_text="The track's own diagnostics and curves.")


class AnalysisOutput(Plain):
    """Shares are fractions, and what is unknown or withheld is null."""

    state = serializers.ChoiceField(get_args(State))
    scorer = serializers.CharField(source="submission.split.current_scoring.scorer")
    scorer_version = serializers.IntegerField(source="submission.split.current_scoring.version")
    aggregates_only = serializers.BooleanField(help_text="True on a hidden split that is not dealt.")
    summary = AnalysisSummaryOutput(allow_null=True)
    episodes = serializers.SerializerMethodField()

    def get_episodes(self, analysed: Any) -> list[dict[str, Any]] | None:
        return analysed_episodes(self.context["viewer"], analysed.submission)


class RunsQuery(Plain):
    run = serializers.ListField(
        child=serializers.UUIDField(),
        max_length=MAX_RUNS,
        default=list,
        help_text="A submission's id. Repeat it.",
    )
    pooling = serializers.ChoiceField(POOLINGS, required=False, help_text="The headline's, unless given.")


@method_decorator(never_cache, name="dispatch")
class ReadInBrowser(APIView):
    # Pages fetch these, for private runs too. They change nothing, so a session is safe.
    authentication_classes = (BearerAuthentication, SessionAuthentication)


class AnalysisView(ReadInBrowser):
    @extend_schema(responses=AnalysisOutput)
    def get(self, request: Request, id: UUID) -> Response:
        """The data behind the run's diagnostics and figures, under the split's current scoring."""
        viewer = viewer_of(request)
        submission = get_object_or_404(visible_to(viewer), pk=id)
        (analysed,) = analyses_of(viewer, submission.split, [submission])
        return Response(AnalysisOutput(analysed, context={"viewer": viewer}).data)


class BehaviourView(ReadInBrowser):
    @extend_schema(parameters=[RunsQuery], responses=FigureOutput)
    def get(self, request: Request, slug: str, figure: str) -> Response:
        """One figure for up to ten runs. An unknown name is answered with the names that there are."""
        split, viewer, query = (
            get_object_or_404(Split, slug=slug),
            viewer_of(request),
            RunsQuery(data=request.query_params),
        )
        query.is_valid(raise_exception=True)
        if figure not in (charts := charts_of(split)):
            raise Http404(f"There is no such figure. Choose from: {', '.join(charts)}.")
        ids = dict.fromkeys(query.validated_data["run"])
        runs = visible_to(viewer).filter(split=split).in_bulk(list(ids))
        if missing := ids.keys() - runs.keys():
            raise Http404(f"There is no submission {min(missing)} on {split}.")
        pooling = query.validated_data.get("pooling") or split.headline.pooling
        return Response(charts[figure].of(analyses_of(viewer, split, [runs[pk] for pk in ids]), pooling))


urlpatterns = [
    path("submissions/<uuid:id>/analysis/", AnalysisView.as_view(), name="api-analysis"),
    path("splits/<slug:slug>/behaviour/<slug:figure>/", BehaviourView.as_view(), name="api-behaviour"),
]
