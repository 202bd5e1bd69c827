"""An object in its place, and whether two of them are in each other's way."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenes.camera import Floats
from scenes.geometry.shapes import Surface
from scenes.rooms.block import Block
from scenes.rooms.category import Category
from scenes.rooms.model import ObjectModel

_GAP_M, _GAP_ON_LEDGES_M = 0.004, 0.02
_WALKABLE_HEIGHT_M = 0.04
CUBE_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class Piece:
    category: Category
    model: ObjectModel
    block: Block
    host: "Piece | None"  # what it stands on, unless that is the floor
    access: Block | None  # the space before it, which stays empty

    @property
    def is_walkable(self) -> bool:
        return self.block.top_m < _WALKABLE_HEIGHT_M

    @cached_property
    def reach_m(self) -> float:
        """Nothing that is farther from its middle, seen from above, can be in its way."""
        return self.block.radius_m + (self.access.size_m[1] if self.access else 0) + _GAP_ON_LEDGES_M

    def surfaces(self) -> list[Surface]:
        transform = np.eye(4)
        transform[:3, :3], transform[:3, 3] = self.block.rotation, self.block.base_m
        return [surface.moved(transform) for surface in self.model.surfaces]

    def part_corners_m(self) -> Floats:
        """(parts, 8, 3), in the room."""
        return self.block.to_room(self.model.part_boxes_m[:, CUBE_CORNERS, [0, 1, 2]])

    def rests_on(self, other: "Piece") -> bool:
        return self.host is not None and (self.host is other or self.host.rests_on(other))

    def clashes(self, other: "Piece", *, is_companion: bool) -> bool:
        """A companion may stand in the other's access and reach under it, as a chair does at a desk."""
        if self.rests_on(other):
            return False
        if self.block.overlaps(other.block, _GAP_ON_LEDGES_M if self.host and other.host else _GAP_M):
            return not is_companion or self._parts_meet(other)
        return not is_companion and (self.obstructs(other.access) or other.obstructs(self.access))

    def obstructs(self, access: Block | None) -> bool:
        return access is not None and not self.is_walkable and self.block.overlaps(access, 0)

    def _parts_meet(self, other: "Piece") -> bool:
        corners_m = other.block.to_own(self.part_corners_m())
        lows_m, highs_m = corners_m.min(axis=1)[:, None] - _GAP_M, corners_m.max(axis=1)[:, None] + _GAP_M
        theirs_m = other.model.part_boxes_m
        return bool(((lows_m < theirs_m[:, 1]) & (highs_m > theirs_m[:, 0])).all(axis=2).any())
