"""A mapping episode's pictures, marks, camera path and predictions, turn by turn."""

import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING
from uuid import UUID

from cachetools import LRUCache, cached
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path, reverse

from benchmark.dialogue import Json, Result
from benchmark.mapping.environment import draw_frame
from benchmark.mapping.timeline import Step, Timeline, read_timeline
from benchmark.mapping.tools import TOOLS
from benchmark.mapping.track import MappingTrack
from benchmark.turns.transcript import Exchange
from leaderboard.models import Episode
from leaderboard.models.episodes import State
from leaderboard.runs.access import viewer_of
from leaderboard.runs.episodes import revision_of, watchable_episode
from leaderboard.runs.transcripts import outline_of
from leaderboard.tracks.mapping import scenery
from leaderboard.tracks.mapping.drawing import drawn
from leaderboard.tracks.mapping.origins import origins
from leaderboard.web.episode_display import EpisodeDisplay, picture_url, pictures_url
from scenes.render import DEFAULT_LOOK
from scenes.room import Room

if TYPE_CHECKING:
    from benchmark.mapping.reconstruction import Reconstructor

TIMELINES_KEPT = 8
MAX_NAME_CHARS = 200  # A refused call may name anything.


class MappingDisplay(EpisodeDisplay):
    template = "mapping/_episode.html"
    stylesheet = "mapping/display.css"
    script = "mapping/episode.js"
    shift_keys = "pictures"
    tool_kinds: Mapping[str, str] = {tool.name: tool.kind for tool in TOOLS}

    def describe(self, episode: Episode, exchanges: Sequence[Exchange]) -> Json:
        room, scorer = _room(episode), scenery.scorer_of(episode.submission.split)
        timeline = read_timeline(room, exchanges, episode.submission.budgets.ablations)
        rebuilt = reverse("replay-rebuilt", args=[episode.submission_id, episode.pk])
        steps, before = [], Json()
        for number, step in enumerate(timeline.steps, 1):
            after = _predictions(episode, timeline, number)
            answer = scenery.assess(room, after, scorer) if after != before else None
            steps.append(_step(step) | {"answer": answer})
            before = after
        final = _predictions(episode, timeline, len(steps))
        return {
            "scorer": scorer,
            "lens": scenery.LENS_FACTS,
            "start": scenery.pose_row(room.start),
            "objects": scenery.true_objects(room),
            "frames": _frames(episode, timeline, exchanges),
            "steps": steps,
            "answer": scenery.assess(room, final, scorer),
            "origins": origins(room, timeline, exchanges, final),
            "reconstruction_url": rebuilt if _is_drawable(episode) else None,
        }

    def gist(self, result: Result) -> tuple[str, bool]:
        given, value = result.call.arguments or {}, result.value
        match result.call.name:
            case "list_entities":
                return f"{value['count']} objects", False
            case "capture_image":
                return value["path"], False
            case "move_camera" | "set_camera_position" | "rotate_camera":
                numbers = {key: n for key, n in given.items() if isinstance(n, int | float)}
                return ", ".join(f"{key} {round(n, 2):g}" for key, n in numbers.items()), False
            case "triangulate_observations":
                rays = f"{value['max_parallax_deg']:.0f}° apart, RMS {100 * value['ray_rms_m']:.1f} cm"
                return f"{value['id']}: rays {rays}", bool(value["caution"])
            case "submit_positions":
                rejected = len(value["rejected_unknown_ids"]) + len(value["rejected_outside_radius"])
                return f"{value['accepted']} accepted" + f", {rejected} rejected" * (
                    rejected > 0
                ), rejected > 0
            case "finish_mapping":
                return f"{value['submitted']} of {value['total']} submitted", False
        return "", False

    def redraw(self, request: HttpRequest, episode: Episode, name: str) -> HttpResponse:
        if not _is_drawable(episode):
            raise Http404
        room, timeline = _read(episode)
        if not (pose := timeline.frames.get(name)):
            raise Http404
        budgets = episode.submission.budgets
        size_px, ablations = budgets.picture_size_px, budgets.ablations

        def draw(painter: "Reconstructor") -> bytes:
            return draw_frame(painter.renderer, room, pose, size_px=size_px, ablations=ablations)

        return drawn(request, ("frame", room.scene, pose, size_px, ablations), draw)


def rebuilt(request: HttpRequest, pk: UUID, episode_id: UUID) -> HttpResponse:
    """The room beside its reconstruction after `turn`, or at the end."""
    episode = watchable_episode(viewer_of(request), pk, episode_id)
    if not _is_drawable(episode):
        raise Http404
    room, timeline = _read(episode)
    numbers = {str(number): number for number in range(len(timeline.steps) + 1)}
    if (number := numbers.get(request.GET.get("turn", str(len(timeline.steps))))) is None:
        raise Http404
    scorer, predictions = scenery.scorer_of(episode.submission.split), _predictions(episode, timeline, number)
    return scenery.side_by_side(request, room, predictions, scorer, timeline.frames)


def _is_drawable(episode: Episode) -> bool:
    split = episode.submission.split
    return not episode.is_preflight and (split.track_name, split.look) == (MappingTrack.name, DEFAULT_LOOK)


def _room(episode: Episode) -> Room:
    assert episode.task
    room: Room = episode.task.load(episode.submission.split.track)
    return room


@cached(LRUCache(TIMELINES_KEPT), key=revision_of, lock=threading.Lock())
def _read(episode: Episode) -> tuple[Room, Timeline]:
    """Cached, since each of an episode's hundred pictures needs it."""
    room = _room(episode)
    return room, read_timeline(room, outline_of(episode).exchanges, episode.submission.budgets.ablations)


def _predictions(episode: Episode, timeline: Timeline, number: int) -> Json:
    """The predictions after `number` turns.

    At the end they are the stored answer, which is what was scored.
    """
    if number == len(timeline.steps) and episode.state == State.DONE:
        return dict(episode.answer["predictions"]) if episode.answer else {}
    return timeline.steps[number - 1].predictions if number else {}


def _frames(episode: Episode, timeline: Timeline, exchanges: Sequence[Exchange]) -> list[Json]:
    sent, folder = set(episode.pictures.values_list("name", flat=True)), pictures_url(episode)
    taken_by = {
        result.value["path"]: {"turn": number, "call": place}
        for number, exchange in enumerate(exchanges, 1)
        for place, result in enumerate(exchange.results)
        if result.call.name == "capture_image" and not result.refused
    }
    return [
        {
            "name": name,
            **taken_by.get(name, {"turn": 0, "call": None}),
            "pose": scenery.pose_row(pose),
            "as_sent": name in sent,
            "url": picture_url(folder, name) if name in sent or _is_drawable(episode) else None,
        }
        for name, pose in timeline.frames.items()
    ]


def _step(step: Step) -> Json:
    return {
        "path": [scenery.pose_row(pose) for pose in step.path],
        "triangulations": [
            {
                "call": found.call,
                "id": found.id[:MAX_NAME_CHARS],
                "marks": [
                    {"frame": mark.frame[:MAX_NAME_CHARS], "pixel_xy": mark.pixel_xy} for mark in found.marks
                ],
                "point_m": None if found.point_m is None else scenery.rounded(found.point_m),
                "cautioned": found.cautioned,
            }
            for found in step.triangulations
        ],
    }


urlpatterns = [
    path("submissions/<uuid:pk>/episodes/<uuid:episode_id>/rebuilt.jpg", rebuilt, name="replay-rebuilt")
]
