"""The proof for a simulator that draws only its own rooms, where the true boxes are all that is known."""

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from scenes.camera import Lens, Pose
from scenes.render import Renderer
from scenes.room import Room, Target

LENS = Lens(400, 300, horizontal_fov_rad=1.4)
MIN_TARGETS_SEEN = 3
MIN_PIXELS = 30  # for a target to count as seen
MARGIN_M = 0.03  # A simulator's boxes are those of colliders, which only follow the drawn shape roughly.
MIN_SHARE_IN_BOX = 0.8
MIN_OUTLINE_CONTRAST = 1.5  # times that of the same picture flipped either way


def room_fault(renderer: Renderer, room: Room) -> str | None:
    """Looks all round from the start. Targets must show in their boxes, and their outlines in the colours."""
    seen, contrasts = set(), np.zeros(3)
    for turn_deg in range(0, 360, 60):
        pose = replace(room.start, yaw_deg=room.start.yaw_deg + turn_deg, pitch_deg=-20.0)
        rgb, ids = renderer.draw(room.scene, pose, LENS), renderer.object_ids(room.scene, pose, LENS)
        for number, target in enumerate(room.targets, start=1):
            if len(pixels := np.argwhere(ids == number)) >= MIN_PIXELS:
                seen.add(number)
                if _share_in_box(pixels, pose, target) < MIN_SHARE_IN_BOX:
                    return f"{target.id} of {room.name} is drawn outside its box"
        contrasts += [_outline_contrast(picture, ids) for picture in (rgb, rgb[::-1], rgb[:, ::-1])]
    if len(seen) < MIN_TARGETS_SEEN:
        return f"only {len(seen)} of the targets of {room.name} show"
    if contrasts[0] <= MIN_OUTLINE_CONTRAST * contrasts[1:].max():
        return "the picture does not show the objects where their ids are"
    return None


def _outline_contrast(rgb: NDArray[np.uint8], ids: NDArray[np.int32]) -> int:
    """The sum of the steps in colour between neighbouring pixels of different objects."""
    steps = (np.diff(rgb.astype(int), axis=axis)[np.diff(ids, axis=axis) != 0] for axis in (0, 1))
    return sum(int(np.abs(step).sum()) for step in steps)


def _share_in_box(pixels: NDArray[np.intp], pose: Pose, target: Target) -> float:
    """The share of the rays through these (row, column) pixels that meet the target's box."""
    rays = LENS.rays(pixels[:, ::-1].astype(np.float64) + 0.5) @ pose.rotation.T
    corners = np.array([np.subtract(target.low_m, MARGIN_M), np.add(target.high_m, MARGIN_M)])
    with np.errstate(divide="ignore"):
        reach = (corners - pose.position)[:, None] / rays
    return float(np.mean(reach.min(axis=0).max(axis=1).clip(min=0) <= reach.max(axis=0).min(axis=1)))
