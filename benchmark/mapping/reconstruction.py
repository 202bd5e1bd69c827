"""A room as an answer has it: each object moved to its prediction, and those without one left out."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from benchmark.mapping.matching import Match
from benchmark.mapping.survey import LENS
from scenes.blobs import Blobs
from scenes.camera import Floats, Lens, Pose
from scenes.render.cache import MEMORY_CAP_BYTES
from scenes.render.cpu.renderer import CpuRenderer
from scenes.room import Room
from scenes.scene import Part, Sketch, load_scene

VIEWS = {"left": 55.0, "start": 0.0, "right": -55.0}  # degrees of yaw from the start
OVERHEAD_M = 10.0  # above the start
CUT_M = 0.75  # above the start: below a ceiling, and above most furniture
MARGIN_M = 0.4


def view_pose(room: Room, view: str) -> Pose:
    return replace(room.start, yaw_deg=room.start.yaw_deg + VIEWS[view])


class Reconstructor:
    """Draws in the default look, from any number of threads. `renderer` also draws stored scenes."""

    def __init__(self, blobs: Blobs, *, memory_cap_bytes: int = MEMORY_CAP_BYTES) -> None:
        self._blobs = blobs
        self.renderer = CpuRenderer(self._blobs, memory_cap_bytes=memory_cap_bytes)

    def overhead(self, room: Room) -> tuple[Pose, Lens]:
        """A view straight down on all the targets, square to the stage. The near plane cuts off the roof."""
        stage_axes = np.reshape(load_scene(self._blobs, room.scene).parts[0].transform, (3, 4))[:2, :3]
        east, north = max(stage_axes.T, key=lambda axis: math.hypot(*axis))
        yaw_deg = math.degrees(math.atan2(north, east))
        level = Pose(0, 0, 0, yaw_deg, 0).rotation
        centers = np.array([target.center_m for target in room.targets]) @ level
        low, high = centers.min(axis=0), centers.max(axis=0)
        x, y, _ = (level @ (low + high) / 2).tolist()
        fov_rad = 2 * math.atan(((high - low)[:2].max() / 2 + MARGIN_M) / OVERHEAD_M)
        lens = Lens(horizontal_fov_rad=fov_rad, near_m=OVERHEAD_M - CUT_M)
        return Pose(x, y, room.start.z + OVERHEAD_M, yaw_deg, -90), lens

    def draw(self, room: Room, matches: Sequence[Match], pose: Pose, lens: Lens = LENS) -> NDArray[np.uint8]:
        shifts = {0: np.zeros(3)} | {m.box + 1: m.center_m - room.targets[m.box].center_m for m in matches}
        scene = load_scene(self._blobs, room.scene)
        parts = tuple(
            _moved(part, shifts[part.object_id]) for part in scene.parts if part.object_id in shifts
        )
        return self.renderer.draw(Sketch(replace(scene, parts=parts)), pose, lens)


def _moved(part: Part, shift_m: Floats) -> Part:
    transform = np.array(part.transform).reshape(3, 4)
    transform[:, 3] += shift_m
    return replace(part, transform=tuple(transform.ravel().tolist()))
