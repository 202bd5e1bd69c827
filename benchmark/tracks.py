"""The installed tracks. Scout's own come through the same entry point as any other package's."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from benchmark.plugins import Plugins
from benchmark.track import AgentBaseline, Baseline, Track
from scenes.base.errors import InputError

T = TypeVar("T")
NAME = re.compile(r"[a-z0-9_]{1,30}")
REQUIRED = ("name", "title", "summary", "task_type", "metrics", "scorers")


def _make(name: str, track_class: Any) -> Track[Any]:
    if not (isinstance(track_class, type) and issubclass(track_class, Track)):
        raise TypeError("Its entry point must name a subclass of benchmark.track.Track.")
    track: Track[Any] = track_class()
    if missing := [attribute for attribute in REQUIRED if not getattr(track, attribute, None)]:
        raise TypeError(f"It does not set {', '.join(missing)}.")
    if track.name != name or not NAME.fullmatch(name):
        raise TypeError("Its name must be that of its entry point: up to 30 of a-z, 0-9 and _.")
    return track


TRACKS: Mapping[str, Track[Any]] = Plugins(
    "scout.tracks", kind="track", accept=_make, position=lambda track: track.position
)


def baseline_named(track: Track[T], name: str) -> Baseline[T] | AgentBaseline:
    baselines: dict[str, Baseline[T] | AgentBaseline] = {**track.baselines, **track.agent_baselines}
    return choose(baselines, name, kind="baseline")


def choose(options: Mapping[str, T], name: str, *, kind: str) -> T:
    if name not in options:
        raise InputError(f"There is no {kind} named {name!r}. Choose from: {', '.join(options)}.")
    return options[name]
