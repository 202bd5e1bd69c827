import math
from pathlib import Path

import msgspec

from scenes.base.errors import InputError
from scenes.base.files import read_json
from scenes.camera import Pose


def read_poses(path: Path) -> dict[str, Pose]:
    """World poses by the name of the PNG that each is drawn to."""
    poses = {}
    for key, pose in read_json(path, dict[str, Pose]).items():
        name = key if key.lower().endswith(".png") else f"{key}.png"
        if not key or not key.isprintable() or Path(name).name != name or name in poses:
            raise InputError(f"{path}: {key!r} must be a file name of its own, with no folder.")
        if not all(map(math.isfinite, msgspec.structs.astuple(pose))):
            raise InputError(f"{path}: the pose {key!r} holds a number that is not finite.")
        poses[name] = pose
    if not poses:
        raise InputError(f"{path} holds no poses.")
    return poses
