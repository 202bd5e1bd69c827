"""The game in which a visitor maps a room.

The browser sends all its calls each time, so nothing is stored.
"""

from typing import TYPE_CHECKING, Annotated

import msgspec
import numpy as np
from django.core import signing
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, reverse
from django.utils.http import urlencode
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from msgspec import Meta

from benchmark.dialogue import Call, Json, Reply
from benchmark.mapping.environment import draw_frame
from benchmark.mapping.survey import MAX_PITCH_DEG, WORLD_BOUND_M, entity_library
from benchmark.mapping.track import MappingTrack
from benchmark.splits.standard import versioned_slug
from benchmark.turns.rebuilding import rebuild
from leaderboard.models import Split, Task
from leaderboard.tracks.mapping import scenery
from leaderboard.tracks.mapping.drawing import drawn
from leaderboard.tracks.mapping.opening import opening_of
from scenes.camera import Pose
from scenes.render import DEFAULT_LOOK
from scenes.room import START_HEIGHT_M, Room

if TYPE_CHECKING:
    from benchmark.mapping.reconstruction import Reconstructor

DEFAULT_SPLIT = "dev"
VIEW_PX = 640
# A game that uses up both budgets makes under 700 calls, in under 100 kB.
MAX_CALLS = 1_000
MAX_BODY_BYTES = 256 << 10
SALT = "play"

_Metres = Annotated[float, Meta(ge=-WORLD_BOUND_M, le=WORLD_BOUND_M)]


class _Viewpoint(msgspec.Struct):
    x: _Metres
    y: _Metres
    z: _Metres
    yaw_deg: Annotated[float, Meta(ge=-360, le=360)]
    pitch_deg: Annotated[float, Meta(ge=-MAX_PITCH_DEG, le=MAX_PITCH_DEG)]


class _Game(msgspec.Struct):
    replies: Annotated[list[list[Call]], Meta(min_length=1, max_length=MappingTrack.budgets.max_turns)]


def show(request: HttpRequest, slug: str | None = None, number: int = 1) -> HttpResponse:
    splits = list(_playable())
    if not slug:
        if not splits:
            return render(request, "mapping/no_rooms.html")
        slugs = [split.slug for split in splits]
        preferred = (versioned_slug(MappingTrack(), DEFAULT_SPLIT), DEFAULT_SPLIT, slugs[0])
        slug = next(each for each in preferred if each in slugs)
    split, room = _room(slug, number)
    game = {
        "key": f"{split.manifest_digest}/{number}",
        "view_url": reverse("play-view", args=[slug, number]),
        "calls_url": reverse("play-calls", args=[slug, number]),
        "lens": scenery.LENS_FACTS,
        "start": msgspec.structs.astuple(room.start),
        "middle_m": scenery.rounded(np.mean([target.center_m for target in room.targets], axis=0)),
        "height_m": START_HEIGHT_M,
        "radius_m": room.target_radius_m,
        "entities": entity_library(room),
        "opening": opening_of(room),
        "max_turns": split.track.budgets.max_turns,
        "max_pictures": split.track.budgets.max_pictures,
        "bound_m": WORLD_BOUND_M,
        "max_pitch_deg": MAX_PITCH_DEG,
    }
    context = {
        "split": split,
        "splits": splits,
        "room": room,
        "number": number,
        "next_number": number % split.task_count + 1,
        "game": game,
    }
    return render(request, "mapping/play.html", context)


def view(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    _, room = _room(slug, number)
    try:
        pose = Pose(*msgspec.structs.astuple(msgspec.convert(request.GET.dict(), _Viewpoint, strict=False)))
    except msgspec.ValidationError as error:
        return _refusal(f"That is no camera pose: {error}")

    def draw(painter: "Reconstructor") -> bytes:
        return draw_frame(painter.renderer, room, pose, size_px=VIEW_PX)

    return drawn(request, ("frame", room.scene, pose, VIEW_PX), draw)


@csrf_exempt  # It changes nothing, and answers everyone alike.
@require_POST
def calls(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """Plays all the replies. Answers with the last one's results, and at the end with the score."""
    split, room = _room(slug, number)
    if len(request.body) > MAX_BODY_BYTES:
        return _refusal(f"A game may take at most {MAX_BODY_BYTES >> 10} kB.", status=413)
    try:
        replies = msgspec.json.decode(request.body, type=_Game).replies
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        return _refusal(f"That is no game: {error}")
    if sum(map(len, replies)) > MAX_CALLS:
        return _refusal(f"A game may make at most {MAX_CALLS:,} calls.", status=413)
    played = rebuild(split.track, room, split.track.budgets, (Reply("", reply) for reply in replies))
    predictions, outcome = played.answer["predictions"], None
    if played.stop:
        answer = urlencode({"answer": signing.Signer(salt=SALT).sign_object(predictions, compress=True)})
        outcome = {
            "ending": played.stop.ending,
            "scorer": (scorer := scenery.scorer_of(split)),
            "objects": scenery.true_objects(room),
            "answer": scenery.assess(room, predictions, scorer),
            "reconstruction_url": f"{reverse('play-rebuilt', args=[slug, number])}?{answer}",
        }
    return JsonResponse({"results": played.last_results, "outcome": outcome})


def rebuilt(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    split, room = _room(slug, number)
    try:
        predictions: Json = signing.Signer(salt=SALT).unsign_object(request.GET.get("answer", ""))
    except signing.BadSignature:
        return _refusal("That answer is not from a game on this site.")
    return scenery.side_by_side(request, room, predictions, scenery.scorer_of(split), {})


def _playable() -> QuerySet[Split]:
    splits = Split.objects.filter(track_name=MappingTrack.name, hidden=False, look=DEFAULT_LOOK)
    return splits.select_related("current_scoring")


def _room(slug: str, number: int) -> tuple[Split, Room]:
    """Rooms count from 1."""
    split = get_object_or_404(_playable(), slug=slug)
    if not 1 <= number <= split.task_count:
        raise Http404
    task: Task = split.tasks.all()[number - 1]
    return split, task.load(split.track)


def _refusal(why: str, *, status: int = 400) -> JsonResponse:
    return JsonResponse({"detail": why}, status=status)


_ROOM = "play/<slug:slug>/<int:number>/"
urlpatterns = [
    path("play/", show, name="play"),
    path(_ROOM, show, name="play-room"),
    path(f"{_ROOM}view.jpg", view, name="play-view"),
    path(f"{_ROOM}calls/", calls, name="play-calls"),
    path(f"{_ROOM}rebuilt.jpg", rebuilt, name="play-rebuilt"),
]
