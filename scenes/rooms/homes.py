"""Which rooms make a home, and how they are joined."""

from dataclasses import dataclass, field

from scenes.rooms.dice import Dice
from scenes.rooms.kinds import (
    BATHROOM,
    BEDROOM,
    CORRIDOR,
    HALL,
    KINDS,
    KITCHEN,
    LIVING_ROOM,
    OFFICE,
    RoomKind,
)
from scenes.rooms.levels import PLAIN_PREFIX, Level
from scenes.rooms.plan import FloorPlan, Outline, draw_plan

ROOMS_OF_HOUSES = (3, 2, 4, 3, 4)  # besides the hall
CYCLE = len(KINDS) + len(ROOMS_OF_HOUSES)


@dataclass(frozen=True)
class Area:
    """What one space of the plan is for."""

    kind: RoomKind
    room: int  # the first area of its room. An L-shaped room has two.
    parent: int  # the area that it is entered from


@dataclass
class Home:
    kind: str
    areas: list[Area] = field(default_factory=list)

    @property
    def room_count(self) -> int:
        return len({area.room for area in self.areas})

    def add_room(self, kind: RoomKind, parent: int = 0) -> int:
        self.areas.append(Area(kind, number := len(self.areas), parent))
        return number

    def add_wing(self, kind: RoomKind, parent: int) -> int:
        self.areas.append(Area(kind, self.areas[parent].room, parent))
        return len(self.areas) - 1

    def draw_plan(self, dice: Dice) -> FloorPlan | None:
        first, *others = (
            Outline(
                (dice.uniform(*a.kind.length_m), dice.uniform(*a.kind.width_m)), a.parent, a.room == number
            )
            for number, a in enumerate(self.areas)
        )
        return draw_plan(first.floor, others, dice)


def home_at(index: int, level: Level, dice: Dice) -> Home:
    """Single rooms of each kind take turns with houses. A plain level has only the rooms."""
    if level.is_plain:
        kind = KINDS[index % len(KINDS)]
        return Home(PLAIN_PREFIX + kind.name, [Area(kind, 0, 0)])
    place, is_house = divmod(index % CYCLE, 2)
    return _house(ROOMS_OF_HOUSES[place], dice) if is_house else _single_room(KINDS[place], dice)


def _single_room(kind: RoomKind, dice: Dice) -> Home:
    home = Home(kind.name, [Area(kind, 0, 0)])
    for wing in dice.sample(kind.wings, 2):
        home.add_wing(kind.with_wing(wing), dice.randrange(len(home.areas)))
    return home


def _house(room_count: int, dice: Dice) -> Home:
    first, second = dice.shuffled((KITCHEN, BEDROOM))
    kinds = [first, *dice.shuffled((second, dice.choice((BATHROOM, BATHROOM, OFFICE))))][: room_count - 1]
    home = Home("house", [Area(HALL, 0, 0)])
    living_room = home.add_room(LIVING_ROOM)
    far_end = home.add_wing(CORRIDOR, 0) if dice.chance(0.25 * room_count - 0.2) else 0
    home.add_room(kinds.pop(), far_end)  # so that no corridor leads nowhere
    for kind in reversed(kinds):
        home.add_room(kind, dice.choice((0, far_end, living_room if kind is KITCHEN else 0)))
    if room_count < max(ROOMS_OF_HOUSES):
        home.add_wing(LIVING_ROOM.with_wing(dice.choice(LIVING_ROOM.wings)), living_room)
    return home
