"""Whether each target shows clearly, in drawn frames, from places that a person could walk to."""

import math
from collections.abc import Iterator, Sequence

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt, label

from benchmark.mapping.survey import LENS
from scenes.blobs import Blobs, Digest, digest_of
from scenes.camera import Floats, Lens, Pose
from scenes.render import Renderer, open_renderer
from scenes.room import START_HEIGHT_M, Room, Target
from scenes.scene import load_scene

LEAST_PX = 150  # of a frame as the model's camera takes it
LEAST_SHARE = 0.6  # of the pixels that it would cover with nothing in the way
LEAST_FACING = 0.35  # of its box's largest face, so that an edge-on view does not count
LEAST_BASELINE_M = 0.5
HALF_BODY_M = 0.15
_BODY_M = (0.05, 1.8)  # what lies below is walked on, and what hangs above is walked under
_CELL_M = 0.025
_NEAR_M, _SAMPLE = 4.0, 120
_CROP_PX = 128


def free_places_m(room: Room, triangles: Sequence[Floats]) -> Floats:
    """Points at eye height, 0.1 m apart, that are joined to the start by free floor."""
    drawn = np.concatenate(triangles)
    heights_m = drawn[..., 2] - (room.start.z - START_HEIGHT_M)
    in_the_way = drawn[(heights_m.max(axis=1) > _BODY_M[0]) & (heights_m.min(axis=1) < _BODY_M[1]), :, :2]
    start_m = room.start.position[:2]
    extent_m = np.vstack([drawn[..., :2].reshape(-1, 2), start_m])
    origin_m = extent_m.min(axis=0)

    def cells(points_m: Floats) -> NDArray[np.int32]:
        return np.asarray(((points_m - origin_m) / _CELL_M).round(), np.int32)

    # Outlines are enough, since what they enclose cannot be reached.
    floor = np.ones(cells(extent_m.max(axis=0))[::-1] + 1, np.uint8)
    cv2.polylines(floor, list(cells(in_the_way)), True, 0)
    regions = label(distance_transform_edt(floor.T) * _CELL_M >= HALF_BODY_M)[0]
    reached = (regions == regions[tuple(cells(start_m))]) & (regions > 0)
    places_m = origin_m + np.argwhere(reached[::4, ::4]) * 4 * _CELL_M
    return np.column_stack([places_m, np.full(len(places_m), room.start.z)])


class _OneMoreBlob(Blobs):
    """Reads through to a store, and holds one more blob in memory."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs, self._held = blobs, dict[Digest, bytes]()

    def put(self, data: bytes) -> Digest:
        self._held = {(digest := digest_of(data)): data}
        return digest

    def get(self, digest: Digest) -> bytes:
        return self._held.get(digest) or self._blobs.get(digest)


class VisibilityCheck:
    def __init__(self, blobs: Blobs, renderer: Renderer) -> None:
        self._renderer, self._scratch = renderer, _OneMoreBlob(blobs)
        self._solo_renderer = open_renderer("cpu", self._scratch)

    def unseen(self, room: Room, triangles: Sequence[Floats]) -> Iterator[str]:
        if not len(places_m := free_places_m(room, triangles)):
            yield "the start is not in free space"
            return
        scene = load_scene(self._scratch, room.scene)
        for object_id, target in enumerate(room.targets, start=1):
            parts = tuple(part for part in scene.parts if part.object_id == object_id)
            alone = self._scratch.put(msgspec.msgpack.encode(msgspec.structs.replace(scene, parts=parts)))
            clear_m: list[Floats] = []
            for eye_m in _likeliest_first(places_m, target):
                if self._is_clear(room.scene, alone, object_id, *_aim(eye_m, target)):
                    if any(math.dist(eye_m, other_m) >= LEAST_BASELINE_M for other_m in clear_m):
                        break
                    clear_m.append(eye_m)
            else:
                yield f"{target.id} is in clear view from {'only one place' if clear_m else 'nowhere'}"

    def _is_clear(self, scene: Digest, alone: Digest, object_id: int, pose: Pose, lens: Lens) -> bool:
        seen = np.count_nonzero(self._renderer.object_ids(scene, pose, lens) == object_id)
        if seen * (LENS.focal_px / lens.focal_px) ** 2 < LEAST_PX:
            return False
        return bool(seen >= LEAST_SHARE * np.count_nonzero(self._solo_renderer.object_ids(alone, pose, lens)))


def _likeliest_first(places_m: Floats, target: Target) -> Floats:
    """The near places: a sample that favours the nearest, and then the rest.

    None is edge-on, or so near that the target overflows the frame.
    """
    distances_m = np.linalg.norm(places_m - target.center_m, axis=1)
    faces_m2 = np.roll(target.size_m, 1) * np.roll(target.size_m, 2)
    facing_m2 = np.abs(places_m - target.center_m) @ faces_m2 / distances_m
    suitable = (distances_m > 0.6 * target.size_m.max()) & (facing_m2 >= LEAST_FACING * faces_m2.max())
    order = np.flatnonzero(suitable)[distances_m[suitable].argsort()]
    near = np.arange(np.count_nonzero(distances_m[order] < _NEAR_M))
    ranks = np.unique((np.linspace(0, 1, _SAMPLE, endpoint=False) ** 2 * len(near)).astype(int))
    ranks = ranks[ranks < len(near)]
    # In strides, so that places which follow each other differ.
    sample = np.concatenate([ranks[first::8] for first in range(8)])
    chosen_m: Floats = places_m[order[np.concatenate([sample, np.setdiff1d(near, ranks)])]]
    return chosen_m


def _aim(eye_m: Floats, target: Target) -> tuple[Pose, Lens]:
    """The middle of the frame that the model would get, cropped to the target so that it is quick to draw."""
    x, y, z = (target.center_m - eye_m).tolist()
    yaw_deg, pitch_deg = math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y)))
    spans_rad = 2 * math.asin(min(1.0, math.hypot(*target.size_m) / 2 / math.hypot(x, y, z)))
    lens = Lens(_CROP_PX, _CROP_PX, min(max(spans_rad, 0.01), LENS.horizontal_fov_rad))
    return Pose(eye_m[0], eye_m[1], eye_m[2], yaw_deg, pitch_deg), lens
