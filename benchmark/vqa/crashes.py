"""Whether boxes meet as they move."""

import math

import numpy as np

from benchmark.vqa.graph import Node
from scenes.camera import Floats
from scenes.traffic.footprints import overlap

SWEEP_M = 49
SWEEP_MARGIN_M = 9  # A verdict must hold for a sweep that is this much shorter or longer.
HIT_DEPTH_M, MISS_GAP_M = 0.4, 1.0


def clear_crash(first: Node, second: Node, *, both_move: bool) -> bool | None:
    """The first, or both, move along their headings a metre at a time. None for a graze or a near miss."""
    boxes = _swept(first), _swept(second) if both_move else second.footprint[None]
    if not (near := overlap(*boxes, margin_m=MISS_GAP_M)).any():
        return False
    hits = overlap(*boxes, margin_m=-HIT_DEPTH_M)[: SWEEP_M - SWEEP_MARGIN_M]
    return True if hits.any() and not near[0] else None


def _swept(node: Node) -> Floats:
    step = np.array([math.cos(node.yaw_rad), math.sin(node.yaw_rad), 0, 0, 0])
    boxes: Floats = node.footprint + np.arange(SWEEP_M + SWEEP_MARGIN_M + 1)[:, None] * step
    return boxes
