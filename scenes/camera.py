"""The world is z up, in metres. A camera's own axes are +x forward, +y left, +z up."""

import math
from typing import TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Vector: TypeAlias = tuple[float, float, float]


class Pose(msgspec.Struct, frozen=True):
    """Yaw is counter-clockwise about +z from +x; positive pitch looks up; there is no roll."""

    x: float
    y: float
    z: float
    yaw_deg: float
    pitch_deg: float

    @property
    def position(self) -> Floats:
        return np.array([self.x, self.y, self.z], dtype=np.float64)

    @property
    def rotation(self) -> Floats:
        """Camera to world."""
        yaw, pitch = math.radians(self.yaw_deg), math.radians(self.pitch_deg)
        cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
        return np.array([[cp * cy, -sy, -sp * cy], [cp * sy, cy, -sp * sy], [sp, 0.0, cp]])


class Lens(msgspec.Struct, frozen=True):
    """A pinhole with square pixels. The defaults are the mapping benchmark's."""

    width: int = 512
    height: int = 512
    horizontal_fov_rad: float = 1.0
    near_m: float = 0.01
    far_m: float = 100.0

    @property
    def focal_px(self) -> float:
        return self.width / 2 / math.tan(self.horizontal_fov_rad / 2)

    def rays(self, pixels: Floats) -> Floats:
        """Unit directions in camera axes through (n, 2) pixels, counted from the top left corner."""
        offsets = (np.array([self.width, self.height]) / 2 - pixels) / self.focal_px
        rays = np.column_stack([np.ones(len(pixels)), offsets])
        unit: Floats = rays / np.linalg.norm(rays, axis=1, keepdims=True)
        return unit

    def project(self, points: Floats) -> Floats:
        """Pixels of (n, 3) points in camera axes; NaN for those nearer than the near plane."""
        depths = np.where(points[:, :1] >= self.near_m, points[:, :1], np.nan)
        pixels: Floats = np.array([self.width, self.height]) / 2 - self.focal_px * points[:, 1:] / depths
        return pixels
