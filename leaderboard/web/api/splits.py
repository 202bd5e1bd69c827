from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from benchmark.clients.costs.prices import Prices
from benchmark.clients.endpoint import Endpoint
from leaderboard.boards.board import Board
from leaderboard.boards.reported import beside_the_paper
from leaderboard.models import Split
from leaderboard.runs.estimate import estimate
from leaderboard.web.api.inputs import EstimateQuery
from leaderboard.web.api.outputs import EstimateOutput, SplitOutput
from leaderboard.web.api.rows import AxisQuery, RowOutput, RowsRenderer, ViewQuery, row_json
from leaderboard.web.figures import FigureOutput
from leaderboard.web.figures import board as figures


class SplitViewSet(ReadOnlyModelViewSet[Split]):
    queryset = Split.objects.installed().select_related("current_scoring")
    serializer_class = SplitOutput
    lookup_field = "slug"
    lookup_value_regex = "[-a-zA-Z0-9_]+"

    def get_object(self) -> Split:
        try:
            return super().get_object()
        except Http404:
            raise Http404(f"There is no split named {self.kwargs['slug']!r}.") from None

    @extend_schema(parameters=[ViewQuery], responses=RowOutput(many=True))
    @action(detail=True, renderer_classes=[RowsRenderer])
    def leaderboard(self, request: Request, slug: str) -> Response:
        """Published runs, best first by the unrounded headline metric unless `sort` names another column."""
        rows: Any = self.paginate_queryset(self._board())  # type: ignore[arg-type]
        return self.get_paginated_response(list(map(row_json, rows)))

    @extend_schema(parameters=[ViewQuery], responses=FigureOutput)
    @action(detail=True, url_path="figures/scores")
    def scores_figure(self, request: Request, slug: str) -> Response:
        """The best rows' headline scores, with their 95% intervals."""
        board = self._board()
        rows = list(beside_the_paper(board, board.best(figures.BARS)))
        return Response(figures.headline_bars(rows, board.scoring.headline, board.scope, board.pooling))

    @extend_schema(parameters=[ViewQuery, AxisQuery], responses=FigureOutput)
    @action(detail=True, url_path="figures/cost")
    def cost_figure(self, request: Request, slug: str) -> Response:
        """Score against cost, tokens or time per task, for the best rows and the whole Pareto front."""
        board, spending = self._board(), AxisQuery.column(request.query_params)
        rows = list(beside_the_paper(board, board.best_and_cheapest(figures.POINTS, spending)))
        return Response(
            figures.score_against(spending, rows, board.scoring.headline, board.scope, board.pooling)
        )

    def _board(self) -> Board:
        return Board(self.get_object(), ViewQuery.chosen(self.request.query_params))

    @extend_schema(parameters=[EstimateQuery], responses=EstimateOutput)
    @action(detail=True)
    def estimate(self, request: Request, slug: str) -> Response:
        """What a run on this split may cost."""
        query = EstimateQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        given = query.validated_data
        own = [given.get(f"{kind}_price") for kind in ("input", "output", "cached_input")]
        split = self.get_object()
        budgets = split.track.budgets.changed(max_pictures=given.get("max_pictures"))
        result = estimate(
            split,
            Endpoint("chat", given["base_url"], given["model"]),
            prices=None if None in own[:2] else Prices(*own),
            budgets=budgets.keeping(given.get("keep_pictures")),
        )
        return Response(EstimateOutput(result).data)
