"""Finds places for objects in one space of a plan, so that each is supported and none meets another."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from scenes.camera import Floats
from scenes.room import START_HEIGHT_M
from scenes.rooms.block import Block, half_extents_m
from scenes.rooms.catalogue import BUILT_IN, Catalogue
from scenes.rooms.category import AgainstWall, Category, Hung, InOpen, NearWall, On, Spot
from scenes.rooms.dice import Dice
from scenes.rooms.model import SIDES, ObjectModel, Use
from scenes.rooms.piece import Piece
from scenes.rooms.plan import PARTITION_M, FloorPlan, Opening, walls_of
from scenes.rooms.walking import FloorGrid

SKIRTING_DEPTH_M = 0.008
FROM_WALL_M = SKIRTING_DEPTH_M + 0.002
_TRIES = 24
_START_FROM_WALLS_M, _START_FROM_THINGS_M = 0.7, 0.4
_LEADING_OUTSIDE = ("window", "door")
_WORTH_HANGING_OVER = Use.BEDHEAD | Use.DESK | Use.SEAT | Use.SIDE

_Place: TypeAlias = tuple[Block, Piece | None]


class RoomLayout:
    """Each way of adding an object returns None, and changes nothing, when it finds no place."""

    def __init__(self, plan: FloorPlan, number: int, dice: Dice, catalogue: Catalogue = BUILT_IN) -> None:
        self.space = plan.spaces[number]
        self.dice = dice
        self.catalogue = catalogue
        self.pieces: list[Piece] = []
        self.walls = walls_of(self.space)
        self.openings = [opening for opening in plan.openings if number in opening.spaces]
        self.way_in = next((opening for opening in self.openings if opening.spaces[1] == number), None)
        self._other_spaces = [space for space in plan.spaces if space is not self.space]
        self._passages = [_passage(opening) for opening in self.openings]
        self._floor = FloorGrid(self.space, [opening.gap for opening in self.openings])

    def build(self, category: Category) -> ObjectModel:
        return self.catalogue.build(category, self.dice)

    def add(
        self,
        category: Category,
        *,
        on: Piece | None = None,
        near: Piece | None = None,
        model: ObjectModel | None = None,
    ) -> Piece | None:
        """Puts an object wherever its category belongs."""
        model = model or self.build(category)
        places: Iterable[_Place] = self._places(category.spot, model, on)
        if near:
            places = sorted(places, key=lambda place: math.dist(place[0].base_m, near.block.base_m))
        return self._add_first(category, model, places)

    def free_places(self, category: Category, model: ObjectModel) -> Iterator[Piece]:
        """Some of the places where `add` could put it. None is taken."""
        return self._free(category, model, self._places(category.spot, model))

    def add_jutting(self, category: Category) -> Piece | None:
        """With one end at a wall, so that it divides the room."""
        model, dice = self.build(category), self.dice
        out_m = FROM_WALL_M + model.size_m[0] / 2
        blocks = (
            wall.neighbour(
                (dice.within(0.3 * wall.size_m[0]), -out_m, 0), model.size_m, dice.choice((90, 270))
            )
            for wall in dice.choices(self.walls, k=_TRIES)
        )
        return self._add_first(category, model, ((block, None) for block in blocks))

    def add_door(self, category: Category, gap: Block, side: int, open_deg: float) -> None:
        """A leaf on the jamb at the gap's left (-1) or right (1), which has swung into this space."""
        model, width_m = self.build(category), gap.size_m[0]
        model = model.scaled(
            ((width_m - 0.03) / model.size_m[0], 1, (gap.size_m[2] - 0.03) / model.size_m[2])
        )
        hinge = gap.neighbour((side * (width_m / 2 - 0.02), PARTITION_M / 2 + 0.035, 0), model.size_m)
        # The design's hinges are at its left.
        swung = replace(hinge, yaw_deg=gap.yaw_deg + 90 + side * (90 - open_deg))
        block = swung.neighbour((model.size_m[0] / 2, 0, 0), model.size_m)
        self.pieces.append(Piece(category, model, block, None, None))

    def add_along(self, wall: Block, category: Category, model: ObjectModel, along_m: float) -> Piece | None:
        """`along_m` runs to the right from the middle of the wall."""
        return self._add_first(category, model, [(self._at_wall(wall, model, category.spot, along_m), None)])

    def add_by(
        self, anchor: Piece, category: Category, side: int = 0, model: ObjectModel | None = None
    ) -> Piece | None:
        """On the same wall as `anchor`: to its left (-1), to its right (1), or over or under it (0)."""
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
        model: ObjectModel | None = None,
    ) -> Piece | None:
        """On the floor, facing `anchor` from its front (0), right (90), back (180) or left (270).

        A gap below 0 tucks it under the anchor, as far as it will go.
        """
        model = model or self.build(category)
        turn_deg = 180 + self.dice.within(askew_deg)
        reach_m = (
            half_extents_m(anchor.block.size_m, bearing_deg)[1] + half_extents_m(model.size_m, turn_deg)[1]
        )
        x_m, y_m, _ = anchor.block.base_m
        axes = Block((x_m, y_m, 0), anchor.block.yaw_deg + bearing_deg, anchor.block.size_m)
        gaps_m = [gap_m, gap_m / 2, 0.01] if gap_m < 0 else [gap_m]
        places = [(axes.neighbour((shift_m, -reach_m - m, 0), model.size_m, turn_deg), None) for m in gaps_m]
        return self._add_first(category, model, places, companion=anchor)

    def wall_behind(self, piece: Piece) -> Block:
        return self.walls[round((piece.block.yaw_deg - self.space.yaw_deg) / 90) % 4]

    @staticmethod
    def along_m(wall: Block, piece: Piece) -> float:
        return float(wall.to_own(np.array(piece.block.base_m))[0])

    def standing_room_m(self) -> Floats:
        """Points at eye height that a person can walk to."""
        return self._floor.walkable_m(self._obstacles())

    def starts_m(self) -> Floats:
        """Those with room to look around and to take a step."""
        points_m = self.standing_room_m()
        for block in self._obstacles():
            points_m = points_m[~block.covers(points_m, _START_FROM_THINGS_M)]
        return points_m[self.space.covers(points_m, -_START_FROM_WALLS_M)]

    def _obstacles(self) -> list[Block]:
        return [piece.block for piece in self.pieces if not piece.is_walkable and not piece.host]

    def _places(self, spot: Spot, model: ObjectModel, on: Piece | None = None) -> Iterator[_Place]:
        if isinstance(spot, On):
            if on or not (spot.on_floor and self.dice.chance(spot.on_floor)):
                return self._on_ledges(model, spot, [on] if on else self.pieces)
            spot = NearWall(spot.turn_deg)
        return ((self._anywhere(model, spot), None) for _ in range(_TRIES))

    def _at_wall(self, wall: Block, model: ObjectModel, spot: Spot, along_m: float) -> Block:
        height_m, gap_m, turn_deg = 0.0, FROM_WALL_M, 0.0
        if isinstance(spot, Hung):
            height_m, gap_m = self.dice.uniform(spot.lowest_m, spot.highest_m), 0.0
        elif not isinstance(spot, AgainstWall):
            most_deg = spot.turn_deg if isinstance(spot, NearWall) else 180
            gap_m, turn_deg = self.dice.uniform(0.03, 0.25), self.dice.within(most_deg)
        out_m = gap_m + half_extents_m(model.size_m, turn_deg)[1]
        return wall.neighbour((along_m, -out_m, height_m), model.size_m, turn_deg)

    def _anywhere(self, model: ObjectModel, spot: Spot) -> Block:
        """People leave the middle of the floor free: they use corners, and put one thing next to another."""
        dice, width_m = self.dice, model.size_m[0]
        if isinstance(spot, InOpen) and (spot.squared or model.size_m[2] < 0.04):
            return self._in_open(model, spot)
        furniture = [p for p in self.pieces if isinstance(p.category.spot, AgainstWall)]
        if isinstance(spot, Hung):
            furniture = [p for p in furniture if any(x.use & _WORTH_HANGING_OVER for x in p.model.ledges)]
        if furniture and dice.chance(0.4):
            wall = self.wall_behind(anchor := dice.choice(furniture))
            along_m = self.along_m(wall, anchor)
            if not isinstance(spot, Hung):
                along_m += dice.choice(SIDES) * (
                    (anchor.block.size_m[0] + width_m) / 2 + dice.uniform(0.02, 0.2)
                )
            return self._at_wall(wall, model, spot, along_m)
        [wall] = dice.choices(self.walls, [wall.size_m[0] for wall in self.walls])
        spare_m = (wall.size_m[0] - width_m) / 2 - (0.25 if isinstance(spot, Hung) else FROM_WALL_M)
        in_corner = not isinstance(spot, Hung) and dice.chance(0.3)
        along_m = (
            dice.choice(SIDES) * (spare_m - dice.uniform(0, 0.12)) if in_corner else dice.within(spare_m)
        )
        return self._at_wall(wall, model, spot, along_m)

    def _in_open(self, model: ObjectModel, spot: InOpen) -> Block:
        turn_deg = self.dice.choice((0, 90, 180, 270)) + (0 if spot.squared else self.dice.within(12))
        x_m, y_m = (
            self.dice.within(max(0, side_m / 2 - half_m - min(spot.margin_m, 0.6)))
            for side_m, half_m in zip(
                self.space.size_m[:2], half_extents_m(model.size_m, turn_deg), strict=True
            )
        )
        return self.space.neighbour((x_m, y_m, 0), model.size_m, turn_deg)

    def _on_ledges(self, model: ObjectModel, spot: On, hosts: Sequence[Piece]) -> Iterator[_Place]:
        ledges = [(host, ledge) for host in hosts for ledge in host.model.ledges if ledge.use & spot.uses]
        # A bookcase's five shelves draw about twice as many things as one of them would.
        weights = [
            math.sqrt(ledge.size_m[0] * ledge.size_m[1] / len(host.model.ledges)) for host, ledge in ledges
        ]
        for host, ledge in self.dice.choices(ledges, weights, k=_TRIES) if ledges else ():
            turn_deg = self.dice.within(spot.turn_deg)
            half_width_m, half_depth_m = half_extents_m(model.size_m, turn_deg)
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

    def _add_first(
        self, category: Category, model: ObjectModel, places: Iterable[_Place], companion: Piece | None = None
    ) -> Piece | None:
        if piece := next(self._free(category, model, places, companion), None):
            self.pieces.append(piece)
        return piece

    def _free(
        self, category: Category, model: ObjectModel, places: Iterable[_Place], companion: Piece | None = None
    ) -> Iterator[Piece]:
        for block, host in places:
            if not self._holds(block) or (not host and any(block.overlaps(way, 0) for way in self._passages)):
                continue
            piece = Piece(category, model, block, host, None if companion else _access(category, block))
            (x_m, y_m, _), reach_m = block.base_m, piece.reach_m
            near = (
                other
                for other in self.pieces
                if math.hypot(other.block.base_m[0] - x_m, other.block.base_m[1] - y_m)
                < reach_m + other.reach_m
            )
            if not any(piece.clashes(other, is_companion=other is companion) for other in near) and (
                host or self._suits_the_plan(piece)
            ):
                yield piece

    def _holds(self, block: Block) -> bool:
        # Only what hangs above the skirting may touch a wall.
        margin_m = -1e-6 if block.base_m[2] > 0.15 else SKIRTING_DEPTH_M
        return self.space.encloses(block, margin_m) and block.top_m < self.space.top_m - 0.05

    def _suits_the_plan(self, piece: Piece) -> bool:
        if piece.access and not self.space.encloses(piece.access, -0.1):
            return False
        if piece.category.name in _LEADING_OUTSIDE:
            behind = piece.block.neighbour((0, 0.6, 0), (piece.block.size_m[0], 1, 1))
            if any(behind.overlaps(space, 0) for space in self._other_spaces):
                return False
        return piece.is_walkable or len(self._floor.walkable_m([*self._obstacles(), piece.block])) > 0


def _passage(opening: Opening) -> Block:
    """The floor that stays free on both sides of it."""
    width_m = opening.gap.size_m[0]
    return replace(opening.gap, size_m=(width_m + 0.2, 1.5, 3) if opening.is_doorway else (width_m, 0.6, 3))


def _access(category: Category, block: Block) -> Block | None:
    if not isinstance(category.spot, AgainstWall | Hung):
        return None
    reach_m = category.spot.clearance_m if isinstance(category.spot, AgainstWall) else 0.45
    width_m, depth_m, height_m = block.size_m
    return block.neighbour((0, -(depth_m + reach_m) / 2, 0), (width_m, reach_m, height_m))
