"""The camera as an agent knows it.

Positions here are in the *level frame*: its origin is on the floor under the start, x is the first heading,
and z is straight up. The protocol fixes the start's height and tilt, so this needs none of the truth.
"""

import math
from dataclasses import dataclass

import numpy as np

from benchmark.dialogue import Json
from scenes.camera import Floats, Lens, Pose
from scenes.room import START_HEIGHT_M, START_PITCH_DEG

START = Pose(0.0, 0.0, START_HEIGHT_M, 0.0, START_PITCH_DEG)
FOCAL = Lens().focal_px / Lens().width  # in picture widths
STEREO_STEP_M = 0.13


@dataclass(frozen=True)
class Picture:
    name: str
    pose: Pose
    jpeg: bytes


def call(name: str, **arguments: object) -> Json:
    return {"name": name, "arguments": arguments}


def to_task_frame(level_m: Floats) -> Floats:
    return (level_m - START.position) @ START.rotation


def read_pose(told: Json) -> Pose:
    x, y, z = (START.position + START.rotation @ told["xyz_m"]).tolist()
    ahead, left, up = (START.rotation @ told["camera_to_task_rotation"])[:, 0].tolist()
    return Pose(x, y, z, math.degrees(math.atan2(left, ahead)), math.degrees(math.asin(up)))


def photograph(pose: Pose, *, camera: Pose) -> list[Json]:
    """The calls that take a picture from `pose`, in whole centimetres and degrees."""
    x, y, z = (to_task_frame(pose.position).round(2) + 0.0).tolist()
    yaw_deg = round(pose.yaw_deg - camera.yaw_deg + 180) % 360 - 180
    return [
        call("set_camera_position", x=x, y=y, z=z),
        call("rotate_camera", yaw_deg=yaw_deg, pitch_deg=round(pose.pitch_deg - camera.pitch_deg)),
        call("capture_image"),
    ]


def photograph_from_above(pose: Pose) -> list[Json]:
    """The calls that make a stereo pair of the picture just taken.

    A bare wall shows only level edges, which a step sideways would not shift. After a step up, the strip that
    is in only one picture is the lowest, whose false matches give themselves away by lying under the floor.
    """
    pitch_rad = math.radians(pose.pitch_deg)
    forward, up = -STEREO_STEP_M * math.sin(pitch_rad), STEREO_STEP_M * math.cos(pitch_rad)
    return [call("move_camera", forward=round(forward, 3), right=0, up=round(up, 3)), call("capture_image")]


def is_stereo_pair(first: Pose, second: Pose) -> bool:
    above_m = first.position + STEREO_STEP_M * first.rotation[:, 2]
    return math.dist(above_m, second.position) < 0.002 and np.allclose(first.rotation, second.rotation)


def rays(pose: Pose, points: Floats) -> Floats:
    """Unit directions through (..., 2) points, given in shares of the picture from its top left corner."""
    return unit(np.insert(0.5 - points, 0, FOCAL, axis=-1) @ pose.rotation.T)


def unit(vectors: Floats) -> Floats:
    return vectors / lengths(vectors)[..., None]


def lengths(vectors: Floats) -> Floats:
    """Never 0, so that it is safe to divide by."""
    found: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)
    return found


def fits_in_frame(rotations: Floats, directions: Floats, radii_rad: Floats | float = 0.0) -> Floats:
    """By direction and camera: from 0 where a ball is mostly outside the picture to 1 where it is inside."""
    ahead, left, up = (directions @ rotations[:, :, axis].T for axis in range(3))
    margins_rad = (0.5 * ahead - FOCAL * np.maximum(abs(left), abs(up))) / math.hypot(0.5, FOCAL)
    shares: Floats = (margins_rad / (np.reshape(radii_rad, (-1, 1)) + 0.04)).clip(0, 1) ** 2
    return shares
