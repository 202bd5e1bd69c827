"""Where in a room a person can walk."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import label

from scenes.camera import Floats
from scenes.room import START_HEIGHT_M
from scenes.rooms.block import Block

STEP_M = 0.1
_HALF_BODY_M = 0.21
_LEAST_SHARE_JOINED = 0.85


class FloorGrid:
    """Points at eye height over one room's floor."""

    def __init__(self, space: Block, doorways: Sequence[Block]) -> None:
        across_m, along_m = (
            np.arange(_HALF_BODY_M, side_m - _HALF_BODY_M, STEP_M) - side_m / 2 for side_m in space.size_m[:2]
        )
        self._shape = len(across_m), len(along_m)
        self._points_m = space.to_room([(x, y, START_HEIGHT_M) for x in across_m for y in along_m])
        self._thresholds = [np.linalg.norm(self._points_m - gap.base_m, axis=1).argmin() for gap in doorways]
        self._clear_of = cache(lambda block: ~block.covers(self._points_m, _HALF_BODY_M))

    def walkable_m(self, obstacles: Iterable[Block]) -> Floats:
        """Empty if the obstacles cut off a doorway, or more than a nook."""
        free: NDArray[np.bool_] = np.ones(len(self._points_m), bool)
        for block in obstacles:
            free &= self._clear_of(block)
        regions = label(free.reshape(self._shape))[0].ravel()
        joined = free & (regions == np.bincount(regions[free], minlength=1).argmax())
        is_passable = joined[self._thresholds].all() and joined.sum() >= _LEAST_SHARE_JOINED * free.sum()
        points_m: Floats = self._points_m[joined & is_passable]
        return points_m
