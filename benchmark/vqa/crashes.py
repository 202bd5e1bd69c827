"""Whether boxes meet as they move. A verdict must hold wherever a careful viewer might place them."""

import math
from functools import lru_cache

import numpy as np

from benchmark.vqa.graph import DEPTH_ERROR, Node
from scenes.camera import Floats
from scenes.traffic.footprints import overlap

# Questions say 50 m. A hit comes well before that, and a miss holds well past it.
HIT_WITHIN_M, MISS_FOR_M = 35, 70
HIT_DEPTH_M, MISS_GAP_M = 0.2, 1.0
MAX_HEADING_ERROR_DEG = 6.0  # of an object whose path is asked about


def has_clear_path(node: Node) -> bool:
    return node.has_heading and node.heading_error_deg <= MAX_HEADING_ERROR_DEG


def clear_crash(first: Node, second: Node, *, both_move: bool) -> bool | None:
    """The first, or both, move along their headings a metre at a time. None for a graze or a near miss."""
    if not has_clear_path(first) or (both_move and not has_clear_path(second)):
        return None
    boxes = _possible_paths(first)[:, None], _possible_paths(second)[:, : None if both_move else 1]
    if not (near := overlap(*boxes, margin_m=MISS_GAP_M)).any():
        return False
    hits = overlap(*boxes, margin_m=-HIT_DEPTH_M)[..., : HIT_WITHIN_M + 1].any(axis=-1)
    return True if hits.all() and not near[..., 0].any() else None


def possible_places(node: Node) -> Floats:
    """Footprints, with its heading misjudged either way, and then its range."""
    places = np.tile(node.footprint, (7, 1))
    places[:5, 2] += np.linspace(-1, 1, 5) * math.radians(node.heading_error_deg)
    places[5:, :2] *= [[1 - DEPTH_ERROR / 2], [1 + DEPTH_ERROR / 2]]
    return places


@lru_cache(maxsize=64)
def _possible_paths(node: Node) -> Floats:
    """Footprints, (paths, steps, 5)."""
    starts = possible_places(node)
    steps = np.zeros_like(starts)
    steps[:, 0], steps[:, 1] = np.cos(starts[:, 2]), np.sin(starts[:, 2])
    paths: Floats = starts[:, None] + np.arange(MISS_FOR_M + 1)[:, None] * steps[:, None]
    return paths
