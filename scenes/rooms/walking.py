"""Where in a space a person can walk."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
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
    """Points at eye height over one space's floor."""

    def __init__(self, space: Block, gaps: Sequence[Block]) -> None:
        across_m, along_m = (
            np.arange(_HALF_BODY_M, side_m - _HALF_BODY_M, STEP_M) - side_m / 2 for side_m in space.size_m[:2]
        )
        self._shape = len(across_m), len(along_m)
        grid_m = np.meshgrid(across_m, along_m, [START_HEIGHT_M], indexing="ij")
        self._points_m = space.to_room(np.stack(grid_m, axis=-1).reshape(-1, 3))
        self._thresholds = [np.flatnonzero(_threshold(gap).covers(self._points_m)) for gap in gaps]
        self._clear_of = cache(lambda block: ~block.covers(self._points_m, _HALF_BODY_M))

    def walkable_m(self, obstacles: Iterable[Block]) -> Floats:
        """Empty if the obstacles cut off an opening, or more than a nook."""
        free: NDArray[np.bool_] = np.ones(len(self._points_m), bool)
        for block in obstacles:
            free &= self._clear_of(block)
        regions = label(free.reshape(self._shape))[0].ravel()
        joined = free & (regions == np.bincount(regions[free], minlength=1).argmax())
        is_passable = all(joined[points].any() for points in self._thresholds)
        points_m: Floats = self._points_m[joined]
        return points_m if is_passable and len(points_m) >= _LEAST_SHARE_JOINED * free.sum() else points_m[:0]


def _threshold(gap: Block) -> Block:
    """Covers the row of points from which a person can step through the gap."""
    width_m, depth_m, height_m = gap.size_m
    reach_m = _HALF_BODY_M + STEP_M - 1e-6
    return replace(gap, size_m=(width_m - 2 * _HALF_BODY_M + STEP_M, depth_m + 2 * reach_m, height_m))
