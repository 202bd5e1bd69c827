"""A room beside its reconstruction."""

from typing import TYPE_CHECKING
from uuid import UUID

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from benchmark.dialogue import Json
from benchmark.mapping.matching import match
from benchmark.mapping.survey import LENS
from leaderboard.models.submissions import Status
from leaderboard.runs import access
from leaderboard.tracks.mapping.drawing import drawn
from scenes.render import DEFAULT_LOOK
from scenes.room import Room

if TYPE_CHECKING:
    from benchmark.mapping.reconstruction import Reconstructor

WIDTH_PX = 768


def reconstruction(request: HttpRequest, pk: UUID, episode_id: UUID) -> HttpResponse:
    viewer = access.viewer_of(request)
    submission = get_object_or_404(access.visible_to(viewer), pk=pk)
    drawable = (submission.split.track_name, submission.split.look) == ("mapping", DEFAULT_LOOK)
    if not (drawable and submission.status == Status.DONE and access.sees_transcripts(viewer, submission)):
        raise Http404
    episode = get_object_or_404(submission.episodes.scored().select_related("task"), pk=episode_id)
    task, scoring = episode.task, submission.split.current_scoring
    assert task
    assert scoring
    predictions = episode.answer["predictions"] if episode.answer else {}
    return drawn(
        request,
        ("reconstruction", task.digest, predictions, scoring.scorer),
        lambda painter: _sheet(painter, task.load(submission.split.track), predictions, scoring.scorer),
    )


def _sheet(painter: "Reconstructor", room: Room, predictions: Json, scorer: str) -> bytes:
    """The room beside its reconstruction, in a row for each view."""
    from benchmark.mapping.reconstruction import VIEWS, view_pose
    from scenes.render.pictures import to_jpeg  # These two are slow to load, and few pages need them.

    matches = match(room, predictions, scorer)
    rows = [
        np.hstack([painter.renderer.draw(room.scene, *camera), painter.draw(room, matches, *camera)])
        for camera in [painter.overhead(room), *((view_pose(room, view), LENS) for view in VIEWS)]
    ]
    return to_jpeg(np.vstack(rows), size_px=WIDTH_PX)


urlpatterns = [
    path(
        "submissions/<uuid:pk>/episodes/<uuid:episode_id>/reconstruction.jpg",
        reconstruction,
        name="reconstruction",
    )
]
