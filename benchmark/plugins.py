"""Objects that installed packages add through entry points."""

import logging
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

from scenes.base.errors import NotInstalledError

T = TypeVar("T")
logger = logging.getLogger(__name__)


class Plugins(Mapping[str, T]):
    """One group of entry points. Each is loaded when first needed, and a broken one counts as missing.

    `accept` is given a name and what its entry point names. It returns the plug-in, or raises.
    """

    def __init__(
        self, group: str, *, kind: str, accept: Callable[[str, Any], T], position: Callable[[T], int]
    ) -> None:
        self._group, self._kind, self._accept, self._position = group, kind, accept, position
        self._loaded: dict[str, T] = {}
        self._faults: dict[str, str] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            if name not in self._entries:
                known = ", ".join(other for other in self._entries if other not in self._faults)
                raise NotInstalledError(f"There is no {self._kind} named {name!r}. Choose from: {known}.")
            if name not in self._faults:
                self._load(name)
            if name in self._faults:
                raise NotInstalledError(self._faults[name])
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        usable = [name for name in self._entries if name in self]
        return iter(sorted(usable, key=lambda name: self._position(self[name])))

    def __len__(self) -> int:
        return sum(name in self for name in self._entries)

    @cached_property
    def _entries(self) -> dict[str, list[EntryPoint]]:
        entries: dict[str, list[EntryPoint]] = {}
        for entry in sorted(entry_points(group=self._group), key=lambda entry: entry.name):
            entries.setdefault(entry.name, []).append(entry)
        return entries

    def _load(self, name: str) -> None:
        entry, *others = self._entries[name]
        try:
            if others:  # Either choice could score a split with the wrong package's code.
                raise ValueError(f"{entry.value} and {others[0].value} have the same name.")
            self._loaded.setdefault(name, self._accept(name, entry.load()))
        except Exception as error:  # Another package's code may raise anything.
            self._faults[name] = f"The {self._kind} {name!r} cannot be loaded: {error}"
            logger.exception(self._faults[name])
