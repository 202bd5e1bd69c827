"""4 by 4 transforms from the forms that files give them in."""

import math
from collections.abc import Sequence

import numpy as np

from scenes.camera import Floats


def translation(offset: Sequence[float]) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def scaling(x: float, y: float, z: float) -> Floats:
    return np.diag([x, y, z, 1.0])


def quaternion_turn(*, w: float, x: float, y: float, z: float) -> Floats:
    """The quaternion may have any length but 0."""
    from scipy.spatial.transform import Rotation  # Slow to load, and only importing a dataset needs it.

    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat([x, y, z, w]).as_matrix()
    return matrix


def axis_turn(axis: str, angle_rad: float) -> Floats:
    sine = math.sin(angle_rad / 2)
    return quaternion_turn(w=math.cos(angle_rad / 2), **{name: sine * (name == axis) for name in "xyz"})
