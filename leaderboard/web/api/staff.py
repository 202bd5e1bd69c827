"""The routes under /api/v1/staff/. They do what the admin site does, through the same services."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.serializers import Serializer
from rest_framework.viewsets import ReadOnlyModelViewSet

from leaderboard.accounts import approving
from leaderboard.accounts.deleting import delete_account
from leaderboard.base.errors import ConflictError
from leaderboard.installation.operations import operations
from leaderboard.models import AuditEntry, Report, Scoring, Submission, User
from leaderboard.moderation import leaving_out, moderating
from leaderboard.moderation.reports import answer_report
from leaderboard.moderation.retrying import retry_episodes
from leaderboard.queue import rescuing
from leaderboard.rescoring import previews, switching
from leaderboard.rescoring.history import all_scorings, compare, destination, named
from leaderboard.web.api import staff_shapes as shapes
from leaderboard.web.api.evidence import evidence_response

ModelT = TypeVar("ModelT", bound=Model)


class StaffViewSet(ReadOnlyModelViewSet[ModelT]):
    permission_classes = (IsAdminUser,)

    def _given(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        """The request's fields, and its account as `actor`."""
        given = shape(data=self.request.data)
        given.is_valid(raise_exception=True)
        return {**given.validated_data, "actor": self.request.user}

    def _show(self, status: int = 200) -> Response:
        return Response(self.get_serializer(self.get_object()).data, status)


class ScoringViewSet(StaffViewSet[Scoring]):
    queryset = all_scorings()
    serializer_class = shapes.ScoringOutput

    @extend_schema(request=shapes.PreviewInput, responses={202: shapes.ScoringOutput})
    def create(self, request: Request) -> Response:
        """Start a preview. A worker builds it, and then its state is `ready`."""
        scoring = previews.start_preview(**self._given(shapes.PreviewInput))
        return Response(self.get_serializer(all_scorings().get(pk=scoring.pk)).data, 202)

    def destroy(self, request: Request, pk: str) -> Response:
        """Discard a preview."""
        assert isinstance(request.user, User)
        previews.discard_preview(actor=request.user, scoring=self.get_object())
        return Response(status=204)

    @extend_schema(responses=shapes.ChangesOutput, parameters=[OpenApiParameter("page", int)])
    @action(detail=True)
    def changes(self, request: Request, pk: str) -> Response:
        """What would change if this preview were applied, or this current scoring rolled back."""
        if not (target := destination(self.get_object())):
            raise ConflictError("This scoring can be neither applied nor rolled back.")
        comparison = compare(target)
        page: Any = self.paginate_queryset(comparison.changes)  # type: ignore[arg-type]
        response = self.get_paginated_response(shapes.ChangeOutput(named(page), many=True).data)
        response.data |= shapes.ChangeCountsOutput(comparison).data
        return response

    @extend_schema(request=shapes.PublicReasonInput, responses={202: shapes.ScoringOutput})
    @action(detail=True, methods=["post"])
    def apply(self, request: Request, pk: str) -> Response:
        """Have a worker switch the board to this preview, making it `current`. The reason is public."""
        switching.request_switch(
            switching.plan_apply(scoring=self.get_object(), **self._given(shapes.PublicReasonInput))
        )
        return self._show(202)

    @extend_schema(request=shapes.PublicReasonInput, responses={202: shapes.ScoringOutput})
    @action(detail=True, methods=["post"])
    def rollback(self, request: Request, pk: str) -> Response:
        """Have a worker undo this scoring, making it `past`. The reason is public."""
        plan = switching.plan_rollback(scoring=self.get_object(), **self._given(shapes.PublicReasonInput))
        switching.request_switch(plan)
        return self._show(202)


class RunViewSet(StaffViewSet[Submission]):
    queryset = Submission.objects.select_related("owner", "split")
    serializer_class = shapes.StaffRunOutput

    @extend_schema(request=shapes.VerdictInput)
    @action(detail=True, methods=["post"])
    def moderate(self, request: Request, pk: str) -> Response:
        """Hide, disqualify or verify the run. A run has one verdict at most."""
        moderating.moderate(submission_id=self.get_object().pk, **self._given(shapes.VerdictInput))
        return self._show()

    @extend_schema(request=shapes.LeaveOutInput)
    @action(detail=True, methods=["post"], url_path="leave-out")
    def leave_out(self, request: Request, pk: str) -> Response:
        """Leave a task out of a run on a dealt split, for good. Only one that fails `scout scenes check`."""
        leaving_out.leave_out(submission_id=self.get_object().pk, **self._given(shapes.LeaveOutInput))
        return self._show()

    @extend_schema(request=shapes.ReasonInput)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Reopen the failed episodes. If the key has been erased, the run waits for its owner."""
        retry_episodes(submission_id=self.get_object().pk, **self._given(shapes.ReasonInput))
        return self._show()

    @extend_schema(request=shapes.ReasonInput)
    @action(detail=True, methods=["post"])
    def resend(self, request: Request, pk: str) -> Response:
        """Send the waiting requests again now. Replies to the first ones are still kept."""
        rescuing.resend_for_owner(submission_id=self.get_object().pk, **self._given(shapes.ReasonInput))
        return self._show()

    @extend_schema(request=shapes.TeamReasonInput)
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, pk: str) -> Response:
        """Send no more requests. Replies on their way are kept, and the owner can resume the run."""
        rescuing.pause_for_owner(submission_id=self.get_object().pk, **self._given(shapes.TeamReasonInput))
        return self._show()

    @extend_schema(request=shapes.ReasonInput)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Go on after a pause by staff or an outage, with the same key, address and cap."""
        rescuing.resume_for_owner(submission_id=self.get_object().pk, **self._given(shapes.ReasonInput))
        return self._show()

    @extend_schema(request=shapes.ReasonInput, responses={(200, "application/jsonl"): OpenApiTypes.BINARY})
    @action(detail=True, methods=["post"])
    def evidence(self, request: Request, pk: str) -> StreamingHttpResponse:
        """Every turn, answer, score and staff act, as JSON Lines."""
        return evidence_response(submission=self.get_object(), **self._given(shapes.ReasonInput))


