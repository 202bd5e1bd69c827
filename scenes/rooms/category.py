"""What a category is: how to build one of its objects, and where in a room that belongs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from scenes.camera import Vector
from scenes.rooms.dice import Dice
from scenes.rooms.model import ObjectModel, Parts, Use


@dataclass(frozen=True)
class AgainstWall:
    clearance_m: float = 0.6  # floor kept free in front


@dataclass(frozen=True)
class NearWall:
    """A place on the floor and out of the way."""

    turn_deg: float = 180  # the most that it is turned from facing into the room


@dataclass(frozen=True)
class InOpen:
    margin_m: float = 0.3  # from the walls
    squared: bool = False  # to the walls


@dataclass(frozen=True)
class Hung:
    """A place on a wall. The range is for the height of the object's underside."""

    lowest_m: float
    highest_m: float


@dataclass(frozen=True)
class On:
    uses: Use
    turn_deg: float = 180  # the most that it is turned from its host's front
    at_back: bool = False
    on_floor: float = 0  # the share of them that are left on the floor instead


Spot: TypeAlias = AgainstWall | NearWall | InOpen | Hung | On
Design: TypeAlias = Callable[[Parts, Dice], None]

RIGID = (0.0, 0.0, 0.0)
UPWARDS = (0.0, 0.0, 0.15)
SIDEWAYS = (0.12, 0.0, 0.0)
EVERY_WAY = (0.08, 0.08, 0.08)


@dataclass(frozen=True)
class Category:
    name: str
    spot: Spot
    design: Design | None  # None where only furniture libraries have its models
    spread: float  # objects are scaled by up to this share either way, so size does not give distance away
    stretch: Vector = RIGID  # and by up to these shares along x, y and z, for a design of fixed proportions

    def build(self, dice: Dice) -> ObjectModel:
        if self.design is None:
            raise LookupError(f"Only a stocked catalogue can build a {self.name}.")
        parts = Parts()
        self.design(parts, dice)
        scale = 1 + dice.within(self.spread)
        x, y, z = (scale * (1 + dice.within(share)) for share in self.stretch)
        return parts.model((x, y, z))


def category(spot: Spot, *, spread: float = 0.22, stretch: Vector = RIGID) -> Callable[[Design], Category]:
    """Makes a design into the category of the same name."""
    return lambda design: Category(design.__name__, spot, design, spread, stretch)
