"""How the game begins: with an easy object, and two places from which its middle can be seen."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from benchmark.dialogue import Json
from leaderboard.tracks.mapping.drawing import web_renderer
from scenes.camera import Floats, Lens, Pose
from scenes.room import Room, Target

EASY_DISTANCE_M = 2.0
EASY_SIZE_M = 0.3
SPOT_LENS = Lens(16, 16, horizontal_fov_rad=0.04)  # shows what is at an object's middle
ASIDE_SHARES = (0.3, 0.18)  # of the distance to the object
MIN_ASIDE_M = 0.3


@lru_cache(maxsize=256)
def opening_of(room: Room) -> Json:
    """The object's id, a `pose` at the start and one `aside`, which is None if no object allows it.

    Both face it only roughly, so that the view's middle is not the answer.
    """
    members = Counter(target.group for target in room.targets)
    start_m = room.start.position

    def ease(target: Target) -> tuple[bool, float]:
        """Whole in the picture. Then compact, not tiny, the only one of its kind, and a few steps away."""
        shortest, _, longest = sorted(target.size_m.tolist())
        shape = min(shortest, EASY_SIZE_M) * shortest / max(longest, EASY_SIZE_M)
        away_m = math.dist(target.center_m, start_m)
        fits = longest < away_m
        return fits, float(shape / members[target.group] ** 2 / (1 + (away_m - EASY_DISTANCE_M) ** 2))

    by_ease, seen = sorted(room.targets, key=ease, reverse=True), []
    for target in by_ease:
        if _is_clear(room, target, start_m):
            seen.append(target)
            for place_m in _places_aside(room, target):
                if _is_clear(room, target, place_m):
                    return _opening(target, start_m, place_m)
    return _opening((seen or by_ease)[0], start_m, None)


def _opening(target: Target, start_m: Floats, aside_m: Floats | None) -> Json:
    def roughly(place_m: Floats) -> list[float]:
        pose = _facing(target, place_m)
        return [*place_m.tolist(), *(15 * round(deg / 15) for deg in (pose.yaw_deg, 0.7 * pose.pitch_deg))]

    return {"id": target.id, "pose": roughly(start_m), "aside": None if aside_m is None else roughly(aside_m)}


def _places_aside(room: Room, target: Target) -> Iterator[Floats]:
    """The long step first, and first towards the middle of the room."""
    start_m = room.start.position
    left = _facing(target, start_m).rotation[:, 1]
    middle_m = np.mean([each.center_m for each in room.targets], axis=0)
    inwards = left if left @ (middle_m - start_m) >= 0 else -left
    for share, side in product(ASIDE_SHARES, (inwards, -inwards)):
        yield start_m + side * max(share * math.dist(target.center_m, start_m), MIN_ASIDE_M)


def _facing(target: Target, place_m: Floats) -> Pose:
    east, north, up = (target.center_m - place_m).tolist()
    yaw_rad, pitch_rad = math.atan2(north, east), math.atan2(up, math.hypot(east, north))
    x, y, z = place_m.tolist()
    return Pose(x, y, z, math.degrees(yaw_rad), math.degrees(pitch_rad))


def _is_clear(room: Room, target: Target, place_m: Floats) -> bool:
    ids = web_renderer().object_ids(room.scene, _facing(target, place_m), SPOT_LENS)
    return bool((ids == room.targets.index(target) + 1).mean() > 0.9)
