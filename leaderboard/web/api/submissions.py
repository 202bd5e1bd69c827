from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from leaderboard.models import Submission
from leaderboard.models.submissions import OPEN
from leaderboard.queue.resending import resend_own_requests
from leaderboard.runs import owner_acts
from leaderboard.runs.access import own, viewer_of
from leaderboard.runs.acting import check_actor
from leaderboard.runs.details import bill_of
from leaderboard.runs.downloads import download_for
from leaderboard.runs.submitting import submit_endpoint
from leaderboard.uploads.uploading import submit_upload
from leaderboard.web.api.inputs import ResumeInput, SubmissionInput, UploadInput
from leaderboard.web.api.outputs import SubmissionOutput, TurnOutput
from leaderboard.web.api.publishing import PublishingRoutes
from leaderboard.web.api.relay import RelayRoutes
from scenes.base.errors import InputError

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location="header",
    description="A repeat with the same key returns the first submission.",
)


class SubmissionViewSet(PublishingRoutes, RelayRoutes, ReadOnlyModelViewSet[Submission]):
    def get_queryset(self) -> QuerySet[Submission]:
        visible = super().get_queryset()
        if self.action != "list":
            return visible
        mine = visible.filter(own(self._user()))
        return mine.filter(status__in=OPEN) if self.request.query_params.get("open") == "true" else mine

    @extend_schema(parameters=[OpenApiParameter("open", bool, description="Only runs that have not ended.")])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Your own and your team's submissions, newest first."""
        return super().list(request, *args, **kwargs)

    def get_parsers(self) -> Any:
        creates = getattr(self, "action_map", {}).get("post") == "create"
        return [*super().get_parsers(), *([MultiPartParser()] if creates else [])]

    @extend_schema(
        request={"application/json": SubmissionInput, MultiPartParser.media_type: UploadInput},
        responses={201: SubmissionOutput},
        parameters=[IDEMPOTENCY_KEY],
    )
    def create(self, request: Request) -> Response:
        """Queue an endpoint's run (JSON), or the replay of a recorded one (multipart).

        An endpoint that fails its check uses no quota, and neither does an upload that is refused.
        """
        key = request.headers.get("Idempotency-Key", "")
        if len(key) > 255 or not key.isprintable():
            raise InputError("An Idempotency-Key is at most 255 printable characters.")
        if request.content_type.lower().startswith(MultiPartParser.media_type):
            upload = self._read(UploadInput).validated_data
            return self._show(submit_upload(owner=self._user(), idempotency_key=key, **upload).pk, status=201)
        given = self._read(SubmissionInput)
        submission = submit_endpoint(
            owner=self._user(),
            split=given.validated_data["split"],
            request=given.run_request(),
            idempotency_key=key,
        )
        return self._show(submission.pk, status=201)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """The run's folder without pictures, as a zip. Uploading it gives the same score."""
        return download_for(viewer_of(request), self.get_object())

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, pk: str) -> Response:
        """Send no more requests. Replies on their way are kept."""
        return self._act(owner_acts.pause_run)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resend(self, request: Request, pk: str) -> Response:
        """Send the waiting requests again now. The first ones may still be answered, and billed."""
        return self._act(resend_own_requests)

    @extend_schema(request=ResumeInput)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Go on from the same turn."""
        return self._act(owner_acts.resume_run, ResumeInput)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """End the run for good, without a score, and erase its key."""
        return self._act(owner_acts.cancel_run)

    @extend_schema(responses=TurnOutput(many=True))
    @action(detail=True)
    def turns(self, request: Request, pk: str) -> Response:
        """Every paid reply with its tokens, cost and request id, to check against the provider's bill."""
        check_actor(self._user(), submission := self.get_object())
        page = self.paginate_queryset(bill_of(submission))  # type: ignore[arg-type]
        return self.get_paginated_response(TurnOutput(page, many=True).data)
