"""The floor plan of a home: rectangles of floor, called spaces, and the openings between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from scenes.rooms.block import Block
from scenes.rooms.dice import Dice

PARTITION_M = 0.1
DOORWAY_HEIGHT_M = 2.05
# A model can find the world's origin by probing its bounds, so the origin must say little about the home.
_MOST_FROM_ORIGIN_M = 3.0
_MOST_ACROSS_M = 11.0  # from the first space's middle, so that the camera's bounds of 15 m hold the home
_JAMB_M = 0.15  # the least wall beside a doorway
_LEAST_BEND_M = 0.9  # Two spaces of one room differ by this much, or they would be one rectangle.
_LEAST_SHARED_M = 1.3
# Where two spaces of one room share much of a wall, a stub of it is left, called a return.
_BESIDE_A_RETURN_M, _LEAST_RETURN_M = (1.2, 1.7), 0.4
_TRIES, _PLACES_COMPARED = 30, 3

Floor: TypeAlias = tuple[float, float]
"""The two sides of a space, in metres."""


@dataclass(frozen=True)
class Outline:
    """A space that has no place yet."""

    floor: Floor
    parent: int  # the earlier space that it is entered from
    has_doorway: bool  # Otherwise the gap is wide and reaches the ceiling, and the two are one room.


@dataclass(frozen=True)
class Opening:
    spaces: tuple[int, int]  # the parent, which the gap's front faces, and the space behind
    gap: Block  # the hole in the partition; its width runs along the wall

    @property
    def is_doorway(self) -> bool:
        return self.gap.size_m[2] == DOORWAY_HEIGHT_M


@dataclass(frozen=True)
class FloorPlan:
    spaces: tuple[Block, ...]
    openings: tuple[Opening, ...]


def walls_of(space: Block) -> list[Block]:
    """Each is a block with no depth that faces into the space."""
    width_m, depth_m, height_m = space.size_m
    return [
        space.neighbour((0, depth_m / 2, 0), (width_m, 0, height_m), 0),
        space.neighbour((-width_m / 2, 0, 0), (depth_m, 0, height_m), 90),
        space.neighbour((0, -depth_m / 2, 0), (width_m, 0, height_m), 180),
        space.neighbour((width_m / 2, 0, 0), (depth_m, 0, height_m), 270),
    ]


def draw_plan(first: Floor, others: Sequence[Outline], dice: Dice) -> FloorPlan | None:
    """None if a space finds no place. Of a few places, each takes that which keeps the home compact."""
    centre_m = (dice.within(_MOST_FROM_ORIGIN_M), dice.within(_MOST_FROM_ORIGIN_M), 0)
    spaces = [Block(centre_m, 0, (*dice.choice((first, first[::-1])), dice.uniform(2.45, 2.9)))]
    openings = []
    for outline in others:
        if not (places := list(islice(_places(spaces, outline, dice), _PLACES_COMPARED))):
            return None
        space, gap = min(places, key=lambda place: round(sum(_sides_m([*spaces, place[0]])), 6))
        openings.append(Opening((outline.parent, len(spaces)), gap))
        spaces.append(space)
    return FloorPlan(tuple(spaces), tuple(openings))


def _places(spaces: Sequence[Block], outline: Outline, dice: Dice) -> Iterator[tuple[Block, Block]]:
    """A space behind one end of a wall of its parent, and the gap that leads to it."""
    walls = walls_of(spaces[outline.parent])
    for wall in dice.choices(walls, [wall.size_m[0] for wall in walls], k=_TRIES):
        (length_m, _, height_m), side = wall.size_m, dice.choice((-1, 1))
        width_m, depth_m = dice.choice((outline.floor, outline.floor[::-1]))
        shared_m = min(length_m, width_m)
        if shared_m > _LEAST_SHARED_M and dice.chance(0.5):  # It reaches past the corner.
            shared_m = dice.uniform(_LEAST_SHARED_M, shared_m)
        behind_m = (side * (length_m / 2 - shared_m + width_m / 2), PARTITION_M + depth_m / 2, 0)
        space = wall.neighbour(behind_m, (width_m, depth_m, height_m))
        if outline.has_doorway:
            gap_m = min(dice.uniform(0.8, 0.95), shared_m - 2 * _JAMB_M)
            # Doorways keep near corners, as builders' do.
            inset_m = min(dice.uniform(_JAMB_M, 0.6) + gap_m / 2, shared_m / 2)
            from_corner_m, size_m = dice.choice((inset_m, shared_m - inset_m)), (gap_m, DOORWAY_HEIGHT_M)
        elif max(length_m, width_m) - shared_m >= _LEAST_BEND_M:
            gap_m = dice.uniform(*_BESIDE_A_RETURN_M)
            gap_m = gap_m if shared_m - gap_m > _LEAST_RETURN_M else shared_m
            from_corner_m, size_m = dice.choice((gap_m / 2, shared_m - gap_m / 2)), (gap_m, height_m)
        else:
            continue
        gap_at_m = (side * (length_m / 2 - from_corner_m), PARTITION_M / 2, 0)
        is_clear = not any(space.overlaps(other, PARTITION_M - 1e-6) for other in spaces)
        if is_clear and max(_sides_m([*spaces, space])) < _MOST_ACROSS_M + min(spaces[0].size_m[:2]) / 2:
            yield space, wall.neighbour(gap_at_m, (size_m[0], PARTITION_M, size_m[1]))


def _sides_m(spaces: Sequence[Block]) -> list[float]:
    """Of the rectangle around them."""
    return [
        max(space.base_m[axis] + space.extents_m[axis] / 2 for space in spaces)
        - min(space.base_m[axis] - space.extents_m[axis] / 2 for space in spaces)
        for axis in (0, 1)
    ]
