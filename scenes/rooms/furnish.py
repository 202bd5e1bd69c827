"""Fills a home: each area's furniture, then clutter, and last the small targets of all rooms together."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from scenes.rooms import groups
from scenes.rooms.catalogue import BUILT_IN, CATALOGUE, Catalogue
from scenes.rooms.category import Category
from scenes.rooms.dice import Dice
from scenes.rooms.homes import Home
from scenes.rooms.layout import RoomLayout
from scenes.rooms.levels import Level
from scenes.rooms.listing import Listing
from scenes.rooms.model import ObjectModel
from scenes.rooms.piece import Piece
from scenes.rooms.plan import FloorPlan
from scenes.rooms.sight import Sight

_ATTEMPTS = 3
_ROUNDS = 4
_FURNITURE_LISTED = 0.85  # of a single room's categories, before those that are too many are struck
_BOOKISH_SHARE = 0.7  # of homes, in which books are kept off the list so that they can fill the bookcases
_MOST_CLUTTER = 60
_MOST_ALIKE = 5
_APART_M = 0.9  # between small targets of one category
_TUCKED_SHARE = 0.75  # of small targets, which take the least exposed of
_PLACES_COMPARED = 6
# An object's shortest side decides how exactly it must be placed to score. These bands of it, and the share
# of targets in each, follow the official scenes.
_BAND_EDGES_M = (0.025, 0.06, 0.16, 0.36)
_BAND_SHARES = (0.115, 0.155, 0.27, 0.26, 0.2)


@dataclass(frozen=True)
class Furnishing:
    layouts: list[RoomLayout]  # one for each of the home's areas
    targets: list[Piece]
    clutter: list[Piece]


def furnish(home: Home, level: Level, dice: Dice, catalogue: Catalogue = BUILT_IN) -> Furnishing:
    """Every target is in clear view. A home that cannot be completed is thrown away for a new one."""
    count = dice.randint(*level.targets)
    while True:
        listing = Listing(catalogue, _FURNITURE_LISTED / math.sqrt(home.room_count), dice)
        if not (plan := home.draw_plan(dice)) or not (layouts := _arrange(home, plan, level, listing, dice)):
            continue
        filler = _Filler(home, layouts, level, listing, dice)
        filler.limit_furniture(level.furniture_share * count)
        listing.share = level.listed_share
        filler.scatter_clutter()
        if filler.add_targets(count) and any(len(layout.starts_m()) for layout in layouts):
            clutter = [piece for piece in filler.pieces if piece.category not in listing]
            return Furnishing(layouts, filler.targets, clutter)


def _arrange(home: Home, plan: FloorPlan, level: Level, listing: Listing, dice: Dice) -> list[RoomLayout]:
    """Each area with its furniture, or none if one cannot hold what it must."""
    if home.room_count > 1:
        listing.strike(CATALOGUE["door_leaf"])
    if dice.chance(_BOOKISH_SHARE):
        listing.strike(CATALOGUE["book"])
    layouts = []
    for number, area in enumerate(home.areas):
        for _ in range(_ATTEMPTS):
            layout = RoomLayout(plan, number, dice, listing)
            for group in (groups.doors_ajar, *area.kind.core, *[groups.entrance] * (number == 0)):
                group(layout)
            needed = {*area.kind.essentials, *["door"] * (number == 0)}
            if needed <= {piece.category.name for piece in layout.pieces}:
                layouts.append(layout)
                break
        else:
            return []
    for area, layout in zip(home.areas, layouts, strict=True):
        for group in () if level.is_plain else area.kind.comforts:
            group(layout)
    return layouts


class _Filler:
    """Adds the small things to a home that has its furniture."""

    def __init__(
        self, home: Home, layouts: Sequence[RoomLayout], level: Level, listing: Listing, dice: Dice
    ) -> None:
        self._home, self._layouts, self._level = home, layouts, level
        self._listing, self._dice = listing, dice

    @property
    def pieces(self) -> list[Piece]:
        return [piece for layout in self._layouts for piece in layout.pieces]

    @property
    def targets(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.category in self._listing]

    def limit_furniture(self, most: float) -> None:
        """Thin things go first, since only furniture can fill the thickest bands."""
        while len(targets := self.targets) > most:
            thinner = min(self._dice.sample(targets, 2), key=lambda piece: min(piece.model.size_m))
            self._listing.strike(thinner.category)

    def scatter_clutter(self) -> None:
        floors_m2 = [math.prod(layout.space.size_m[:2]) for layout in self._layouts]
        per_m2 = min(self._level.clutter_per_m2, _MOST_CLUTTER / sum(floors_m2))
        for area, layout, floor_m2 in zip(self._home.areas, self._layouts, floors_m2, strict=True):
            unlisted = [category for category in area.kind.extras if category not in self._listing]
            for category in self._dice.shuffled(unlisted)[: round(per_m2 * floor_m2)]:
                layout.add(category)

    def add_targets(self, count: int) -> bool:
        """A category at a time, so that most have several objects. Each round is less strict about sizes."""
        sights = [Sight(layout) for layout in self._layouts]
        for sight in sights:
            for piece in sight.layout.pieces:
                if piece.category in self._listing and not sight.watch(piece):
                    self._listing.strike(piece.category)
        targets = self.targets
        for sight in sights:
            sight.keep_watching(targets)
        for leniency in range(_ROUNDS):
            for category, rooms in self._dice.shuffled(self._wishes(sights).items()):
                model = None
                for room in self._dice.shuffled(rooms):
                    fellows = [piece for piece in targets if piece.category.name == category.name]
                    if len(targets) == count or len(fellows) >= min(len(rooms) + leniency // 2, _MOST_ALIKE):
                        break
                    if not model or self._dice.chance(0.25):
                        model = self._listing.build(category, self._dice)
                    if _shortfall(model, targets, count) + leniency < self._dice.random():
                        break
                    if placed := self._place(category, model, room, fellows):
                        targets.append(placed)
        repeats = max(Counter(piece.category.name for piece in targets).values(), default=0) > 1
        return len(targets) == count and (repeats or self._level.is_plain)

    def _wishes(self, sights: Sequence[Sight]) -> dict[Category, list[list[Sight]]]:
        """For each listed category, the room of each object that the home could hold. A room is its areas."""
        areas, wishes = self._home.areas, defaultdict(list)
        for first in sorted({area.room for area in areas}):
            room = [sight for area, sight in zip(areas, sights, strict=True) if area.room == first]
            extras = (*areas[first].kind.extras, *self._listing.extras(areas[first].kind.name, self._dice))
            for category in dict.fromkeys(extras) if self._level.is_plain else extras:
                if category in self._listing:
                    wishes[category].append(room)
        return wishes

    def _place(
        self, category: Category, model: ObjectModel, room: Sequence[Sight], fellows: Sequence[Piece]
    ) -> Piece | None:
        is_tucked = not self._level.is_plain and self._dice.chance(_TUCKED_SHARE)
        for sight in self._dice.shuffled(room):
            apart = (
                piece
                for piece in sight.layout.free_places(category, model)
                if all(math.dist(piece.block.base_m, other.block.base_m) > _APART_M for other in fellows)
            )
            places = islice(apart, _PLACES_COMPARED)
            for piece in sight.least_exposed_first(list(places)) if is_tucked else places:
                if sight.admit(piece):
                    return piece
        return None


def _shortfall(model: ObjectModel, targets: Sequence[Piece], count: int) -> float:
    """How many more targets of this thickness the home should have."""
    band = bisect(_BAND_EDGES_M, min(model.size_m))
    return _BAND_SHARES[band] * count - sum(
        bisect(_BAND_EDGES_M, min(piece.block.extents_m)) == band for piece in targets
    )
