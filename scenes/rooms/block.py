import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scenes.camera import Floats, Vector


@dataclass(frozen=True)
class Block:
    """An upright box that stands on `base_m`. Its front is its own -y."""

    base_m: Vector
    yaw_deg: float
    size_m: Vector

    @cached_property
    def rotation(self) -> Floats:
        cos, sin = math.cos(math.radians(self.yaw_deg)), math.sin(math.radians(self.yaw_deg))
        return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])

    @cached_property
    def corners_m(self) -> Floats:
        """The four of its underside."""
        return self.to_room(np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * self.size_m / 2)

    @cached_property
    def extents_m(self) -> Vector:
        """Its size along the world's axes."""
        x_m, y_m, _ = np.ptp(self.corners_m, axis=0).tolist()
        return x_m, y_m, self.size_m[2]

    @property
    def top_m(self) -> float:
        return self.base_m[2] + self.size_m[2]

    def to_room(self, points_m: ArrayLike) -> Floats:
        return np.asarray(np.asarray(points_m) @ self.rotation.T + self.base_m)

    def to_own(self, points_m: Floats) -> Floats:
        return (points_m - self.base_m) @ self.rotation

    def neighbour(self, offset_m: Vector, size_m: Vector, turn_deg: float = 0) -> "Block":
        """A block that is placed and turned in this one's axes."""
        x, y, z = self.to_room(offset_m).tolist()
        return Block((x, y, z), self.yaw_deg + turn_deg, size_m)

    def covers(self, points_m: Floats, margin_m: float = 0) -> NDArray[np.bool_]:
        """Which points lie over or under it."""
        beyond_m = np.abs(self.to_own(points_m)[:, :2]) - np.array(self.size_m[:2]) / 2
        return np.asarray(beyond_m.max(axis=1) <= margin_m)

    def overlaps(self, other: "Block", gap_m: float) -> bool:
        """Blocks side by side need `gap_m` between them; one may rest on another."""
        if min(self.top_m, other.top_m) - max(self.base_m[2], other.base_m[2]) < 1e-6:
            return False
        reach_m = (math.hypot(*self.size_m[:2]) + math.hypot(*other.size_m[:2])) / 2 + gap_m
        if math.dist(self.base_m[:2], other.base_m[:2]) > reach_m:
            return False
        return not (self._has_beside_it(other, gap_m) or other._has_beside_it(self, gap_m))

    def _has_beside_it(self, other: "Block", gap_m: float) -> bool:
        corners_m = self.to_own(other.corners_m)[:, :2]
        nearest_m = np.maximum(corners_m.min(axis=0), -corners_m.max(axis=0))
        return bool((nearest_m >= np.array(self.size_m[:2]) / 2 + gap_m).any())
