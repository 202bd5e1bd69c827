import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from benchmark.mapping.tools import RefusedError
from scenes.camera import Floats

MIN_BASELINE_M = 0.05
MAX_CONDITION = 1e6
MIN_DEPTH_M = math.ulp(0.0)

Judgement: TypeAlias = Literal["refusal", "caution", "rejection"]  # what follows from passing a limit


@dataclass(frozen=True, slots=True)
class Fix:
    point_m: Floats
    ray_distances_m: Floats
    max_parallax_deg: float
    farthest_m: float  # from any of the cameras
    condition: float

    @property
    def ray_rms_m(self) -> float:
        return float(np.sqrt(np.mean(self.ray_distances_m**2)))


def triangulate(
    origins: Floats, directions: Floats, is_past: Callable[[float, float, Judgement], bool]
) -> Fix:
    """The point with the least squared distance to (n, 3) rays."""
    if is_past(MIN_BASELINE_M, np.linalg.norm(origins[:, None] - origins, axis=2).max(), "refusal"):
        raise RefusedError("No two of these frames were taken 5 cm apart. Move the camera, then look again.")
    directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    across = np.eye(3) - directions[:, :, None] * directions[:, None, :]
    normal_matrix = across.sum(axis=0)
    if is_past(condition := float(np.linalg.cond(normal_matrix)), MAX_CONDITION, "refusal"):
        raise RefusedError("These rays are nearly parallel. Look from farther to the side.")
    point = np.linalg.solve(normal_matrix, np.einsum("nij,nj->i", across, origins))
    offsets = point - origins
    depths = np.einsum("ni,ni->n", offsets, directions)
    if is_past(MIN_DEPTH_M, depths.min(), "refusal"):
        raise RefusedError("These rays meet behind a camera. The marks may not be of the same point.")
    return Fix(
        point_m=point.astype(np.float64),
        ray_distances_m=np.linalg.norm(np.einsum("nij,nj->ni", across, offsets), axis=1),
        max_parallax_deg=float(np.degrees(np.arccos(np.clip((directions @ directions.T).min(), -1, 1)))),
        farthest_m=float(depths.max()),
        condition=condition,
    )
