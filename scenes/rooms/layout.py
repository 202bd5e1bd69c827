"""Finds places for objects in one rectangular room, so that each is supported and none meets another."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from scenes.camera import Floats, Vector
from scenes.geometry import Surface
from scenes.room import START_HEIGHT_M
from scenes.rooms.block import Block
from scenes.rooms.catalogue import BUILT_IN, Catalogue
from scenes.rooms.category import AgainstWall, Category, Hung, InOpen, NearWall, On, Spot
from scenes.rooms.dice import Dice
from scenes.rooms.model import Model

SKIRTING_DEPTH_M = 0.008
_FROM_WALL_M = SKIRTING_DEPTH_M + 0.002
_GAP_M = 0.004
_TRIES = 40
_WALKABLE_HEIGHT_M = 0.04


@dataclass(frozen=True, eq=False)
class Piece:
    category: Category
    model: Model
    block: Block
    host: "Piece | None"  # what it stands on, unless that is the floor
    access: Block | None  # the space before it, which stays empty

    @property
    def is_walkable(self) -> bool:
        return self.block.top_m < _WALKABLE_HEIGHT_M

    def surfaces(self) -> list[Surface]:
        transform = np.eye(4)
        transform[:3, :3], transform[:3, 3] = self.block.rotation, self.block.base_m
        return [surface.moved(transform) for surface in self.model.surfaces]

    def rests_on(self, other: "Piece") -> bool:
        return self.host is not None and (self.host is other or self.host.rests_on(other))


_Place: TypeAlias = tuple[Block, Piece | None]


class Layout:
    """Each way of adding an object returns None, and changes nothing, when it finds no place."""

    def __init__(self, space: Block, dice: Dice, catalogue: Catalogue = BUILT_IN) -> None:
        self.space = space
        self.dice = dice
        self.catalogue = catalogue
        self.pieces: list[Piece] = []
        width_m, depth_m, height_m = space.size_m
        # Each is a block with no depth that faces into the room.
        self.walls = [
            space.neighbour((0, depth_m / 2, 0), (width_m, 0, height_m), 0),
            space.neighbour((-width_m / 2, 0, 0), (depth_m, 0, height_m), 90),
            space.neighbour((0, -depth_m / 2, 0), (width_m, 0, height_m), 180),
            space.neighbour((width_m / 2, 0, 0), (depth_m, 0, height_m), 270),
        ]

    def build(self, category: Category) -> Model:
        return self.catalogue.build(category, self.dice)

    def add(self, category: Category, *, on: Piece | None = None, model: Model | None = None) -> Piece | None:
        """Puts an object wherever its category belongs."""
        spot = category.spot
        hosts = [on] if on else self.pieces
        if isinstance(spot, On) and not any(ledge.use & spot.uses for p in hosts for ledge in p.model.ledges):
            return None
        model = model or self.build(category)
        if isinstance(spot, On):
            return self._first_free(category, model, self._on_ledges(model, spot, hosts))
        return self._first_free(category, model, ((self._anywhere(model, spot), None) for _ in range(_TRIES)))

    def add_along(self, wall: Block, category: Category, model: Model, along_m: float) -> Piece | None:
        """`along_m` runs to the right from the middle of the wall."""
        return self._first_free(category, model, [(self._at_wall(wall, model, category.spot, along_m), None)])

    def add_by(
        self, anchor: Piece, category: Category, side: int = 0, model: Model | None = None
    ) -> Piece | None:
        """On the same wall as `anchor`: to its left (-1), to its right (1), or over it (0)."""
        model = model or self.build(category)
        wall = self.wall_behind(anchor)
        step_m = (anchor.block.size_m[0] + model.size_m[0]) / 2 + self.dice.uniform(0.02, 0.12)
        return self.add_along(wall, category, model, self.along_m(wall, anchor) + side * step_m)

    def add_around(
        self,
        anchor: Piece,
        category: Category,
        *,
        bearing_deg: float = 0,
        gap_m: float,
        shift_m: float = 0,
        askew_deg: float = 0,
        model: Model | None = None,
    ) -> Piece | None:
        """On the floor, facing `anchor` from its front (0), right (90), back (180) or left (270)."""
        model = model or self.build(category)
        turn_deg = 180 + self.dice.within(askew_deg)
        reach_m = (
            _half_extents_m(anchor.block.size_m, bearing_deg)[1] + _half_extents_m(model.size_m, turn_deg)[1]
        )
        x_m, y_m, _ = anchor.block.base_m
        axes = Block((x_m, y_m, 0), anchor.block.yaw_deg + bearing_deg, anchor.block.size_m)
        block = axes.neighbour((shift_m, -reach_m - gap_m, 0), model.size_m, turn_deg)
        return self._first_free(category, model, [(block, None)], companion=anchor)

    def remove(self, piece: Piece) -> None:
        self.pieces = [other for other in self.pieces if other is not piece and not other.rests_on(piece)]

    def wall_behind(self, piece: Piece) -> Block:
        return self.walls[round((piece.block.yaw_deg - self.space.yaw_deg) / 90) % 4]

    @staticmethod
    def along_m(wall: Block, piece: Piece) -> float:
        return float(wall.to_own(np.array(piece.block.base_m))[0])

    def standing_room_m(self, *, margin_m: float) -> Floats:
        """A grid of points at eye height over floor that is `margin_m` from every wall and object."""
        across_m, along_m = (
            np.arange(margin_m, side - margin_m, 0.2) - side / 2 for side in self.space.size_m[:2]
        )
        points_m = self.space.to_room([(x, y, START_HEIGHT_M) for x in across_m for y in along_m])
        for piece in self.pieces:
            if not piece.is_walkable:
                points_m = points_m[~piece.block.covers(points_m, margin_m)]
        return points_m

    def _at_wall(self, wall: Block, model: Model, spot: Spot, along_m: float) -> Block:
        height_m, gap_m, turn_deg = 0.0, _FROM_WALL_M, 0.0
        if isinstance(spot, Hung):
            height_m, gap_m = self.dice.uniform(spot.lowest_m, spot.highest_m), 0.0
        elif isinstance(spot, NearWall):
            gap_m, turn_deg = self.dice.uniform(0.03, 0.3), self.dice.within(spot.turn_deg)
        out_m = gap_m + _half_extents_m(model.size_m, turn_deg)[1]
        return wall.neighbour((along_m, -out_m, height_m), model.size_m, turn_deg)

    def _anywhere(self, model: Model, spot: Spot) -> Block:
        if isinstance(spot, InOpen):
            return self._in_open(model, spot)
        wall = self.dice.choice(self.walls)
        return self._at_wall(wall, model, spot, self.dice.within((wall.size_m[0] - model.size_m[0]) / 2))

    def _in_open(self, model: Model, spot: InOpen) -> Block:
        turn_deg = self.dice.choice((0, 90, 180, 270)) if spot.squared else self.dice.within(180)
        x_m, y_m = (
            self.dice.within(max(0, side_m / 2 - half_m - spot.margin_m))
            for side_m, half_m in zip(
                self.space.size_m[:2], _half_extents_m(model.size_m, turn_deg), strict=True
            )
        )
        return self.space.neighbour((x_m, y_m, 0), model.size_m, turn_deg)

    def _on_ledges(self, model: Model, spot: On, hosts: Sequence[Piece]) -> Iterator[_Place]:
        ledges = [(host, ledge) for host in hosts for ledge in host.model.ledges if ledge.use & spot.uses]
        # A bookcase's five shelves draw no more things than a table's one top.
        weights = [
            math.sqrt(ledge.size_m[0] * ledge.size_m[1]) / len(host.model.ledges) for host, ledge in ledges
        ]
        for host, ledge in self.dice.choices(ledges, weights, k=_TRIES):
            turn_deg = self.dice.within(spot.turn_deg)
            half_width_m, half_depth_m = _half_extents_m(model.size_m, turn_deg)
            spare_x_m, spare_y_m = ledge.size_m[0] / 2 - half_width_m, ledge.size_m[1] / 2 - half_depth_m
            too_high_to_see = host.block.base_m[2] + ledge.center_m[2] > START_HEIGHT_M - 0.1
            if min(spare_x_m, spare_y_m, ledge.size_m[2] - model.size_m[2]) < 0:
                continue
            if too_high_to_see and model.size_m[2] < 0.1:
                continue
            x_m, y_m, z_m = ledge.center_m
            x_m += self.dice.within(spare_x_m)
            y_m += spare_y_m if spot.at_back else self.dice.within(spare_y_m)
            yield host.block.neighbour((x_m, y_m, z_m), model.size_m, turn_deg), host

    def _first_free(
        self, category: Category, model: Model, places: Iterable[_Place], companion: Piece | None = None
    ) -> Piece | None:
        for block, host in places:
            piece = Piece(category, model, block, host, None if companion else _access(category, block))
            if self._holds(block) and not any(_clash(piece, other, companion) for other in self.pieces):
                self.pieces.append(piece)
                return piece
        return None

    def _holds(self, block: Block) -> bool:
        # Only what hangs above the skirting may touch a wall.
        margin_m = -1e-6 if block.base_m[2] > 0.15 else SKIRTING_DEPTH_M
        return (
            bool(self.space.covers(block.corners_m, -margin_m).all())
            and block.top_m < self.space.top_m - 0.05
        )


def _half_extents_m(size_m: Vector, turn_deg: float) -> tuple[float, float]:
    cos, sin = abs(math.cos(math.radians(turn_deg))), abs(math.sin(math.radians(turn_deg)))
    return (cos * size_m[0] + sin * size_m[1]) / 2, (sin * size_m[0] + cos * size_m[1]) / 2


def _access(category: Category, block: Block) -> Block | None:
    if not isinstance(category.spot, AgainstWall | Hung):
        return None
    reach_m = category.spot.clearance_m if isinstance(category.spot, AgainstWall) else 0.45
    width_m, depth_m, height_m = block.size_m
    return block.neighbour((0, -(depth_m + reach_m) / 2, 0), (width_m, reach_m, height_m))


def _clash(new: Piece, old: Piece, companion: Piece | None) -> bool:
    if new.rests_on(old):
        return False
    if new.block.overlaps(old.block, 0.02 if new.host else _GAP_M):
        return True
    return old is not companion and (_obstructs(new, old) or _obstructs(old, new))


def _obstructs(piece: Piece, other: Piece) -> bool:
    return other.access is not None and not piece.is_walkable and piece.block.overlaps(other.access, 0)
