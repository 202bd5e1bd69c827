"""Which objects can be seen. Every part counts as a solid box, so the answer errs towards hidden."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scenes.camera import Floats, Lens
from scenes.rooms.category import On
from scenes.rooms.layout import RoomLayout
from scenes.rooms.model import ObjectModel
from scenes.rooms.piece import CUBE_CORNERS, Piece

_VIEWPOINTS_TRIED = 24
_ONLOOKERS = 16  # places all over a space, from which exposure is judged
_LEAST_SHARE_SEEN = 0.75
_LEAST_BASELINE_M = 0.6
_LEAST_FACING = 0.42  # of its largest face, so that it is not seen edge-on
_LEAST_PX = 450  # of the camera's frame, so that it can be named
_FARTHEST_M = 3.5
# As shares of an object's size, from its base: eight points around its middle, and that.
_MARKS = np.vstack([(CUBE_CORNERS - 0.5) * (0.7, 0.7, 0.4), (0, 0, 0)]) + np.array([0, 0, 0.65])


@dataclass(frozen=True)
class _Views:
    """Two places from which a target is in clear view, and its lines of sight from them."""

    eyes_m: Floats
    starts_m: Floats
    ends_m: Floats


class Sight:
    """Keeps each target of a space in clear view from two places, well apart, where a person could stand.

    Only places in the same space count, so no wall is ever in the way.
    """

    def __init__(self, layout: RoomLayout) -> None:
        self.layout = layout
        self._boxes_m, self._silhouette_m2 = cache(_part_boxes_m), cache(_silhouette_m2)
        self._views: dict[Piece, _Views] = {}
        self._standing_room_m = layout.standing_room_m()

    def watch(self, piece: Piece) -> bool:
        """Makes a target of a piece that is in the layout, if it is in clear view."""
        if views := self._find_views(piece, self._standing_room_m):
            self._views[piece] = views
        return views is not None

    def keep_watching(self, targets: Collection[Piece]) -> None:
        self._views = {piece: views for piece, views in self._views.items() if piece in targets}

    def admit(self, new: Piece) -> bool:
        """Adds a target to the layout, unless it would be hidden or would hide another."""
        self.layout.pieces.append(new)
        standing_room_m = self._standing_room_m if new.host else self.layout.standing_room_m()
        found = {}
        for piece in (new, *self._views):
            if piece is new or self._may_hide(new, self._views[piece], standing_room_m):
                if not (views := self._find_views(piece, standing_room_m)):
                    self.layout.pieces.remove(new)
                    return False
                found[piece] = views
        self._views, self._standing_room_m = self._views | found, standing_room_m
        return True

    def least_exposed_first(self, candidates: Sequence[Piece]) -> list[Piece]:
        """By how much of the space each would be seen from: low shelves and the far sides of things lead."""
        eyes_m, obstacles_m = _spread(self._standing_room_m, _ONLOOKERS), self._obstacles_m()
        return sorted(
            candidates, key=lambda piece: -_blocked(eyes_m, _marks_m(piece)[-1:], obstacles_m).sum()
        )

    def _may_hide(self, new: Piece, views: _Views, standing_room_m: Floats) -> bool:
        if not new.host and not (standing_room_m[:, None] == views.eyes_m).all(axis=2).any(axis=0).all():
            return True
        return bool(_blocked(views.starts_m, views.ends_m, self._boxes_m(new)).any())

    def _obstacles_m(self, without: Piece | None = None) -> Floats:
        others = (self._boxes_m(other) for other in self.layout.pieces if other is not without)
        return np.concatenate([np.empty((0, 2, 3)), *others])

    def _find_views(self, piece: Piece, standing_room_m: Floats) -> _Views | None:
        if not len(eyes_m := self._viewpoints_m(piece, standing_room_m)):
            return None
        obstacles_m, marks_m = self._obstacles_m(without=piece), _marks_m(piece)
        clear_m: list[Floats] = []
        for eye_m in eyes_m[~_blocked(eyes_m, marks_m[-1:], obstacles_m)]:
            if 1 - _blocked(eye_m, marks_m, obstacles_m).mean() >= _LEAST_SHARE_SEEN:
                for other_m in clear_m:
                    if math.dist(eye_m, other_m) > _LEAST_BASELINE_M - 1e-6:
                        pair_m = np.array([eye_m, other_m])
                        return _Views(pair_m, pair_m.repeat(len(marks_m), axis=0), np.tile(marks_m, (2, 1)))
                clear_m.append(eye_m)
        return None

    def _viewpoints_m(self, piece: Piece, eyes_m: Floats) -> Floats:
        """A spread of places from which a piece is large enough to recognise, and shows any front."""
        size_m = np.array(piece.block.size_m)
        offsets_m = piece.block.to_own(eyes_m) - (0, 0, size_m[2] / 2)
        distances_m = np.linalg.norm(offsets_m, axis=1)
        suitable = (distances_m > 0.6 * size_m.max()) & (distances_m < _FARTHEST_M)
        shown_m2 = np.linalg.norm(offsets_m * self._silhouette_m2(piece.model), axis=1) / distances_m
        suitable &= shown_m2 * (Lens().focal_px / distances_m) ** 2 > _LEAST_PX
        faces_m2 = size_m.prod() / size_m
        suitable &= np.abs(offsets_m) @ faces_m2 > _LEAST_FACING * faces_m2.max() * distances_m
        spot = piece.category.spot
        if piece.access or (isinstance(spot, On) and spot.turn_deg < 90):
            suitable &= -offsets_m[:, 1] > 0.5 * np.abs(offsets_m[:, 0])
        return _spread(eyes_m[suitable], _VIEWPOINTS_TRIED)


def _spread(points_m: Floats, most: int) -> Floats:
    return points_m[:: 1 + len(points_m) // most]


def _marks_m(piece: Piece) -> Floats:
    return piece.block.to_room(_MARKS * piece.block.size_m)


def _part_boxes_m(piece: Piece) -> Floats:
    corners_m = piece.part_corners_m()
    return np.stack([corners_m.min(axis=1), corners_m.max(axis=1)], axis=1)


def _silhouette_m2(model: ObjectModel) -> Floats:
    """About how much it covers, seen along each of its axes."""
    triangles_m = [(s.mesh.positions @ s.transform[:3, :3].T)[s.mesh.triangles] for s in model.surfaces]
    a, b, c = np.concatenate(triangles_m).transpose(1, 0, 2)
    faces_m2 = math.prod(model.size_m) / np.array(model.size_m)
    return np.asarray(np.minimum(np.abs(np.cross(b - a, c - a)).sum(axis=0) / 4, 0.75 * faces_m2))


def _blocked(eyes_m: Floats, marks_m: Floats, boxes_m: Floats) -> NDArray[np.bool_]:
    """Whether each line of sight meets any of (m, 2, 3) boxes. One eye or one mark may serve all n lines."""
    eyes_m, lines_m = eyes_m.reshape(-1, 3), marks_m - eyes_m
    ends_m = np.concatenate([marks_m, eyes_m])
    near = ((boxes_m[:, 0] < ends_m.max(axis=0)) & (boxes_m[:, 1] > ends_m.min(axis=0))).all(axis=1)
    if not near.any():
        return np.zeros(len(lines_m), bool)
    # By axis, side, line and box.
    offsets_m = boxes_m[near].T[:, :, None] - eyes_m.T[:, None, :, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = (offsets_m / lines_m.T[:, None, :, None]).transpose(1, 0, 2, 3)
    enters, leaves = np.minimum(low, high).max(axis=0), np.maximum(low, high).min(axis=0)
    return np.asarray((np.maximum(enters, 0) < np.minimum(leaves, 1)).any(axis=1))
