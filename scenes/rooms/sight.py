"""Which objects can be seen. Every part counts as a solid box, so the answer errs towards hidden."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scenes.camera import Floats
from scenes.rooms.block import Block
from scenes.rooms.category import On
from scenes.rooms.layout import RoomLayout
from scenes.rooms.piece import CUBE_CORNERS, Piece

_VIEWPOINTS_TRIED = 16
_LEAST_SHARE_SEEN = 0.75
_LEAST_BASELINE_M = 0.6
_LEAST_FACING = 0.42  # of its largest face, so that it is not seen edge-on
# As shares of an object's size, from its base: its middle, and eight points around that.
_MARKS = np.vstack([(CUBE_CORNERS - 0.5) * (0.7, 0.7, 0.4), (0, 0, 0)]) + np.array([0, 0, 0.65])


class Sight:
    """Keeps each piece of a room in clear view from two places, well apart, where a person could stand.

    Only places in the same room count, so no wall is ever in the way.
    """

    def __init__(self, layout: RoomLayout) -> None:
        """Removes the pieces that are hidden already."""
        self.layout = layout
        self._boxes_m, self._marks_m = cache(_part_boxes_m), cache(_marks_m)
        self._eyes_m: dict[Piece, Floats] = {}
        self._cones: dict[Piece, Block] = {}  # around each piece's lines of sight
        standing_room_m = layout.standing_room_m()
        for piece in reversed(layout.pieces):
            if not self._find_eyes(piece, standing_room_m):
                layout.remove(piece)

    def admit(self, new: Piece) -> bool:
        """Removes a piece that was just added, if it is hidden or hides another."""
        standing_room_m = self.layout.standing_room_m()
        doubtful = (
            old for old in self.layout.pieces if old is new or self._may_hide(new, old, standing_room_m)
        )
        if not (is_fine := all(self._find_eyes(piece, standing_room_m) for piece in doubtful)):
            self.layout.remove(new)
        return is_fine

    def _may_hide(self, new: Piece, old: Piece, standing_room_m: Floats) -> bool:
        eyes_m = self._eyes_m[old]
        if not new.host and not (standing_room_m[:, None] == eyes_m).all(axis=2).any(axis=0).all():
            return True
        return self._cones[old].overlaps(new.block, 0) and any(
            blocked(eye_m, self._marks_m(old), self._boxes_m(new)).any() for eye_m in eyes_m
        )

    def _find_eyes(self, piece: Piece, standing_room_m: Floats) -> bool:
        others = (self._boxes_m(other) for other in self.layout.pieces if other is not piece)
        obstacles_m = np.concatenate([np.empty((0, 2, 3)), *others])
        clear_m: list[Floats] = []
        for eye_m in _viewpoints_m(piece, standing_room_m):
            if 1 - blocked(eye_m, self._marks_m(piece), obstacles_m).mean() >= _LEAST_SHARE_SEEN:
                for other_m in clear_m:
                    if math.dist(eye_m, other_m) >= _LEAST_BASELINE_M:
                        self._eyes_m[piece] = np.array([eye_m, other_m])
                        self._cones[piece] = _around(np.vstack([eye_m, other_m, self._marks_m(piece)]))
                        return True
                clear_m.append(eye_m)
        return False


def _around(points_m: Floats) -> Block:
    (x_m, y_m, z_m), (width_m, depth_m, height_m) = points_m.min(axis=0), np.ptp(points_m, axis=0)
    return Block((x_m + width_m / 2, y_m + depth_m / 2, z_m), 0, (width_m, depth_m, height_m))


def _marks_m(piece: Piece) -> Floats:
    return piece.block.to_room(_MARKS * piece.block.size_m)


def _part_boxes_m(piece: Piece) -> Floats:
    corners_m = piece.part_corners_m()
    return np.stack([corners_m.min(axis=1), corners_m.max(axis=1)], axis=1)


def _viewpoints_m(piece: Piece, eyes_m: Floats) -> Floats:
    """A spread of places from which a piece is near enough to recognise, and shows any front."""
    offsets_m = piece.block.to_own(eyes_m) - (0, 0, piece.block.size_m[2] / 2)
    distances_m = np.linalg.norm(offsets_m, axis=1)
    longest_m = max(piece.block.size_m)
    suitable = (distances_m > 0.6 * longest_m) & (distances_m < min(1.15 + 2.5 * longest_m, 3.5))
    faces_m2 = np.roll(piece.block.size_m, 1) * np.roll(piece.block.size_m, 2)
    suitable &= np.abs(offsets_m) @ faces_m2 > _LEAST_FACING * faces_m2.max() * distances_m
    spot = piece.category.spot
    if piece.access or (isinstance(spot, On) and spot.turn_deg < 90):
        suitable &= -offsets_m[:, 1] > 0.5 * np.abs(offsets_m[:, 0])
    candidates_m: Floats = eyes_m[suitable]
    return candidates_m[:: 1 + len(candidates_m) // _VIEWPOINTS_TRIED]


def blocked(eye_m: Floats, marks_m: Floats, boxes_m: Floats) -> NDArray[np.bool_]:
    """Whether each of (n, 3) marks is behind, or inside, any of (m, 2, 3) boxes."""
    ends_m = np.vstack([marks_m, eye_m])
    near = ((boxes_m[:, 0] < ends_m.max(axis=0)) & (boxes_m[:, 1] > ends_m.min(axis=0))).all(axis=1)
    if not near.any():
        return np.zeros(len(marks_m), bool)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = (boxes_m[near] - eye_m) / (marks_m - eye_m)[:, None, None]
    enters, leaves = crossings.min(axis=2).max(axis=2), crossings.max(axis=2).min(axis=2)
    return np.asarray((np.maximum(enters, 0) < np.minimum(leaves, 1)).any(axis=1))
