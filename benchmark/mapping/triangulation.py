import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from benchmark.mapping.tools import RefusedCallError
from scenes.camera import Floats

MIN_BASELINE_M = 0.05
MAX_CONDITION = 1e6
MIN_DEPTH_M = math.ulp(0.0)
IDENTITY = np.eye(3)

Judgement: TypeAlias = Literal["refusal", "caution", "rejection"]  # what follows from passing a limit


@dataclass(frozen=True, slots=True)
class Fix:
    point_m: Floats
    ray_distances_m: Floats
    ray_rms_m: float
    max_parallax_deg: float
    farthest_m: float  # from any of the cameras
    condition: float


def triangulate(
    origins: Floats, directions: Floats, is_past: Callable[[float, float, Judgement], bool]
) -> Fix:
    """The point with the least squared distance to (n, 3) rays."""
    if is_past(MIN_BASELINE_M, _lengths(origins[:, None] - origins).max(), "refusal"):
        raise RefusedCallError(
            "No two of these frames were taken 5 cm apart. Move the camera, then look again."
        )
    directions = directions / _lengths(directions)[:, None]
    across = IDENTITY - directions[:, :, None] * directions[:, None, :]
    normal_matrix = across.sum(axis=0)
    most, _, least = np.linalg.svd(normal_matrix, compute_uv=False).tolist()
    if is_past(condition := most / least if least else math.inf, MAX_CONDITION, "refusal"):
        raise RefusedCallError("These rays are nearly parallel. Look from farther to the side.")
    point = np.linalg.solve(normal_matrix, np.einsum("nij,nj->i", across, origins))
    offsets = point - origins
    depths = np.einsum("ni,ni->n", offsets, directions)
    if is_past(MIN_DEPTH_M, depths.min(), "refusal"):
        raise RefusedCallError("These rays meet behind a camera. The marks may not be of the same point.")
    distances = _lengths(np.einsum("nij,nj->ni", across, offsets))
    widest = min(max((directions @ directions.T).min(), -1.0), 1.0)
    return Fix(
        point_m=point.astype(np.float64),
        ray_distances_m=distances,
        ray_rms_m=math.sqrt((distances**2).sum() / len(distances)),
        max_parallax_deg=float(np.degrees(np.arccos(widest))),
        farthest_m=float(depths.max()),
        condition=condition,
    )


def _lengths(vectors: Floats) -> Floats:
    """As `np.linalg.norm` along the last axis, whose checks cost more than the sums of a few rays."""
    lengths: Floats = np.sqrt((vectors * vectors).sum(axis=-1))
    return lengths
