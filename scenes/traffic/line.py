"""A line on the ground, measured by the distance along it."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from scenes.camera import Floats


class Line:
    def __init__(self, points_m: Floats) -> None:
        """Repeated points are dropped. Fewer than two others leave a line of length 0, with no heading."""
        lengths_m = np.hypot(*np.diff(points_m, axis=0).T)
        moved = lengths_m > 1e-3
        self.points_m = points_m[np.concatenate([[True], moved])]
        self.distances_m = np.concatenate([[0], np.cumsum(lengths_m[moved])])
        self.length_m = float(self.distances_m[-1])

    def headings(self, along_m: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(along_m), self.distances_m, self._headings))

    @cached_property
    def _headings(self) -> Floats:
        dx, dy = np.gradient(self.points_m, axis=0).T
        return np.asarray(np.unwrap(np.arctan2(dy, dx)))

    def at(self, along_m: ArrayLike, left_m: ArrayLike = 0.0) -> Floats:
        """The points at these distances along the line and left of it, as (..., 2)."""
        x, y = (np.interp(np.asarray(along_m), self.distances_m, values) for values in self.points_m.T)
        heading, left = self.headings(along_m), np.asarray(left_m)
        return np.stack([x - left * np.sin(heading), y + left * np.cos(heading)], axis=-1)

    def beside(self, left_m: float, start_m: float = 0.0, stop_m: float = np.inf) -> Floats:
        """The points of a parallel line, along part of this one."""
        stop_m = min(stop_m, self.length_m)
        inner_m = self.distances_m[(self.distances_m > start_m) & (self.distances_m < stop_m)]
        return self.at([start_m, *inner_m, stop_m], left_m)

    def reversed(self) -> "Line":
        return Line(self.points_m[::-1])
