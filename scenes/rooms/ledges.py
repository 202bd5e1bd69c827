"""Finds where things can stand on a model that came as bare triangles."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scenes.camera import Floats
from scenes.rooms.model import Ledge, Use

_CELL_M = 0.005
_LEVEL_M = 0.0002  # how far from level a surface may be
_LEAST_SIDE_M = 0.15
_LEVELS_TRIED = 4
_HEADROOM_M = 2.0


def open_ledges(triangles_m: Floats, use: Use) -> tuple[Ledge, ...]:
    """At each of the broadest levels, the largest rectangle that is all surface and has nothing above it."""
    heights_m = triangles_m[..., 2]
    level = triangles_m[np.ptp(heights_m, axis=1) < _LEVEL_M]
    areas = np.abs(np.cross(level[:, 1] - level[:, 0], level[:, 2] - level[:, 0])[:, 2])
    level_m = level[..., 2].max(axis=1)
    _, firsts, which = np.unique((level_m / _LEVEL_M).round(), return_index=True, return_inverse=True)
    broadest = firsts[np.argsort(-np.bincount(which, areas), kind="stable")]
    low_m = triangles_m.min(axis=(0, 1))[:2] - 2 * _CELL_M
    columns, rows = ((triangles_m.max(axis=(0, 1))[:2] - low_m) / _CELL_M).astype(int) + 3

    def shadow(triangles: Floats) -> NDArray[np.uint8]:
        cells = np.zeros((rows, columns), np.uint8)
        for corners in ((triangles[..., :2] - low_m) / _CELL_M).round().astype(np.int32):
            cv2.fillConvexPoly(cells, corners, 1)
        return cells

    ledges = []
    for z_m in [z_m for z_m in level_m[broadest].tolist() if z_m > 0.6 * heights_m.max()][:_LEVELS_TRIED]:
        free = shadow(level[np.abs(level_m - z_m) <= _LEVEL_M])
        free[shadow(triangles_m[heights_m.max(axis=1) > z_m + _LEVEL_M]) > 0] = 0
        # Drawing rounds to whole cells, so two are given up along every edge.
        first, last = _largest_rectangle(cv2.erode(free, np.ones((5, 5), np.uint8)) > 0)
        (width_m, depth_m), (x_m, y_m) = (last - first) * _CELL_M, low_m + (first + last) / 2 * _CELL_M
        if min(width_m, depth_m) >= _LEAST_SIDE_M:
            ledges.append(
                Ledge(use, (float(width_m), float(depth_m), _HEADROOM_M), (float(x_m), float(y_m), z_m))
            )
    return tuple(ledges)


def _largest_rectangle(free: NDArray[np.bool_]) -> Floats:
    """The column and row of its first cell, and of its last."""
    columns = np.arange(free.shape[1])
    tall, left, right = np.zeros_like(columns), np.zeros_like(columns), np.full_like(columns, len(columns))
    best_area, best = 0, np.zeros((2, 2))
    for row, cells in enumerate(free):
        # For each column: the free run that ends in this row, and how wide a rectangle that tall can be.
        run_left = np.maximum.accumulate(np.where(cells, 0, columns + 1))
        run_right = np.minimum.accumulate(np.where(cells, len(columns), columns)[::-1])[::-1]
        tall = np.where(cells, tall + 1, 0)
        left = np.where(cells, np.maximum(left, run_left), 0)
        right = np.where(cells, np.minimum(right, run_right), len(columns))
        areas = tall * (right - left)
        if areas[at := areas.argmax()] > best_area:
            best_area, best = areas[at], np.array([(left[at], row + 1 - tall[at]), (right[at] - 1, row)])
    return best
