"""Logged scenarios, with the stock models that MetaVQA's closed loop puts in place of the real ones."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scenes.base.errors import InputError
from scenes.camera import Floats
from scenes.datasets.paths import Folder
from scenes.traffic.kinds import EGO_SIZE_M, SIZES_M, Color, Kind
from scenes.traffic.line import Line
from scenes.traffic.logs import SUFFIXES, LoggedTrack, MapFeature, Pairs, read_log
from scenes.traffic.scenario import Actor, Feature, FeatureKind, Road, Scenario

INDEX_FILES = ("dataset_summary", "dataset_mapping")
NAME = re.compile(r"\w[\w.+ ()-]{0,99}")
MAP_REACH_M = 150.0  # from the logged route
MAX_SPAN_M, MAX_LINES_M, MAX_CORNERS = 5_000.0, 500_000.0, 5_000  # of a feature, of all, and of a polygon
MIN_STEPS_OF_FURNITURE = 20  # A cone that is logged only briefly is noise.
STOCK: dict[str, tuple[Kind, Color]] = {
    "PEDESTRIAN": ("pedestrian", "white"),
    "CYCLIST": ("bike", "white"),
    "TRAFFIC_CONE": ("traffic cone", "orange"),
    "TRAFFIC_BARRIER": ("traffic barrier", "white"),
}
STOCK_VEHICLES: dict[float, tuple[Kind, Color]] = {  # by the greatest logged length
    4.0: ("hatchback", "blue"),
    5.2: ("sedan", "white"),
    6.2: ("pickup", "grey"),
    np.inf: ("truck", "white"),
}
IGNORED = ("OTHER", "UNSET", "TRAFFIC_OBJECT", "TRAFFIC_LIGHT")  # MetaDrive shows none of these.
POLYGONS: dict[str, tuple[FeatureKind, ...]] = {
    "CROSSWALK": ("asphalt", "crossing"),
    "DRIVEWAY": ("asphalt",),
    "ROAD_EDGE_SIDEWALK": ("pavement",),
}
LINES: dict[str, FeatureKind] = {  # by the first of these that the type matches
    "LANE_.*": "lane",
    "ROAD_EDGE_.*": "kerb",
    "ROAD_LINE_.*DOUBLE_YELLOW": "yellow_double",
    "ROAD_LINE_BROKEN_.*YELLOW": "yellow_broken",
    "ROAD_LINE_.*YELLOW": "yellow_solid",
    "ROAD_LINE_BROKEN_.*": "white_broken",
    "ROAD_LINE_.*": "white_solid",
}


def find_scenarios(folder: Folder) -> dict[str, Path]:
    """The scenario files at any depth, by name without the suffix."""
    found: dict[str, Path] = {}
    for path in folder.find("", "*.*"):
        suffix = next((suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)), None)
        if not suffix or any(part.startswith(".") for part in path.relative_to(folder.root).parts):
            continue
        if (name := path.name[: -len(suffix)]) in INDEX_FILES:
            continue
        if not NAME.fullmatch(name):
            raise InputError(f"{path} cannot name a task: use up to 100 letters, digits and . _ - + ( ).")
        if found.setdefault(name, path) != path:
            raise InputError(f"{found[name]} and {path} would both be the task {name}. Keep one of them.")
    if not found:
        raise InputError(
            f"{folder.root} holds no scenarios, which are files that end in {', '.join(SUFFIXES)}."
        )
    return dict(sorted(found.items()))


def import_scenario(path: Path) -> Scenario:
    """The origin moves to where the ego starts, since a log's own may be kilometres away."""
    log = read_log(path)
    logged_ego = log.tracks.pop(str(log.ego_id))
    origin_m = np.array(logged_ego.xy[logged_ego.steps.index(0)])
    route = _states(logged_ego, log.length, origin_m)
    actors = []
    for name, track in sorted(log.tracks.items()):
        if track.type not in ("VEHICLE", *STOCK, *IGNORED):
            known = ", ".join(["VEHICLE", *STOCK])
            raise InputError(f"{path}: track {name[:50]!r} is a {track.type[:50]!r}, and not one of {known}.")
        briefest = MIN_STEPS_OF_FURNITURE if track.type.startswith("TRAFFIC_") else 1
        if track.type not in IGNORED and len(track.steps) >= briefest:
            kind, color = _model(track)
            actors.append(Actor.of(kind, color, SIZES_M[kind], _states(track, log.length, origin_m)))
    features = [
        it for name in sorted(log.map) for it in _features(log.map[name], origin_m, route[:, :2], path)
    ]
    if sum(Line(feature.points_m).length_m for feature in features) > MAX_LINES_M:
        raise InputError(
            f"{path} has more than the limit of {MAX_LINES_M / 1000:.0f} km of lines near its route."
        )
    return Scenario(
        steps=log.length,
        ego=Actor.of("sedan", "white", EGO_SIZE_M, route),
        actors=tuple(actors),
        road=Road(tuple(features)),
        safety_critical="adv" in re.split(r"[_.]", f"{path.name}_{log.source_file}".lower()),
    )


def _model(track: LoggedTrack) -> tuple[Kind, Color]:
    vehicle = next(model for longest_m, model in STOCK_VEHICLES.items() if track.size[0] <= longest_m)
    return STOCK.get(track.type, vehicle)


def _states(track: LoggedTrack, steps: int, origin_m: Floats) -> Floats:
    states = np.full((steps, 4), np.nan)
    speeds = np.hypot(*np.transpose(track.velocity))
    states[track.steps] = np.column_stack([track.xy - origin_m, track.heading, speeds])
    return states


def _outlines(logged: MapFeature) -> Iterator[tuple[FeatureKind, Pairs]]:
    """A map feature's outlines, or None for one that is not drawn, such as a stop sign."""
    line = next((kind for pattern, kind in LINES.items() if re.fullmatch(pattern, logged.type)), None)
    if line and len(logged.polyline) > 1:
        yield line, logged.polyline
    if len(logged.polygon) > 2:
        for kind in ("asphalt",) if line == "lane" else POLYGONS.get(logged.type, ()):
            yield kind, logged.polygon


def _features(logged: MapFeature, origin_m: Floats, route_m: Floats, path: Path) -> Iterator[Feature]:
    for kind, points in _outlines(logged):
        points_m = points - origin_m
        low_m, high_m = points_m.min(axis=0), points_m.max(axis=0)
        if not ((route_m > low_m - MAP_REACH_M) & (route_m < high_m + MAP_REACH_M)).all(axis=1).any():
            continue
        if (high_m - low_m).max() > MAX_SPAN_M or len(logged.polygon) > MAX_CORNERS:
            limits = f"{MAX_SPAN_M:,.0f} m across or {MAX_CORNERS:,} corners"
            raise InputError(f"{path} has a {logged.type[:50]} that is past the limit of {limits}.")
        yield Feature.of(kind, points_m)
