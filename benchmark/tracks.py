from collections.abc import Mapping
from typing import Any, TypeVar

from benchmark.driving.track import DrivingTrack
from benchmark.mapping.track import MappingTrack
from benchmark.track import Track
from benchmark.vqa.track import VqaTrack
from scenes.base.errors import InputError

T = TypeVar("T")

TRACKS: Mapping[str, Track[Any]] = {"mapping": MappingTrack(), "vqa": VqaTrack(), "driving": DrivingTrack()}


def choose(options: Mapping[str, T], name: str, *, kind: str) -> T:
    if name not in options:
        raise InputError(f"There is no {kind} named {name!r}. Choose from: {', '.join(options)}.")
    return options[name]
