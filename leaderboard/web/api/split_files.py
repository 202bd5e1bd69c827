"""What `scout scenes pull` reads."""

import msgspec
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request

from leaderboard.models import Split
from leaderboard.splits.files import file_of, manifest_of

BYTES = "application/octet-stream"


@extend_schema(responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def manifest(request: Request, slug: str) -> HttpResponse:
    """A public split's tasks, each by the SHA-256 of its file. This body's SHA-256 is `manifest_digest`."""
    return HttpResponse(msgspec.json.encode(manifest_of(_public(slug))), content_type="application/json")


@extend_schema(responses={(200, BYTES): OpenApiTypes.BINARY})
@api_view(["GET"])
def file(request: Request, slug: str, digest: str) -> HttpResponse:
    """A task, scene, mesh or texture of a public split, by its SHA-256."""
    if (data := file_of(_public(slug), digest)) is None:
        raise NotFound("This split has no such file.")
    return HttpResponse(
        data, content_type=BYTES, headers={"Cache-Control": "public, max-age=31536000, immutable"}
    )


def _public(slug: str) -> Split:
    if not (split := Split.objects.filter(slug=slug).first()):
        raise NotFound(f"There is no split named {slug!r}.")
    if split.dealt:
        raise PermissionDenied(f"The split {slug} stores no tasks. Each run downloads with its own.")
    if split.hidden:  # Not for staff either: a leaked token must not expose the whole split.
        raise PermissionDenied(f"The split {slug} is hidden, so its tasks cannot be downloaded.")
    return split
