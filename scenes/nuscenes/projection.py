"""Where a photograph's annotated boxes lie on the ground and in the picture, and which hides which."""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from scenes.camera import Floats
from scenes.nuscenes.photos import FRONT, Photo

NEAR_M = 0.1  # What is nearer to the camera's plane than this is cut off.
CORNERS = np.array(list(product((-1, 1), repeat=3)))
CORNER_PAIRS = np.triu_indices(len(CORNERS), 1)


class Projection:
    """Each array has a row for each of the photograph's boxes."""

    def __init__(self, photo: Photo) -> None:
        self._photo, self._lens = photo, np.array(photo.calibration.camera_intrinsic)
        car, self._mount = _matrices([photo.pose.rotation, photo.calibration.rotation])
        self._half_sizes_m = photo.boxes["width_length_height_m"][:, [1, 0, 2]] / 2
        # On the car's axes, from the camera. The pose is that of the instant when this camera fired.
        self._centers_m = (
            photo.boxes["center_m"] - photo.pose.translation
        ) @ car - photo.calibration.translation
        self._axes = car.T @ _matrices(photo.boxes["rotation"])

    def footprints(self) -> Floats:
        """From the ground below the camera, with x the way that it looks and y to the left of that."""
        # The front camera is up to a degree askew, and "ahead" there is where the car goes.
        turn = 0.0 if self._photo.camera == FRONT else math.atan2(self._mount[1, 2], self._mount[0, 2])
        cos, sin = math.cos(turn), math.sin(turn)
        places_m = self._centers_m[:, :2] @ np.array([(cos, -sin), (sin, cos)])
        yaws = np.arctan2(self._axes[:, 1, 0], self._axes[:, 0, 0]) - turn
        return np.column_stack([places_m, yaws, 2 * self._half_sizes_m[:, :2]])

    def rectangles(self) -> Floats:
        """Left, top, right and bottom, which may lie outside the picture. Inside out for a box behind it."""
        offsets_m = (CORNERS * self._half_sizes_m[:, None]) @ self._axes.mT
        corners = (self._centers_m[:, None] + offsets_m) @ self._mount @ self._lens.T
        first, second = (corners[:, ends] for ends in CORNER_PAIRS)
        crosses = (first[..., 2] < NEAR_M) != (second[..., 2] < NEAR_M)
        share = (NEAR_M - first[..., 2]) / np.where(crosses, second[..., 2] - first[..., 2], 1)
        points = np.hstack([corners, first + share[..., None] * (second - first)])
        counts = np.hstack([corners[..., 2] >= NEAR_M, crosses])[..., None]
        pixels = points[..., :2] / np.maximum(points[..., 2:], NEAR_M)
        return np.hstack(
            [pixels.min(1, where=counts, initial=1e12), pixels.max(1, where=counts, initial=-1e12)]
        )

    def windows(self) -> NDArray[np.int64]:
        """The rectangles' pixels within the picture. The right and the bottom lie just outside."""
        edges: NDArray[np.int64] = np.rint(self.rectangles()).astype(np.int64) + np.array([0, 0, 1, 1])
        return edges.clip(0, np.array(self._photo.size_px * 2))

    def nearest_boxes(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """For each pixel, 1 + the index of the box that it shows, or 0. And each box's pixels, were it alone.

        Depth is compared at each pixel, since someone on a long truck can be nearer than the truck's centre.
        """
        shape = self._photo.size_px[::-1]
        ids, depths_m = np.zeros(shape, np.int32), np.full(shape, np.inf, np.float32)
        alone_px = np.zeros(len(self._axes), np.int64)
        for index, (left, top, right, bottom) in enumerate(self.windows().tolist()):
            if left < right and top < bottom:
                own_m, window = self._depths_m(index, left, top, right, bottom), np.s_[top:bottom, left:right]
                alone_px[index] = np.count_nonzero(own_m < np.inf)
                ids[window][own_m < depths_m[window]] = index + 1
                np.minimum(depths_m[window], own_m, out=depths_m[window])
        return ids, alone_px

    def _depths_m(self, index: int, left: int, top: int, right: int, bottom: int) -> NDArray[np.float32]:
        """Where each pixel's ray enters the box, which is between each pair of faces at once. Or infinity."""
        columns, rows = np.arange(left, right, dtype=np.float32), np.arange(top, bottom, dtype=np.float32)
        rays = self._axes[index].T @ self._mount @ np.linalg.inv(self._lens)
        centers_m = self._centers_m[index] @ self._axes[index]
        enters = np.zeros((len(rows), len(columns)), np.float32)
        leaves = np.full_like(enters, np.inf)
        for (per_column, per_row, start), center_m, half_m in zip(
            rays.tolist(), centers_m.tolist(), self._half_sizes_m[index].tolist(), strict=True
        ):
            pace = np.add.outer(per_row * rows + start, per_column * columns)
            with np.errstate(divide="ignore", invalid="ignore"):  # A ray may run along the faces.
                faces = (center_m - half_m) / pace, (center_m + half_m) / pace
            np.maximum(enters, np.minimum(*faces), out=enters)
            np.minimum(leaves, np.maximum(*faces), out=leaves)
        return np.where((enters > 0) & (enters < leaves), enters, np.float32(np.inf))


def _matrices(quaternions: object) -> Floats:
    rows = np.array(quaternions, float)
    return Rotation.from_quat(rows, scalar_first=True).as_matrix() if len(rows) else np.empty((0, 3, 3))
