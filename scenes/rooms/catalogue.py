"""Every category, by name."""

import importlib
import pkgutil

from scenes.rooms import furniture
from scenes.rooms.category import Category

CATALOGUE = {
    member.name: member
    for module in pkgutil.iter_modules(furniture.__path__, f"{furniture.__name__}.")
    for member in vars(importlib.import_module(module.name)).values()
    if isinstance(member, Category)
}
