from django.http import Http404, HttpRequest
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchmark.scores.metrics import POOLINGS
from leaderboard.boards.comparison import RunComparison, compare
from leaderboard.runs.access import viewer_of
from leaderboard.web.api.analyses import ReadInBrowser
from leaderboard.web.api.outputs import Plain
from leaderboard.web.api.rows import Query, RowOutput
from leaderboard.web.figures import FigureOutput
from leaderboard.web.figures.comparison import FIGURES


class ComparisonQuery(Query):
    run = serializers.ListField(
        child=serializers.UUIDField(), default=list, help_text="A submission's id. Give 2 to 4, on one split."
    )
    metric = serializers.CharField(required=False, max_length=80, help_text="The headline, unless given.")
    pooling = serializers.ChoiceField(POOLINGS, required=False)


class ScoreWithIntervalOutput(Plain):
    """The 95% bounds are null with under 5 tasks."""

    value = serializers.FloatField()
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class RecordOutput(Plain):
    wins = serializers.IntegerField()
    ties = serializers.IntegerField()
    losses = serializers.IntegerField()


class SideOutput(Plain):
    row = RowOutput()
    score = ScoreWithIntervalOutput()


class PairOutput(Plain):
    """The difference is the first run's score less the second's, and the record is the first's."""

    first = serializers.UUIDField(source="first.run.pk")
    second = serializers.UUIDField(source="second.run.pk")
    difference = ScoreWithIntervalOutput()
    better = serializers.UUIDField(
        source="better.run.pk", allow_null=True, help_text="null if it is not clear."
    )
    record = RecordOutput(allow_null=True)


class ComparisonOutput(Plain):
    """Records and tasks are null on a hidden split."""

    split = serializers.CharField()
    scorer = serializers.CharField(source="split.current_scoring.scorer")
    scorer_version = serializers.IntegerField(source="split.current_scoring.version")
    metric = serializers.CharField(source="metric.key")
    pooling = serializers.CharField()
    runs = SideOutput(source="sides", many=True)
    pairs = PairOutput(many=True)
    tasks = serializers.DictField(
        allow_null=True, help_text="By task, each run's score in the order of runs."
    )


def comparison_for(request: HttpRequest) -> RunComparison:
    return compare(viewer_of(request), **ComparisonQuery.parse(request.GET))


class ComparisonView(ReadInBrowser):
    @extend_schema(parameters=[ComparisonQuery], responses=ComparisonOutput)
    def get(self, request: Request) -> Response:
        """Paired differences between runs, with 95% intervals."""
        return Response(ComparisonOutput(comparison_for(request)).data)


class ComparisonFigureView(ReadInBrowser):
    @extend_schema(parameters=[ComparisonQuery], responses=FigureOutput)
    def get(self, request: Request, name: str) -> Response:
        """A comparison as a figure: differences or tasks."""
        if name not in FIGURES:
            raise Http404(f"There is no such figure. Choose from: {', '.join(FIGURES)}.")
        return Response(FIGURES[name](comparison_for(request)))


urlpatterns = [
    path("compare/", ComparisonView.as_view(), name="api-compare"),
    path("compare/figures/<slug:name>/", ComparisonFigureView.as_view(), name="api-compare-figure"),
]
