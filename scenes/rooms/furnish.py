"""Fills a home: first each room's furniture, and then the small things of all rooms together."""

from bisect import bisect
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scenes.rooms import groups
from scenes.rooms.catalogue import BUILT_IN, Catalogue
from scenes.rooms.category import Category, On
from scenes.rooms.dice import Dice
from scenes.rooms.kinds import RoomKind
from scenes.rooms.layout import RoomLayout
from scenes.rooms.model import ObjectModel
from scenes.rooms.piece import Piece
from scenes.rooms.plan import Floor, FloorPlan, draw_plan
from scenes.rooms.sight import Sight

START_MARGIN_M = 0.4
_FURNITURE_SHARE = 0.5
_ATTEMPTS = 3
_DECKS = 3
# An object's shortest side decides how exactly it must be placed to score. These bands of it, and the share
# of targets in each, follow the official scenes.
_BAND_EDGES_M = (0.025, 0.06, 0.16, 0.36)
_BAND_SHARES = (0.115, 0.155, 0.25, 0.26, 0.22)


@dataclass(frozen=True)
class _Card:
    room: Sight
    category: Category
    model: ObjectModel | None = None
    turns: int = 0  # how often it has been put back


def furnish(kinds: Sequence[RoomKind], dice: Dice, catalogue: Catalogue = BUILT_IN) -> list[RoomLayout]:
    """35 to 40 objects, all visible. A home that cannot be completed is thrown away for a new one."""
    count = dice.randint(35, 40)
    while True:
        plan, rooms = draw_plan(list(_floors(kinds, dice)), dice), []
        for number, kind in enumerate(kinds):
            if not (room := _arrange(plan, number, kind, count / len(kinds), dice, catalogue)):
                break
            rooms.append(room)
        else:
            layouts = [room.layout for room in rooms]
            if _fill(rooms, kinds, count, dice) and any(map(_has_a_start, layouts)):
                return layouts


def _floors(kinds: Sequence[RoomKind], dice: Dice) -> Iterator[Floor]:
    """Floor sizes.

    The more rooms share the targets, the smaller each is, except the first, with the doorways.
    """
    for number, kind in enumerate(kinds):
        scale = 1 - 0.035 * (len(kinds) - 1) * (number > 0)
        yield scale * dice.uniform(*kind.length_m), scale * dice.uniform(*kind.width_m)


def _arrange(
    plan: FloorPlan, number: int, kind: RoomKind, count: float, dice: Dice, catalogue: Catalogue
) -> Sight | None:
    essentials = {category.name for category in kind.essentials}
    for _ in range(_ATTEMPTS):
        layout = RoomLayout(plan, number, dice, catalogue)
        for group in kind.core:
            group(layout)
        if not _names(layout.pieces) >= essentials:
            continue
        if number == 0:
            groups.entrance(layout)
        for group in kind.comforts:
            if len(layout.pieces) < _FURNITURE_SHARE * count:
                group(layout)
        room = Sight(layout)
        if (names := _names(layout.pieces)) >= essentials and (number > 0 or "door" in names):
            return room
    return None


def _fill(rooms: Sequence[Sight], kinds: Sequence[RoomKind], count: int, dice: Dice) -> bool:
    deck, decks = deque[_Card](), (dice.shuffled(_cards(rooms, kinds, dice)) for _ in range(_DECKS))
    while len(pieces := [piece for room in rooms for piece in room.layout.pieces]) < count:
        if not (deck := deck or deque(next(decks, ()))):
            return False
        card = deck.popleft()
        layout, category = card.room.layout, card.category
        if not (piece := layout.add(category, near=_fellow(layout, category), model=card.model)):
            continue
        band = _band(piece)
        wanted = _BAND_SHARES[band] * count - sum(_band(other) == band for other in pieces)
        # A category whose size band is full goes to the back, and is judged less strictly each time it
        # returns.
        if wanted + card.turns < dice.random():
            layout.remove(piece)
            deck.append(_Card(card.room, category, piece.model, card.turns + 1))
        else:
            card.room.admit(piece)
    return len(_names(pieces)) < len(pieces) == count


def _cards(rooms: Sequence[Sight], kinds: Sequence[RoomKind], dice: Dice) -> Iterator[_Card]:
    for room, kind in zip(rooms, kinds, strict=True):
        for category in (*kind.extras, *room.layout.catalogue.extras(kind.name, dice)):
            yield _Card(room, category)


def _fellow(layout: RoomLayout, category: Category) -> Piece | None:
    """An object to put this one near, since books are mostly kept with books, and mugs with mugs."""
    fellows = [piece for piece in layout.pieces if piece.category is category]
    return fellows[0] if fellows and isinstance(category.spot, On) and layout.dice.chance(0.7) else None


def _band(piece: Piece) -> int:
    return bisect(_BAND_EDGES_M, min(piece.block.extents_m))


def _names(pieces: Sequence[Piece]) -> set[str]:
    return {piece.category.name for piece in pieces}


def _has_a_start(layout: RoomLayout) -> bool:
    return len(layout.standing_room_m(START_MARGIN_M)) > 0
