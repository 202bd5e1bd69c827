"""Fills a room of one kind."""

from scenes.rooms.block import Block
from scenes.rooms.catalogue import BUILT_IN, Catalogue
from scenes.rooms.dice import Dice
from scenes.rooms.kinds import Kind
from scenes.rooms.layout import Layout
from scenes.rooms.sight import hidden_pieces

START_MARGIN_M = 0.4
_ROUNDS = 4


def furnish(kind: Kind, dice: Dice, catalogue: Catalogue = BUILT_IN) -> Layout:
    """35 to 40 objects, all visible. A layout that cannot be completed is thrown away for a new one."""
    count = dice.randint(35, 40)
    while True:
        size_m = (dice.uniform(*kind.side_m), dice.uniform(*kind.side_m), dice.uniform(2.45, 3.0))
        layout = Layout(Block((0, 0, 0), 0, size_m), dice, catalogue)
        for group in kind.groups:
            group(layout)
        if _is_usable(layout, kind) and _fill(layout, kind, count) and _is_usable(layout, kind):
            return layout


def _is_usable(layout: Layout, kind: Kind) -> bool:
    has_a_start = len(layout.standing_room_m(margin_m=START_MARGIN_M)) > 0
    return has_a_start and {piece.category for piece in layout.pieces}.issuperset(kind.essentials)


def _fill(layout: Layout, kind: Kind, count: int) -> bool:
    extras = [*kind.extras, *layout.catalogue.extras(kind.name, layout.dice)]
    deck = iter([*kind.furniture, *layout.dice.shuffled(extras), *layout.dice.shuffled(extras)])
    for _ in range(_ROUNDS):
        while len(layout.pieces) < count and (category := next(deck, None)):
            layout.add(category)
        if not (hidden := hidden_pieces(layout)):
            return len(layout.pieces) == count
        for piece in hidden:
            layout.remove(piece)
    return False
