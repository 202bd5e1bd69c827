"""The floor plan of a home: rectangular rooms, and the doorways between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from scenes.rooms.block import Block
from scenes.rooms.dice import Dice

PARTITION_M = 0.1
DOORWAY_HEIGHT_M = 2.05
# A model can find the world's origin by probing its bounds, so the origin must say little about the home.
_MOST_FROM_ORIGIN_M = 3.0

Floor: TypeAlias = tuple[float, float]
"""The two sides of a room, in metres."""


@dataclass(frozen=True)
class Doorway:
    rooms: tuple[int, int]
    gap: Block  # the hole in the partition; its width runs along the wall


@dataclass(frozen=True)
class FloorPlan:
    spaces: tuple[Block, ...]
    doorways: tuple[Doorway, ...]

    def gaps(self, room: int) -> list[Block]:
        return [doorway.gap for doorway in self.doorways if room in doorway.rooms]


def walls_of(space: Block) -> list[Block]:
    """Each is a block with no depth that faces into the room."""
    width_m, depth_m, height_m = space.size_m
    return [
        space.neighbour((0, depth_m / 2, 0), (width_m, 0, height_m), 0),
        space.neighbour((-width_m / 2, 0, 0), (depth_m, 0, height_m), 90),
        space.neighbour((0, -depth_m / 2, 0), (width_m, 0, height_m), 180),
        space.neighbour((width_m / 2, 0, 0), (depth_m, 0, height_m), 270),
    ]


def draw_plan(floors: Sequence[Floor], dice: Dice) -> FloorPlan:
    """Each later room adjoins the first, flush with one of its corners, and opens into it."""
    centre_m = (dice.within(_MOST_FROM_ORIGIN_M), dice.within(_MOST_FROM_ORIGIN_M), 0)
    hub = Block(centre_m, 0, (*dice.choice((floors[0], floors[0][::-1])), dice.uniform(2.45, 2.9)))
    while True:
        spaces, doorways = [hub], []
        # The last wall stays whole, for a window or the front door.
        for floor, wall in zip(floors[1:], dice.shuffled(walls_of(hub)), strict=False):
            space, gap = _annex(wall, floor, dice)
            doorways.append(Doorway((0, len(spaces)), gap))
            spaces.append(space)
        if not any(a.overlaps(b, PARTITION_M - 1e-6) for i, a in enumerate(spaces) for b in spaces[:i]):
            return FloorPlan(tuple(spaces), tuple(doorways))


def _annex(wall: Block, floor: Floor, dice: Dice) -> tuple[Block, Block]:
    """A room behind `wall`, and the gap that leads to it. Doorways keep near corners, as builders' do."""
    length_m, _, height_m = wall.size_m
    width_m, depth_m = sorted(floor, key=lambda side_m: abs(side_m - length_m) + dice.within(0.6))
    side, gap_m = dice.choice((-1, 1)), dice.uniform(0.8, 1.0)
    behind_m = (side * (length_m - width_m) / 2, PARTITION_M + depth_m / 2, 0)
    inset_m = dice.uniform(0.15, 0.6) + gap_m / 2
    from_corner_m = inset_m if dice.chance(0.7) else min(length_m, width_m) - inset_m
    gap_at_m = (side * (length_m / 2 - from_corner_m), PARTITION_M / 2, 0)
    return (
        wall.neighbour(behind_m, (width_m, depth_m, height_m)),
        wall.neighbour(gap_at_m, (gap_m, PARTITION_M, DOORWAY_HEIGHT_M)),
    )
