from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import QuerySet
from rest_framework.exceptions import NotAuthenticated
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from leaderboard.models import Submission, User
from leaderboard.runs.access import viewer_of, visible_to
from leaderboard.web.api.outputs import SubmissionOutput

InputT = TypeVar("InputT", bound=Serializer[Any])
UUID_PATTERN = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


# What the routes under /submissions/ share.
class RunRoutes(GenericViewSet[Submission]):
    queryset = Submission.objects.none()  # tells the schema the model
    serializer_class = SubmissionOutput
    permission_classes = (IsAuthenticatedOrReadOnly,)
    lookup_value_regex = UUID_PATTERN

    def get_queryset(self) -> QuerySet[Submission]:
        return visible_to(viewer_of(self.request)).select_related("upload").defer("upload__file_digests")

    def _user(self) -> User:
        if not isinstance(user := self.request.user, User):
            raise NotAuthenticated
        return user

    def _act(self, service: Callable[..., None], shape: type[Serializer[Any]] | None = None) -> Response:
        """Calls a service on the run. The service decides whether this account may do that."""
        submission_id = self.get_object().pk
        given = self._read(shape).validated_data if shape else {}
        service(actor=self._user(), submission_id=submission_id, **given)
        return self._show(submission_id)

    def _read(self, shape: type[InputT]) -> InputT:
        given = shape(data=self.request.data)
        given.is_valid(raise_exception=True)
        return given

    def _show(self, submission_id: UUID | str, *, status: int = 200) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=submission_id)).data, status)
