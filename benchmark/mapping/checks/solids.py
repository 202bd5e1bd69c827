"""Checks on a room's stored triangles. Each list of triangles is as `world_triangles` gives it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from scenes.camera import Floats
from scenes.contact import intersect
from scenes.room import Room

TOUCH_M = 0.001
_DOWN = np.array([0, 0, -1.5 * TOUCH_M])  # for a shrunk object
_SIDEWAYS_OR_UP = TOUCH_M * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1)])


def wrong_boxes(room: Room, triangles: Sequence[Floats]) -> Iterator[str]:
    for target, box_m in zip(room.targets, _boxes_m(triangles[1 : len(room.targets) + 1]), strict=True):
        if not np.isfinite(error_m := np.abs(box_m - (target.low_m, target.high_m)).max()):
            yield f"{target.id} is not drawn"
        elif error_m > TOUCH_M:
            yield f"{target.id} is drawn {error_m:.3f} m from its box"


def floating(room: Room, triangles: Sequence[Floats]) -> Iterator[str]:
    """Nudged down, a thing must meet another; or it hangs, and meets the stage when nudged another way."""
    near = _neighbours(triangles)
    for index, name in enumerate(_names(room, triangles)[1:], start=1):
        own, lowered = triangles[index], _shrunk(triangles[index]) + _DOWN
        stands = any(intersect(lowered, triangles[other]) for other in np.flatnonzero(near[index]).tolist())
        if not stands and not any(intersect(own + nudge, triangles[0]) for nudge in _SIDEWAYS_OR_UP):
            yield f"{name} floats"


def intersecting(room: Room, triangles: Sequence[Floats]) -> Iterator[str]:
    names = _names(room, triangles)
    shrunk = [triangles[0], *map(_shrunk, triangles[1:])]
    for first, second in np.argwhere(np.triu(_neighbours(triangles))):
        if intersect(shrunk[first], shrunk[second]):
            yield f"{names[second]} intersects {names[first]}"


def _names(room: Room, triangles: Sequence[Floats]) -> list[str]:
    places_m = (own.mean(axis=(0, 1)) for own in triangles[len(room.targets) + 1 :])
    clutter = (f"clutter at ({x:.2f}, {y:.2f}, {z:.2f})" for x, y, z in places_m)
    return ["the stage", *(target.id for target in room.targets), *clutter]


def _shrunk(own: Floats) -> Floats:
    """An object's triangles, shrunk by half of TOUCH_M on every side, off whatever they only touch."""
    if not len(own):
        return own
    [(low_m, high_m)] = _boxes_m([own])
    return np.asarray(own - (own - (low_m + high_m) / 2) * TOUCH_M / np.maximum(high_m - low_m, TOUCH_M))


def _boxes_m(triangles: Sequence[Floats]) -> Floats:
    points = (own.reshape(-1, 3) for own in triangles)
    return np.array([(p.min(axis=0, initial=np.inf), p.max(axis=0, initial=-np.inf)) for p in points])


def _neighbours(triangles: Sequence[Floats]) -> NDArray[np.bool_]:
    """For each pair of different objects, whether their boxes nearly meet."""
    lows_m, highs_m = _boxes_m(triangles).transpose(1, 0, 2)
    reaches = (lows_m[:, None] <= highs_m + 2 * TOUCH_M).all(axis=2)
    return np.asarray(reaches & reaches.T & ~np.eye(len(triangles), dtype=bool))
