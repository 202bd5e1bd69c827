"""Every category, by name."""

import importlib
import pkgutil

from scenes.rooms import furniture
from scenes.rooms.category import Category
from scenes.rooms.dice import Dice
from scenes.rooms.model import ObjectModel

CATALOGUE = {
    member.name: member
    for module in pkgutil.iter_modules(furniture.__path__, f"{furniture.__name__}.")
    for member in vars(importlib.import_module(module.name)).values()
    if isinstance(member, Category)
}


class Catalogue:
    """Where a room's objects come from. This one has the parametric designs alone."""

    def build(self, category: Category, dice: Dice) -> ObjectModel:
        return category.build(dice)

    def extras(self, kind: str, dice: Dice) -> list[Category]:
        """Categories beyond the built-in ones, to shuffle in with the extras of one room of that kind."""
        return []


BUILT_IN = Catalogue()
