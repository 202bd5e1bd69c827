"""Fills a home: first each room's furniture, and then the small things of all rooms together."""

from bisect import bisect
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scenes.rooms import groups
from scenes.rooms.catalogue import BUILT_IN, Catalogue
from scenes.rooms.category import Category, On
from scenes.rooms.dice import Dice
from scenes.rooms.kinds import Kind
from scenes.rooms.layout import Layout
from scenes.rooms.model import Model
from scenes.rooms.piece import Piece
from scenes.rooms.plan import Plan, draw_plan
from scenes.rooms.sight import hidden_pieces

START_MARGIN_M = 0.4
_FURNITURE_SHARE = 0.5
_ATTEMPTS = 5
_ROUNDS = 5
# An object's shortest side decides how exactly it must be placed to score. These bands of it, and the share
# of targets in each, follow the official scenes.
_BAND_EDGES_M = (0.025, 0.06, 0.16, 0.36)
_BAND_SHARES = (0.11, 0.14, 0.27, 0.27, 0.21)


@dataclass(frozen=True)
class _Card:
    layout: Layout
    category: Category
    model: Model | None = None
    turns: int = 0  # how often it has been put back


def furnish(kinds: Sequence[Kind], dice: Dice, catalogue: Catalogue = BUILT_IN) -> list[Layout]:
    """35 to 40 objects, all visible. A home that cannot be completed is thrown away for a new one."""
    count = dice.randint(35, 40)
    while True:
        plan = draw_plan([(dice.uniform(*k.length_m), dice.uniform(*k.width_m)) for k in kinds], dice)
        layouts = []
        for room, kind in enumerate(kinds):
            if not (layout := _arrange(plan, room, kind, count / len(kinds), dice, catalogue)):
                break
            layouts.append(layout)
        else:
            if (
                _fill(layouts, kinds, count, dice)
                and all(map(_has_essentials, layouts, kinds))
                and any(len(layout.standing_room_m(START_MARGIN_M)) for layout in layouts)
            ):
                return layouts


def _arrange(
    plan: Plan, room: int, kind: Kind, count: float, dice: Dice, catalogue: Catalogue
) -> Layout | None:
    for _ in range(_ATTEMPTS):
        layout = Layout(plan, room, dice, catalogue)
        for group in kind.core:
            group(layout)
        if not _has_essentials(layout, kind):
            continue
        if room == 0:
            groups.entrance(layout)
        for group in kind.comforts:
            if len(layout.pieces) < _FURNITURE_SHARE * count:
                group(layout)
        _remove_hidden(layout)
        has_a_way_in = room > 0 or any(piece.category.name == "door" for piece in layout.pieces)
        if has_a_way_in and _has_essentials(layout, kind):
            return layout
    return None


def _has_essentials(layout: Layout, kind: Kind) -> bool:
    return {piece.category.name for piece in layout.pieces} >= {category.name for category in kind.essentials}


def _fill(layouts: Sequence[Layout], kinds: Sequence[Kind], count: int, dice: Dice) -> bool:
    deck, spares = (deque(dice.shuffled(_cards(layouts, kinds, dice))) for _ in range(2))
    for _ in range(_ROUNDS):
        while len(pieces := _all_pieces(layouts)) < count:
            if not (deck or spares):
                return False
            card = (deck or spares).popleft()
            layout, category = card.layout, card.category
            if not (piece := layout.add(category, near=_fellow(layout, category), model=card.model)):
                continue
            band = _band(piece)
            room_left = _BAND_SHARES[band] * count - sum(_band(other) == band for other in pieces)
            # A card whose band is full goes to the back, and is judged less strictly each time it returns.
            if room_left + card.turns < dice.random():
                layout.remove(piece)
                deck.append(_Card(layout, category, piece.model, card.turns + 1))
        if not sum(map(_remove_hidden, layouts)):
            return len({piece.category.name for piece in pieces}) < len(pieces) == count
    return False


def _cards(layouts: Sequence[Layout], kinds: Sequence[Kind], dice: Dice) -> Iterator[_Card]:
    for layout, kind in zip(layouts, kinds, strict=True):
        for category in (*kind.extras, *layout.catalogue.extras(kind.name, dice)):
            yield _Card(layout, category)


def _all_pieces(layouts: Sequence[Layout]) -> list[Piece]:
    return [piece for layout in layouts for piece in layout.pieces]


def _fellow(layout: Layout, category: Category) -> Piece | None:
    """Books are mostly kept with books, and mugs with mugs."""
    fellows = [piece for piece in layout.pieces if piece.category is category]
    return fellows[0] if fellows and isinstance(category.spot, On) and layout.dice.chance(0.7) else None


def _band(piece: Piece) -> int:
    return bisect(_BAND_EDGES_M, min(piece.block.extents_m))


def _remove_hidden(layout: Layout) -> int:
    hidden = hidden_pieces(layout)
    for piece in hidden:
        layout.remove(piece)
    return len(hidden)
