"""The installed tracks. Scout's own come through the same entry point as any other package's."""

import copy
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from benchmark.plugins import Plugins
from benchmark.track import AgentBaseline, Baseline, Track
from scenes.base.errors import InputError, NotInstalledError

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
    if {track.ranking.headline, track.ranking.tie_break} - {"", *(metric.key for metric in track.metrics)}:
        raise TypeError("Its ranking must name keys of its metrics.")
    return track


TRACKS: Mapping[str, Track[Any]] = Plugins(
    "scout.tracks", kind="track", accept=_make, position=lambda track: track.position
)


def can_play(name: str, protocol_version: int) -> bool:
    return name in TRACKS and 1 <= protocol_version <= TRACKS[name].protocol_version


def track_at(name: str, protocol_version: int) -> Track[Any]:
    """The track as a split or a run of that version needs it. A later version counts as a missing track."""
    track = TRACKS[name]
    if not can_play(name, protocol_version):
        raise NotInstalledError(
            f"This needs version {protocol_version} of the {name} track's protocol, and this release plays "
            f"up to version {track.protocol_version}. Nothing was changed. Upgrade Scout to use it."
        )
    return track if protocol_version == track.protocol_version else _earlier(track, protocol_version)


@cache
def _earlier(track: Track[T], protocol_version: int) -> Track[T]:
    earlier = copy.copy(track)
    earlier.protocol_version = protocol_version
    return earlier


def baseline_named(track: Track[T], name: str) -> Baseline[T] | AgentBaseline:
    baselines: dict[str, Baseline[T] | AgentBaseline] = {**track.baselines, **track.agent_baselines}
    return choose(baselines, name, kind="baseline")


def choose(options: Mapping[str, T], name: str, *, kind: str) -> T:
    if name not in options:
        raise InputError(f"There is no {kind} named {name!r}. Choose from: {', '.join(options)}.")
    return options[name]
