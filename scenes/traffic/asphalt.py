"""Whether a point is on a map's road."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scenes.traffic.scenario import Road


class Asphalt:
    def __init__(self, road: Road) -> None:
        outlines = [feature.points_m for feature in road.features if feature.kind == "asphalt"]
        self._sides = [(*outline.T, *np.roll(outline, 1, axis=0).T) for outline in outlines]

    def holds(self, x_m: ArrayLike, y_m: ArrayLike) -> NDArray[np.bool_]:
        """A point is in a polygon if a ray from it crosses an odd number of the sides."""
        x, y = np.asarray(x_m)[..., None], np.asarray(y_m)[..., None]
        inside = np.zeros(x.shape[:-1], np.bool_)
        for x0, y0, x1, y1 in self._sides:
            is_left = (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0)
            inside |= (((y0 > y) != (y1 > y)) & (is_left == (y1 > y0))).sum(axis=-1) % 2 == 1
        return inside
