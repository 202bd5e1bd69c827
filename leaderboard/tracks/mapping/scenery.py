"""A room and an answer, as the episode page and the game show them.

Positions are in the world frame, in metres.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from msgspec.structs import astuple

from benchmark.dialogue import Json
from benchmark.mapping.matching import match
from benchmark.mapping.scoring import KEEPS_OWN_BOX, MEASURES, SCORERS
from benchmark.mapping.survey import LENS
from benchmark.mapping.track import MappingTrack
from benchmark.scores.metrics import measure
from leaderboard.models import Split
from leaderboard.tracks.mapping.drawing import drawn
from scenes.camera import Floats, Pose
from scenes.room import Room

if TYPE_CHECKING:
    from benchmark.mapping.reconstruction import Reconstructor

LENS_FACTS = {"size_px": LENS.width, "focal_px": LENS.focal_px}


def scorer_of(split: Split) -> str:
    """The split's scorer, unless this release no longer has it. Pages name the scorer that they use."""
    assert split.current_scoring
    scorer = split.current_scoring.scorer
    return scorer if scorer in KEEPS_OWN_BOX else split.track.default_scorer


def rounded(values: Floats | Sequence[float]) -> list[float]:
    plain = values.tolist() if isinstance(values, np.ndarray) else map(float, values)
    return [round(value, 4) for value in plain]


def pose_row(pose: Pose) -> list[float]:
    """x, y, z, yaw and pitch."""
    return rounded(astuple(pose))


def true_objects(room: Room) -> list[Json]:
    return [
        {"id": t.id, "group": t.group, "center_m": rounded(t.center_m), "size_m": rounded(t.size_m)}
        for t in room.targets
    ]


def assess(room: Room, predictions: Json, scorer: str) -> Json:
    """`target` and `box` are indices of objects: the one that is credited, and the one whose box moves."""
    tally = SCORERS[scorer].tally(room, {"predictions": predictions, "finished": True})
    return {
        "mean_iou": MappingTrack().metric("all_mean_iou").pooled([tally], "macro"),
        **measure(MEASURES, [tally]),
        "placed": [
            {
                "id": m.id,
                "target": m.target,
                "box": m.box,
                "center_m": rounded(m.center_m),
                "iou": m.iou,
                "error_m": m.error_m,
            }
            for m in match(room, predictions, scorer)
        ],
    }


def side_by_side(
    request: HttpRequest, room: Room, predictions: Json, scorer: str, frames: dict[str, Pose]
) -> HttpResponse:
    """The room and its reconstruction, from the `view` in the query: a standard one, or one of `frames`."""
    from benchmark.mapping.reconstruction import VIEWS, view_pose
    from scenes.render.pictures import to_jpeg  # These two are slow to load, and few pages need them.

    poses = frames | {view: view_pose(room, view) for view in VIEWS}
    if (view := request.GET.get("view", "above")) not in ("above", *poses):
        raise Http404

    def draw(painter: "Reconstructor") -> bytes:
        camera = painter.overhead(room) if view == "above" else (poses[view], LENS)
        true = painter.renderer.draw(room.scene, *camera)
        rebuilt = painter.draw(room, match(room, predictions, scorer), *camera)
        return to_jpeg(np.hstack([true, rebuilt]), size_px=2 * LENS.width)

    return drawn(request, ("side by side", room, predictions, scorer, poses.get(view)), draw)
