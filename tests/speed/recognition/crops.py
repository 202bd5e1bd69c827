"""One crop of each target, by one rule for every kind of room."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from msgspec.structs import replace
from PIL import Image

from benchmark.mapping.checks.visibility import free_places_m
from scenes.camera import Lens, Pose
from scenes.contact import world_triangles
from scenes.render.pictures import shrink
from scenes.room import START_HEIGHT_M

CROP_PX = 384  # At 256, OWL-ViT names half as many real targets.
SENT_PX = 384  # the size of the pictures that a model is sent
MARGIN = 0.2  # of the target's longer side, on each side
DIRECTIONS = 12
STEPS_BACK_M = (0, 0.7)  # What is under a shelf shows only from farther off.
THUMBNAIL = Lens(128, 128)


@dataclass(frozen=True)
class Crop:
    group: str
    others: list[str]  # the room's other groups
    picture: Image.Image
    box: tuple[float, ...]  # of the target: left, top, right and bottom, as shares of the picture


def crops_of(room, renderer, *, only=None):
    """A target that no view shows is left out."""
    eyes_m = standing_places_m(room, world_triangles(renderer.blobs, room))
    groups = {target.group for target in room.targets}
    for object_id, target in enumerate(room.targets, start=1):
        if only and target.group not in only:
            continue
        pose = max(
            poses_facing(target, eyes_m),
            key=lambda pose: (renderer.object_ids(room.scene, pose, THUMBNAIL) == object_id).sum(),
        )
        mask = Image.fromarray(renderer.object_ids(room.scene, pose, Lens()) == object_id)
        if box_px := mask.getbbox():
            frame = Image.fromarray(shrink(renderer.draw(room.scene, pose, Lens()), size_px=SENT_PX))
            picture, box = cut(frame, np.array(box_px) * SENT_PX / mask.width)
            yield Crop(target.group, sorted(groups - {target.group}), picture, box)


def standing_places_m(room, triangles):
    """A real apartment may start above a table, and is then walked from beside it."""
    if len(places_m := free_places_m(room, triangles)):
        return places_m
    steps_m = product((-0.7, 0, 0.7), repeat=2)
    starts = (replace(room.start, x=room.start.x + x_m, y=room.start.y + y_m) for x_m, y_m in steps_m)
    return max((free_places_m(replace(room, start=start), triangles) for start in starts), key=len)


def poses_facing(target, eyes_m):
    """From each direction, places far enough off to see all of the target, and not only its top."""
    offsets_m = target.center_m - eyes_m
    wanted_m = max(abs(START_HEIGHT_M - target.center_m[2]) + 1.1 * np.linalg.norm(target.size_m), 0.9)
    best = {}
    for back_m in STEPS_BACK_M:
        misfits_m = np.abs(np.linalg.norm(offsets_m, axis=1) - wanted_m - back_m)
        for index in np.argsort(misfits_m, kind="stable")[: (misfits_m < misfits_m.min() + 0.3).sum()]:
            x_m, y_m, z_m = offsets_m[index]
            yaw_deg = math.degrees(math.atan2(y_m, x_m))
            pose = Pose(*eyes_m[index], yaw_deg, math.degrees(math.atan2(z_m, math.hypot(x_m, y_m))))
            best.setdefault((back_m, yaw_deg * DIRECTIONS // 360), pose)
    return list(best.values())


def cut(frame, box_px):
    corners_px = box_px.reshape(2, 2)
    side_px = min(np.ptp(corners_px, axis=0).max() * (1 + 2 * MARGIN), frame.width)
    left_top_px = np.clip(corners_px.mean(axis=0) - side_px / 2, 0, frame.width - side_px)
    window_px = (*left_top_px, *np.minimum(left_top_px + side_px, frame.width))
    picture = frame.resize((CROP_PX, CROP_PX), Image.Resampling.BICUBIC, box=window_px)
    return picture, tuple(((corners_px - left_top_px) / side_px).ravel())
