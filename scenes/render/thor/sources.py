"""The rooms that a host names: iTHOR scenes, and ProcTHOR houses in files."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from scenes.base.errors import InputError
from scenes.base.files import read_json


class _Point(msgspec.Struct):
    x: float
    y: float
    z: float


class _Agent(msgspec.Struct):
    position: _Point
    rotation: _Point


class _Metadata(msgspec.Struct):
    agent: _Agent


class _House(msgspec.Struct):
    """The part of a ProcTHOR house that Scout reads. Unity checks the rest."""

    metadata: _Metadata


def read_sources(rooms: Sequence[str]) -> dict[str, str | dict[str, Any]]:
    """The rooms' sources, by the name of the task that each becomes."""
    sources: dict[str, str | dict[str, Any]] = {}
    for room in rooms:
        path, is_ithor = Path(room), re.fullmatch(r"FloorPlan[0-9]+", room)
        if not is_ithor and not re.fullmatch(r"\w[\w-]*\.json", path.name, re.ASCII | re.IGNORECASE):
            raise InputError(
                f"{room!r} is neither an iTHOR scene, such as FloorPlan1, nor a ProcTHOR house in a .json "
                "file named with letters, digits, - and _."
            )
        if path.stem in sources:
            raise InputError(f"Two rooms would be named {path.stem}.")
        if not is_ithor:
            read_json(path, _House)
        sources[path.stem] = room if is_ithor else read_json(path, dict[str, Any])
    return sources
