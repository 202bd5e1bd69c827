from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from benchmark.clients.endpoint import Endpoint
from benchmark.prices import Prices
from leaderboard.api.inputs import EstimateQuery
from leaderboard.api.outputs import EstimateOutput, SplitOutput
from leaderboard.api.rows import RowOutput
from leaderboard.models import Split
from leaderboard.selectors.board import board, rows_of
from leaderboard.selectors.estimate import estimate


class SplitViewSet(ReadOnlyModelViewSet[Split]):
    queryset = Split.objects.select_related("current_scoring")
    serializer_class = SplitOutput
    lookup_field = "slug"
    lookup_value_regex = "[-a-zA-Z0-9_]+"

    def get_object(self) -> Split:
        try:
            return super().get_object()
        except Http404:
            raise Http404(f"There is no split named {self.kwargs['slug']!r}.") from None

    @extend_schema(responses=RowOutput(many=True))
    @action(detail=True)
    def leaderboard(self, request: Request, slug: str) -> Response:
        """Published runs, best first by the unrounded headline metric."""
        split = self.get_object()
        ids: Any = self.paginate_queryset(board(split))  # type: ignore[arg-type]
        return self.get_paginated_response(RowOutput(rows_of(split, ids), many=True).data)

    @extend_schema(parameters=[EstimateQuery], responses=EstimateOutput)
    @action(detail=True)
    def estimate(self, request: Request, slug: str) -> Response:
        """What a run on this split may cost."""
        query = EstimateQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        given = query.validated_data
        own = [given.get(f"{kind}_price") for kind in ("input", "output", "cached_input")]
        result = estimate(
            self.get_object(),
            Endpoint("chat", given["base_url"], given["model"]),
            prices=None if None in own[:2] else Prices(*own),
            max_pictures=given.get("max_pictures"),
        )
        return Response(EstimateOutput(result).data)
