"""Rectangles on the ground, as arrays whose last axis is (x, y, heading, length, width)."""

import numpy as np
from numpy.typing import NDArray

from scenes.camera import Floats


def corners(footprints: Floats) -> Floats:
    """(..., 4, 2): front left, front right, rear right and rear left."""
    x, y, heading, length, width = np.moveaxis(footprints, -1, 0)[..., None]
    ahead, left = length * (0.5, 0.5, -0.5, -0.5), width * (0.5, -0.5, -0.5, 0.5)
    cos, sin = np.cos(heading), np.sin(heading)
    return np.stack([x + ahead * cos - left * sin, y + ahead * sin + left * cos], axis=-1)


def overlap(first: Floats, second: Floats, *, margin_m: float = 0.0) -> NDArray[np.bool_]:
    """Broadcasts. Rectangles within `margin_m` count as touching, and one with a NaN touches nothing."""
    dx, dy = second[..., 0] - first[..., 0], second[..., 1] - first[..., 1]
    turn = second[..., 2] - first[..., 2]
    along, across = np.abs(np.cos(turn)), np.abs(np.sin(turn))
    touching = np.ones(dx.shape, np.bool_)
    for own, other in ((first, second), (second, first)):
        cos, sin = np.cos(own[..., 2]), np.sin(own[..., 2])
        length = own[..., 3] + other[..., 3] * along + other[..., 4] * across
        width = own[..., 4] + other[..., 3] * across + other[..., 4] * along
        touching &= np.abs(dx * cos + dy * sin) <= length / 2 + margin_m
        touching &= np.abs(dy * cos - dx * sin) <= width / 2 + margin_m
    return touching
