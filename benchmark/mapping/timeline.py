"""An episode turn by turn, read from its recorded calls and results.

No tool is run again: an uploaded run went on from results that came from float32, and ours would differ.
"""

import math
import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

import msgspec
import numpy as np

from benchmark.dialogue import Json, Result
from benchmark.mapping.survey import LENS, RADIUS_MARGIN_M, THRESHOLD_SLACK, Survey, marking_lens, to_world
from benchmark.mapping.tools import ARGUMENTS, Number
from benchmark.turns.transcript import Exchange
from scenes.camera import Floats, Pose
from scenes.room import Room

PLAIN_NAME = re.compile(r"\w+\.png")


class PixelMark(msgspec.Struct, frozen=True):
    frame: str
    pixel_xy: tuple[float, float]


class Triangulation(msgspec.Struct, frozen=True):
    """A refused triangulation has no point, and its id and frames may be unknown."""

    call: int  # its place among the turn's results
    id: str
    marks: Sequence[PixelMark]
    point_m: Floats | None = None  # in the world
    ray_rms_m: float | None = None
    cautioned: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    """What one turn did. Poses are in the world."""

    path: Sequence[Pose]  # the camera after each move
    camera: Pose  # at the end of the turn
    frames: dict[str, Pose]  # taken in this turn
    triangulations: Sequence[Triangulation]
    submitted: Sequence[tuple[int, str]]  # each accepted id, after its call's place among the results
    predictions: Json  # all so far, in the task frame, as an answer holds them


@dataclass(frozen=True, slots=True)
class Timeline:
    frames: dict[str, Pose]  # all of them, the opening one first
    steps: Sequence[Step]  # one for each exchange


class _Observation(msgspec.Struct):
    frame: str
    pixel_xy: tuple[Number, Number]


class _Marked(msgspec.Struct):
    id: str
    observations: list[_Observation]


def read_timeline(room: Room, exchanges: Sequence[Exchange], ablations: Collection[str] = ()) -> Timeline:
    """Marks are given in the protocol's grid, whichever one they were made in."""
    frames, camera = Survey(room, max_pictures=sys.maxsize, ablations=ablations).frames, room.start
    scale = LENS.width / marking_lens(ablations).width
    predictions: Json = {}
    steps = []
    for exchange in exchanges:
        path, taken, triangulations, submitted = [], {}, [], []
        for index, result in enumerate(exchange.results):
            name = result.call.name
            if name == "triangulate_observations" and (found := _triangulation(room, index, result, scale)):
                triangulations.append(found)
            elif result.refused:
                continue
            elif name == "capture_image":
                taken[_file_name(result.value["path"])] = _world_pose(room, result.value["pose"])
            elif name == "submit_positions":
                accepted = _accepted(room, result)
                predictions = predictions | accepted
                submitted += [(index, entity) for entity in accepted]
            elif ARGUMENTS[name].kind == "move":
                path.append(camera := _world_pose(room, result.value))
        frames |= taken
        steps.append(Step(path, camera, taken, triangulations, submitted, predictions))
    return Timeline(frames, steps)


def _file_name(path: str) -> str:
    """The official harness names frames by their whole paths."""
    if PLAIN_NAME.fullmatch(path):  # Parsing thousands of paths would be a third of the work.
        return path
    return PureWindowsPath(path).name  # which splits at either kind of slash


def _world_pose(room: Room, reported: Json) -> Pose:
    x, y, z = to_world(room, np.array(reported["xyz_m"])).tolist()
    east, north, up = room.start.rotation @ np.array(reported["camera_to_task_rotation"])[:, 0]
    yaw, pitch = math.atan2(north, east), math.atan2(up, math.hypot(east, north))
    return Pose(x, y, z, math.degrees(yaw), math.degrees(pitch))


def _triangulation(room: Room, call: int, result: Result, scale: float) -> Triangulation | None:
    """None for a call that is too malformed to hold marks."""
    try:
        marked = msgspec.convert(result.call.arguments, _Marked)
    except (msgspec.ValidationError, UnicodeError):
        return None
    marks = [
        PixelMark(_file_name(seen.frame), (seen.pixel_xy[0] * scale, seen.pixel_xy[1] * scale))
        for seen in marked.observations
    ]
    if result.refused:
        return Triangulation(call, marked.id, marks)
    fix = result.value
    point = to_world(room, np.array(fix["xyz_m"]))
    return Triangulation(call, marked.id, marks, point, fix["ray_rms_m"], bool(fix["caution"]))


def _accepted(room: Room, result: Result) -> Json:
    ids = {target.id for target in room.targets}
    outside = set(result.value["rejected_outside_radius"])
    # An id can be in a batch twice, and be rejected only once.
    near_m = (room.target_radius_m + RADIUS_MARGIN_M) * (1 - THRESHOLD_SLACK)
    return {
        row["id"]: row["xyz_m"]
        for row in (result.call.arguments or {})["predictions"]
        if row["id"] in ids and (row["id"] not in outside or math.hypot(*row["xyz_m"]) < near_m)
    }
