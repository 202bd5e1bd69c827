"""The catalogue with Sweet Home 3D's furniture libraries added."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from scenes.camera import Floats
from scenes.rooms.catalogue import BUILT_IN, Catalogue
from scenes.rooms.category import Category
from scenes.rooms.dice import Dice
from scenes.rooms.ledges import open_ledges
from scenes.rooms.library_categories import ADDED, TOPS
from scenes.rooms.model import ObjectModel
from scenes.sweethome.labels import Label, labels
from scenes.sweethome.library import Library, installed_libraries, library_path

_DESIGN_WEIGHT = 2  # A design never gives the same object twice, so it is drawn as often as this many models.
_EXTRAS_PER_ROOM = 16
_SPREAD = 0.2
_CELLS = 3  # a side, in which a model's triangles are boxed for lines of sight


class StockedCatalogue(Catalogue):
    """Each model is read when a room first needs it, and then kept."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._libraries = {path.stem: Library(path) for path in paths}
        self._stock: defaultdict[str, list[Label]] = defaultdict(list)
        for label in labels():
            if library := self._libraries.get(label.library):
                library.entry(label.id)  # A library that lacks a model is refused before any room is made.
                self._stock[label.category].append(label)
        self.model = cache(self._read)

    def build(self, category: Category, dice: Dice) -> ObjectModel:
        if not (stock := self._stock.get(category.name)):
            return category.build(dice)
        choice = dice.randrange(len(stock) + (_DESIGN_WEIGHT if category.design else 0))
        if choice >= len(stock):
            return category.build(dice)
        return self.model(stock[choice]).scaled(1 + dice.within(category.spread))

    def extras(self, kind: str, dice: Dice) -> list[Category]:
        suited = [
            Category(name, spot, None, _SPREAD)
            for name, (kinds, spot) in ADDED.items()
            if kind in kinds and name in self._stock
        ]
        return dice.shuffled(suited)[:_EXTRAS_PER_ROOM]

    def _read(self, label: Label) -> ObjectModel:
        surfaces = self._libraries[label.library].surfaces(label.id)
        triangles_m = np.concatenate([s.mesh.positions[s.mesh.triangles] for s in surfaces]).astype(
            np.float64
        )
        use = TOPS.get(label.category)
        return ObjectModel.centered(
            surfaces, open_ledges(triangles_m, use) if use else (), _part_boxes_m(triangles_m)
        )


def catalogue_for(options: dict[str, Any]) -> tuple[Catalogue, dict[str, Any]]:
    """The option `furniture` names libraries, or is true for all that are installed.

    Also returns the options with the libraries named, so that a recipe means the same on any machine.
    """
    if not (wanted := options.get("furniture")):
        return BUILT_IN, options
    names = installed_libraries() if wanted is True else wanted
    return _open(tuple(library_path(name) for name in names)), options | {"furniture": names}


_open = lru_cache(maxsize=1)(StockedCatalogue)


def _part_boxes_m(triangles_m: Floats) -> Floats:
    centers_m = triangles_m.mean(axis=1)
    shares = (centers_m - centers_m.min(axis=0)) / (np.ptp(centers_m, axis=0) + 1e-6)
    cells = (shares * _CELLS).astype(int) @ _CELLS ** np.arange(3)
    parts_m = (triangles_m[cells == cell] for cell in np.unique(cells))
    return np.array([(part_m.min(axis=(0, 1)), part_m.max(axis=(0, 1))) for part_m in parts_m])