class AccountViewSet(StaffViewSet[User]):
    queryset = User.objects.filter(deleted_at=None).order_by("username")
    serializer_class = shapes.StaffAccountOutput
    lookup_field = "username"
    lookup_value_regex = r"[\w.@+-]+"

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, username: str) -> Response:
        """Let the account start runs on hidden splits."""
        assert isinstance(request.user, User)
        approving.approve(actor=request.user, user=self.get_object())
        return self._show()

    @extend_schema(request=shapes.ReasonInput)
    @action(detail=True, methods=["post"], url_path="refuse-approval")
    def refuse_approval(self, request: Request, username: str) -> Response:
        """Turn its request down, or take its approval back."""
        approving.refuse_approval(user=self.get_object(), **self._given(shapes.ReasonInput))
        return self._show()

    @extend_schema(request=shapes.ReasonInput, responses={204: None})
    @action(detail=True, methods=["post"], url_path="delete", url_name="delete")
    def delete_for_good(self, request: Request, username: str) -> Response:
        """Erase the account and its private runs, for good. Its published runs stay, without its name.

        If it is a team's last member, the team's private runs of deleted accounts are erased too.
        """
        delete_account(user=self.get_object(), **self._given(shapes.ReasonInput))
        return Response(status=204)

    @extend_schema(request=shapes.GrantInput)
    @action(detail=True, methods=["post"])
    def grant(self, request: Request, username: str) -> Response:
        """More runs on one split, for this calendar month."""
        moderating.grant_quota(user=self.get_object(), **self._given(shapes.GrantInput))
        return self._show()

    @extend_schema(request=shapes.ReasonInput)
    @action(detail=True, methods=["post"])
    def ban(self, request: Request, username: str) -> Response:
        """Stop sign-in and tokens, and pause the account's open runs."""
        moderating.ban(user=self.get_object(), **self._given(shapes.ReasonInput))
        return self._show()

    @extend_schema(request=shapes.ReasonInput)
    @action(detail=True, methods=["post"], url_path="lift-ban")
    def lift_ban(self, request: Request, username: str) -> Response:
        """Let the account back in."""
        moderating.lift_ban(user=self.get_object(), **self._given(shapes.ReasonInput))
        return self._show()


class ReportViewSet(StaffViewSet[Report]):
    queryset = Report.objects.select_related("reporter")
    serializer_class = shapes.ReportOutput

    def get_queryset(self) -> QuerySet[Report]:
        reports = super().get_queryset()
        return (
            reports.filter(answered_at=None) if self.request.query_params.get("open") == "true" else reports
        )

    @extend_schema(parameters=[OpenApiParameter("open", bool, description="Only those without an answer.")])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Readers' reports, newest first."""
        return super().list(request, *args, **kwargs)

    @extend_schema(request=shapes.AnswerInput)
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, pk: str) -> Response:
        """The reporter sees the answer."""
        report = self.get_object()
        answer_report(report=report, **self._given(shapes.AnswerInput))
        return Response(self.get_serializer(report).data)


class AuditViewSet(StaffViewSet[AuditEntry]):
    """Every act of staff, newest first."""

    queryset = AuditEntry.objects.all()
    serializer_class = shapes.AuditOutput


class OperationsView(GenericAPIView[Any]):
    permission_classes = (IsAdminUser,)
    serializer_class = shapes.OperationsOutput

    def get(self, request: Request) -> Response:
        """The queue, the live workers, and the runs and jobs that need attention."""
        return Response(self.get_serializer(operations()).data)


router = SimpleRouter()
router.register("scorings", ScoringViewSet, basename="staff-scoring")
router.register("submissions", RunViewSet, basename="staff-submission")
router.register("accounts", AccountViewSet, basename="staff-account")
router.register("reports", ReportViewSet, basename="staff-report")
router.register("audit", AuditViewSet, basename="staff-audit")

urlpatterns = [*router.urls, path("operations/", OperationsView.as_view(), name="staff-operations")]
