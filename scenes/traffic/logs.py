"""A ScenarioNet file, as a pickle or in the reduced JSON form, read and checked."""

import lzma
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import msgspec
import numpy as np
from msgspec import Meta

from scenes.base.errors import InputError
from scenes.base.files import convert, parse_json
from scenes.datasets.pickles import Array, read_pickle
from scenes.traffic.scenario import MAX_ACTORS, MAX_STEPS, STEP_S

SUFFIXES = (".json.xz", ".json", ".pkl")
MAX_BYTES = 64 << 20  # as stored, and unpacked
MAX_FEATURES = 20_000
MAX_POINTS = 2_000_000  # of a pickle, in which one array can be named many times

Number: TypeAlias = Annotated[float, Meta(ge=-1e8, le=1e8)]
Pairs: TypeAlias = list[tuple[Number, Number]]
Length: TypeAlias = Annotated[float, Meta(ge=0, le=1000)]


class LoggedTrack(msgspec.Struct):
    type: str
    steps: list[Annotated[int, Meta(ge=0)]]
    xy: Pairs
    heading: list[Number]
    velocity: Pairs
    size: tuple[Length, Length, Length]

    def __post_init__(self) -> None:
        if (
            not len(set(self.steps))
            == len(self.steps)
            == len(self.xy)
            == len(self.heading)
            == len(self.velocity)
        ):
            raise ValueError(
                "A track needs one xy, heading and velocity for each of its steps, and no step twice"
            )


class MapFeature(msgspec.Struct):
    type: str
    polyline: Pairs = []
    polygon: Pairs = []


class Log(msgspec.Struct):
    length: Annotated[int, Meta(ge=2, le=MAX_STEPS)]
    dt: float
    ego_id: str | int
    tracks: Annotated[dict[str, LoggedTrack], Meta(max_length=MAX_ACTORS)]
    map: Annotated[dict[str, MapFeature], Meta(max_length=MAX_FEATURES)]
    source_file: str = ""

    def __post_init__(self) -> None:
        if not abs(self.dt - STEP_S) < 0.01:
            raise ValueError(f"Its steps last {self.dt:g} s, and must last {STEP_S} s")
        for name, track in self.tracks.items():
            if max(track.steps, default=0) >= self.length:
                raise ValueError(f"Track {name[:50]!r} has a step past the length of {self.length}")
        if not (ego := self.tracks.get(str(self.ego_id))) or len(ego.steps) < self.length:
            raise ValueError(f"The ego, {str(self.ego_id)[:50]!r}, must be a track that has every step")


def read_log(path: Path) -> Log:
    name = path.name.lower()
    try:
        with lzma.open(path) if name.endswith(".xz") else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_BYTES >> 20} MB.")
    if not name.endswith(".pkl"):
        return parse_json(data, Log, where=path, strict=False)
    return convert(
        _Reducer(path).log(convert(read_pickle(data, where=path), _Pickled, where=path)), Log, where=path
    )


class _LogMetadata(msgspec.Struct):
    sdc_id: str | int
    ts: Any = None


class _State(msgspec.Struct):
    position: Any
    heading: Any
    velocity: Any
    valid: Any
    length: Any = None


class _PickledTrack(msgspec.Struct):
    type: str
    state: _State


class _PickledFeature(msgspec.Struct):
    type: str
    polyline: Any = None
    polygon: Any = None


class _Pickled(msgspec.Struct):
    length: int
    metadata: _LogMetadata
    tracks: Annotated[dict[str, _PickledTrack], Meta(max_length=MAX_ACTORS)]
    map_features: Annotated[dict[str, _PickledFeature], Meta(max_length=MAX_FEATURES)]


class _Reducer:
    """Converts a pickle's arrays, which have a row for every step, to the JSON form."""

    def __init__(self, path: Path) -> None:
        self._path, self._points_left = path, MAX_POINTS

    def log(self, pickled: _Pickled) -> dict[str, object]:
        times_s = convert(self._values(pickled.metadata.ts), list[float], where=self._path)
        return {
            "length": pickled.length,
            "dt": (times_s[-1] - times_s[0]) / (len(times_s) - 1) if len(times_s) > 1 else STEP_S,
            "ego_id": pickled.metadata.sdc_id,
            "tracks": {name: self._track(track) for name, track in pickled.tracks.items()},
            "map": {
                name: {
                    "type": it.type,
                    "polyline": self._rows(it.polyline),
                    "polygon": self._rows(it.polygon),
                }
                for name, it in pickled.map_features.items()
            },
        }

    def _track(self, track: _PickledTrack) -> dict[str, object]:
        state = track.state
        steps = [step for step, valid in enumerate(self._values(state.valid)) if valid]

        def when_valid(values: list[Any]) -> list[Any]:
            return [values[step] for step in steps if step < len(values)]

        lengths_m = convert(when_valid(self._values(state.length)), list[float], where=self._path)
        return {
            "type": track.type,
            "steps": steps,
            "xy": when_valid(self._rows(state.position)),
            "heading": when_valid(self._values(state.heading)),
            "velocity": when_valid(self._rows(state.velocity)),
            "size": (max(lengths_m, default=0), 0, 0),  # Only the length is used, to choose a model.
        }

    def _values(self, given: object) -> list[Any]:
        return [row[0] if isinstance(row, list | tuple) and row else row for row in self._rows(given)]

    def _rows(self, given: object) -> list[Any]:
        """Without any columns past x and y."""
        rows = given.values if isinstance(given, Array) else given
        if rows is None:
            return []
        if not isinstance(rows, list | tuple) and not (isinstance(rows, np.ndarray) and rows.ndim in (1, 2)):
            raise InputError(
                f"{self._path} has the wrong shape: a track or a map feature lacks a list of numbers."
            )
        self._points_left -= len(rows)
        if self._points_left < 0:
            raise InputError(f"{self._path} holds more than the limit of {MAX_POINTS:,} points.")
        if isinstance(rows, np.ndarray):
            return list((rows[:, :2] if rows.ndim == 2 else rows).tolist())
        return [_row(row) for row in rows]


def _row(row: object) -> object:
    if isinstance(row, Array) and row.values is not None and row.values.ndim == 1:
        return row.values[:2].tolist()
    return row[:2] if isinstance(row, list | tuple) else row
