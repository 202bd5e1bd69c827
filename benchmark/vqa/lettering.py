"""Giving options their letters, so that no letter is right more often than chance would have it."""

from collections import defaultdict
from string import ascii_uppercase

from benchmark.vqa.asking.draft import Draft
from benchmark.vqa.kinds import TEXT_ALONE
from scenes.rooms.dice import Dice


class Letterer:
    """Deals the right answers' places from shuffled decks, one for each number of options.

    Questions that text alone answers have decks of their own, or their answers would tell what is left.
    """

    def __init__(self, dice: Dice) -> None:
        self._dice, self._decks = dice, defaultdict[tuple[bool, int], list[int]](list)

    def options(self, kind: str, draft: Draft) -> dict[str, str]:
        order = self._dice.shuffled(option for option in draft.options if option != draft.answer)
        if count := len(draft.options):
            if not (deck := self._decks[kind in TEXT_ALONE, count]):
                deck += self._dice.shuffled(range(count))
            order.insert(deck.pop(), draft.answer)
        return dict(zip(ascii_uppercase, order, strict=False))
