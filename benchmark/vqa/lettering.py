"""Giving options their letters, so that no letter is right more often than chance would have it."""

from collections import defaultdict
from collections.abc import Sequence
from string import ascii_uppercase

from benchmark.vqa.asking.draft import Draft
from scenes.rooms.dice import Dice


def lettered(drafts: Sequence[Draft], dice: Dice) -> list[dict[str, str]]:
    """Orders each draft's options.

    Drafts that can be shuffled balance the letters of those whose order is fixed.
    """
    surplus = defaultdict[int, float](float)  # of right answers, by place
    orders = [list(draft.options) for draft in drafts]
    for order in orders:
        for place in range(len(order)):
            surplus[place] -= 1 / len(order)
    for draft in drafts:
        if draft.fixed_order:
            surplus[draft.options.index(draft.answer)] += 1
    free = dice.shuffled(i for i, draft in enumerate(drafts) if draft.options and not draft.fixed_order)
    # Like dealing from a deck. Those with the fewest options draw first, while A and B are still in it.
    for i in sorted(free, key=lambda i: len(orders[i])):
        owed = [max(-surplus[place], 0.0) for place in range(len(orders[i]))]
        [place] = dice.choices(range(len(owed)), owed if any(owed) else None)
        surplus[place] += 1
        wrong = dice.shuffled(option for option in orders[i] if option != drafts[i].answer)
        orders[i] = [*wrong[:place], drafts[i].answer, *wrong[place:]]
    return [dict(zip(ascii_uppercase, order, strict=False)) for order in orders]
