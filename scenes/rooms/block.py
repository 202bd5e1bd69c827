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
    def extents_m(self) -> Vector:
        """Its size along the world's axes."""
        x_m, y_m = half_extents_m(self.size_m, self.yaw_deg)
        return 2 * x_m, 2 * y_m, self.size_m[2]

    @property
    def top_m(self) -> float:
        return self.base_m[2] + self.size_m[2]

    def to_room(self, points_m: ArrayLike) -> Floats:
        return np.asarray(np.asarray(points_m) @ self.rotation.T + self.base_m)

    def to_own(self, points_m: Floats) -> Floats:
        return (points_m - self.base_m) @ self.rotation

    def neighbour(self, offset_m: Vector, size_m: Vector, turn_deg: float = 0) -> "Block":
        """A block that is placed and turned in this one's axes."""
        cos, sin = math.cos(math.radians(self.yaw_deg)), math.sin(math.radians(self.yaw_deg))
        (x, y, z), (right, back, up) = self.base_m, offset_m
        base_m = (x + cos * right - sin * back, y + sin * right + cos * back, z + up)
        return Block(base_m, self.yaw_deg + turn_deg, size_m)

    def covers(self, points_m: Floats, margin_m: float = 0) -> NDArray[np.bool_]:
        """Which points lie over or under it."""
        beyond_m = np.abs(self.to_own(points_m)[:, :2]) - np.array(self.size_m[:2]) / 2
        return np.asarray(beyond_m.max(axis=1) <= margin_m)

    def overlaps(self, other: "Block", gap_m: float) -> bool:
        """Blocks side by side need `gap_m` between them; one may rest on another."""
        if math.dist(self.base_m[:2], other.base_m[:2]) > self.radius_m + other.radius_m + gap_m:
            return False
        if min(self.top_m, other.top_m) - max(self.base_m[2], other.base_m[2]) < 1e-6:
            return False
        return self.overhang_m(other, -1) < gap_m and other.overhang_m(self, -1) < gap_m

    def encloses(self, other: "Block", margin_m: float) -> bool:
        """Whether this block encloses the other, seen from above."""
        return self.overhang_m(other, 1) <= -margin_m

    @cached_property
    def radius_m(self) -> float:
        return math.hypot(*self.size_m[:2]) / 2

    def overhang_m(self, other: "Block", side: int) -> float:
        """How far the other's far side (1) or near side (-1) lies beyond this one's sides."""
        cos, sin = math.cos(math.radians(self.yaw_deg)), math.sin(math.radians(self.yaw_deg))
        x_m, y_m = other.base_m[0] - self.base_m[0], other.base_m[1] - self.base_m[1]
        half_width_m, half_depth_m = half_extents_m(other.size_m, other.yaw_deg - self.yaw_deg)
        return max(
            abs(cos * x_m + sin * y_m) + side * half_width_m - self.size_m[0] / 2,
            abs(cos * y_m - sin * x_m) + side * half_depth_m - self.size_m[1] / 2,
        )


def half_extents_m(size_m: Vector, turn_deg: float) -> tuple[float, float]:
    cos, sin = abs(math.cos(math.radians(turn_deg))), abs(math.sin(math.radians(turn_deg)))
    return (cos * size_m[0] + sin * size_m[1]) / 2, (sin * size_m[0] + cos * size_m[1]) / 2
