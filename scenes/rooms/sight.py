"""Which objects can be seen. Every part counts as a solid box, so the answer errs towards hidden."""

import numpy as np
from numpy.typing import NDArray

from scenes.camera import Floats
from scenes.rooms.category import On
from scenes.rooms.layout import Layout
from scenes.rooms.piece import CUBE_CORNERS, Piece

_VIEWPOINTS_TRIED = 16
_LEAST_SHARE_SEEN = 0.75
_LEAST_BASELINE_M = 0.5
# As shares of an object's size, from its base: its middle, and eight points around that.
_MARKS = np.vstack([(CUBE_CORNERS - 0.5) * (0.7, 0.7, 0.4), (0, 0, 0)]) + np.array([0, 0, 0.65])


def hidden_pieces(layout: Layout) -> list[Piece]:
    """Those that are not in clear view from two places, well apart, where a person could stand.

    Only places in the piece's own room count, so no wall is ever in the way.
    """
    eyes_m = layout.standing_room_m()
    boxes_m = [_part_boxes_m(piece) for piece in layout.pieces]
    owners = np.repeat(np.arange(len(boxes_m)), [len(boxes) for boxes in boxes_m])
    all_boxes_m = np.concatenate(boxes_m)
    return [
        piece
        for index, piece in enumerate(layout.pieces)
        if not _is_seen_twice(piece, _viewpoints_m(piece, eyes_m), all_boxes_m[owners != index])
    ]


def _part_boxes_m(piece: Piece) -> Floats:
    corners_m = piece.part_corners_m()
    return np.stack([corners_m.min(axis=1), corners_m.max(axis=1)], axis=1)


def _viewpoints_m(piece: Piece, eyes_m: Floats) -> Floats:
    """A spread of the places from which it is near enough to recognise, and shows its front if it has one."""
    offsets_m = piece.block.to_own(eyes_m) - (0, 0, piece.block.size_m[2] / 2)
    distances_m = np.linalg.norm(offsets_m, axis=1)
    longest_m = max(piece.block.size_m)
    suitable = (distances_m > 0.6 * longest_m) & (distances_m < min(1.15 + 2.5 * longest_m, 3.5))
    spot = piece.category.spot
    if piece.access or (isinstance(spot, On) and spot.turn_deg < 90):
        suitable &= -offsets_m[:, 1] > 0.5 * np.abs(offsets_m[:, 0])
    candidates_m: Floats = eyes_m[suitable]
    return candidates_m[:: 1 + len(candidates_m) // _VIEWPOINTS_TRIED]


def _is_seen_twice(piece: Piece, eyes_m: Floats, obstacles_m: Floats) -> bool:
    marks_m = piece.block.to_room(_MARKS * piece.block.size_m)
    clear_m: list[Floats] = []
    for eye_m in eyes_m:
        if 1 - _blocked(eye_m, marks_m, obstacles_m).mean() >= _LEAST_SHARE_SEEN:
            if any(np.linalg.norm(eye_m - other_m) >= _LEAST_BASELINE_M for other_m in clear_m):
                return True
            clear_m.append(eye_m)
    return False


def _blocked(eye_m: Floats, marks_m: Floats, boxes_m: Floats) -> NDArray[np.bool_]:
    ends_m = np.vstack([marks_m, eye_m])
    near = ((boxes_m[:, 0] < ends_m.max(axis=0)) & (boxes_m[:, 1] > ends_m.min(axis=0))).all(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = (boxes_m[near] - eye_m) / (marks_m - eye_m)[:, None, None]
    enters, leaves = crossings.min(axis=2).max(axis=2), crossings.max(axis=2).min(axis=2)
    return np.asarray((np.maximum(enters, 0) < np.minimum(leaves, 1)).any(axis=1))
