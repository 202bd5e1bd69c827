"""A mapping task: a scene, where the camera starts, and the true boxes of the objects to find."""

import re

import msgspec
import numpy as np

from scenes.blobs import Digest
from scenes.camera import Floats, Pose, Vector

START_HEIGHT_M = 1.45
START_PITCH_DEG = -12.0


def group_of(category: str) -> str:
    return re.sub(r"_\d+$", "", category)


class Target(msgspec.Struct, frozen=True):
    """An object and the tight world-axis-aligned box of its drawn geometry."""

    id: str
    category: str
    group: str
    low_m: Vector
    high_m: Vector

    @property
    def center_m(self) -> Floats:
        return np.add(self.low_m, self.high_m) / 2

    @property
    def size_m(self) -> Floats:
        return np.subtract(self.high_m, self.low_m)


class Room(msgspec.Struct, frozen=True):
    """In the scene's object ids, 0 is the stage or the background and `targets[i]` is i + 1."""

    name: str
    builder: str  # "ReplicaCAD", "generated", ...
    kind: str  # "apartment", "kitchen", ...
    scene: Digest
    start: Pose
    target_radius_m: float  # from the start to the farthest target's centre
    targets: tuple[Target, ...]
    format: int = 1
