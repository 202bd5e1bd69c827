"""The logged ego's path, against which a drive is measured."""

import math

import numpy as np

from scenes.camera import Floats

MIN_GAP_M = 1.0  # between the points that are kept
MIN_LENGTH_M = 2.0  # A shorter route is over as soon as it starts.


class Route:
    def __init__(self, logged_m: Floats) -> None:
        first, *rest = logged_m.tolist()
        kept = [first]
        for point in rest:
            if math.dist(point, kept[-1]) > MIN_GAP_M:
                kept.append(point)
        if math.dist(rest[-1], kept[-1]) > 1e-6:
            kept.append(rest[-1])
        self.points_m = np.array(kept)
        steps_m = np.diff(self.points_m, axis=0)
        self._lengths_m = np.hypot(*steps_m.T)
        self._ways = steps_m / self._lengths_m[:, None]
        self._starts_m = np.cumsum(self._lengths_m) - self._lengths_m
        self.length_m = float(self._lengths_m.sum())

    @property
    def is_trivial(self) -> bool:
        return self.length_m < MIN_LENGTH_M

    def locate(self, x_m: float, y_m: float) -> tuple[float, float]:
        """The share of the route that lies behind a point, and how far the point is to its left.

        It is projected on the nearest segment, which is taken to go on past its ends.
        """
        if not self.length_m:
            return 0.0, 0.0
        (dx, dy), (cos, sin) = ((x_m, y_m) - self.points_m[:-1]).T, self._ways.T
        along, left = dx * cos + dy * sin, dy * cos - dx * sin
        nearest = np.hypot(along - along.clip(0, self._lengths_m), left).argmin()
        return float(self._starts_m[nearest] + along[nearest]) / self.length_m, float(left[nearest])
