"""Furnished homes from a seed, built from parametric furniture and procedural textures."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scenes.rooms.generate import generate_room

__all__ = ["GENERATOR_VERSION", "generate_room"]

GENERATOR_VERSION = 3  # Raise it when a seed gives another room than in the last release.


def __getattr__(name: str) -> object:
    """Imports the generator on first use, since it loads SciPy and all the furniture."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("scenes.rooms.generate"), name)
