"""AI2-THOR's metadata in Scout's terms. Unity is left-handed with y up, so y and z change places."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import msgspec
import numpy as np

from scenes.base.errors import InputError
from scenes.blobs import Blobs, digest_of
from scenes.camera import Floats, Lens, Pose, Vector
from scenes.room import START_HEIGHT_M, START_PITCH_DEG, Room, Target, group_of

Json: TypeAlias = Mapping[str, Any]

MAX_TARGETS = 40
DRIFT_M = 0.005
# Parts of the building, or of other objects. They stay in the picture, and are never targets.
STAGE_TYPES = (
    {"Ceiling", "Doorframe", "Doorway", "Floor", "Wall", "Window"}
    | {"Cabinet", "CounterTop", "Drawer", "Shelf", "StoveBurner", "StoveKnob"}
    | {"Bathtub", "BathtubBasin", "ShowerDoor", "ShowerGlass", "Sink", "SinkBasin"}
)


class ThorScene(msgspec.Struct, frozen=True):
    """What `Room.scene` names for a room that only Unity can draw."""

    source: str | dict[str, Any]  # an iTHOR scene's name, or a ProcTHOR house
    origin_m: Vector  # where the room's 0 is: under the start, since a camera may go only 15 m from 0
    targets: dict[str, Vector]  # the centre of each, by AI2-THOR's id, in the order of object ids
    hidden: list[str]
    simulator: str = "ai2thor"
    format: int = 1


def from_unity(point: Json) -> Floats:
    return np.array([point["x"], point["z"], point["y"]], np.float64)


def camera_arguments(pose: Pose, lens: Lens, origin_m: Vector) -> dict[str, Any]:
    """For a third-party camera. Unity turns clockwise from its +z, and a positive pitch looks down."""
    x, y, z = (pose.position + origin_m).tolist()
    return {
        "position": {"x": x, "y": z, "z": y},
        "rotation": {"x": -pose.pitch_deg, "y": (90 - pose.yaw_deg) % 360, "z": 0.0},
        "fieldOfView": math.degrees(2 * math.atan(lens.height / 2 / lens.focal_px)),  # vertical
        "nearClippingPlane": lens.near_m,
        "farClippingPlane": lens.far_m,
        "skyboxColor": "black",
    }


def category_of(object_type: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", object_type).lower()


def objects_to_hide(objects: Sequence[Json], agent: Json) -> list[str]:
    """All but the stage and the objects nearest the start that are not shut away."""
    shut = {item["objectId"] for item in objects if item["openable"] and not item["isOpen"]}
    loose = [item for item in objects if item["objectType"] not in STAGE_TYPES]
    eye = _origin(agent) + np.array([0, 0, START_HEIGHT_M])
    in_sight = [
        item for item in loose if shut.isdisjoint(item["parentReceptacles"] or ()) and _size(item).min() > 0
    ]
    nearest = sorted(in_sight, key=lambda item: (math.dist(_center(item), eye), item["objectId"]))
    return sorted({item["objectId"] for item in loose} - {item["objectId"] for item in nearest[:MAX_TARGETS]})


def store_room(
    blobs: Blobs, name: str, source: str | Json, *, agent: Json, objects: Sequence[Json], hidden: list[str]
) -> Room:
    """`objects` are those left after hiding, which takes an object's children with it."""
    origin = _origin(agent)
    kept = [
        item for item in objects if item["objectType"] not in STAGE_TYPES and item["objectId"] not in hidden
    ]
    if not kept:
        raise InputError(f"{name} has no object that could be a target.")
    # AI2-THOR's ids hold positions, so a model gets neither them nor their order.
    kept.sort(key=lambda item: digest_of(item["objectId"].encode()))
    targets = tuple(_target(number, item, origin) for number, item in enumerate(kept))
    centers = {item["objectId"]: tuple(_center(item).tolist()) for item in kept}
    house = source if isinstance(source, str) else dict(source)
    start = Pose(0.0, 0.0, START_HEIGHT_M, (270 - agent["rotation"]["y"]) % 360 - 180, START_PITCH_DEG)
    return Room(
        name=name,
        builder="iTHOR" if isinstance(source, str) else "ProcTHOR",
        kind="room" if isinstance(source, str) else "house",
        scene=blobs.put(msgspec.msgpack.encode(ThorScene(house, tuple(origin.tolist()), centers, hidden))),
        start=start,
        target_radius_m=max(math.dist(target.center_m, start.position) for target in targets),
        targets=targets,
    )


def stray_targets(scene: ThorScene, objects: Sequence[Json]) -> list[str]:
    """The targets that are absent or not where the truth says, as after physics has settled differently."""
    now = {item["objectId"]: _center(item) for item in objects}
    return [
        key for key, then in scene.targets.items() if key not in now or math.dist(now[key], then) > DRIFT_M
    ]


def _target(number: int, item: Json, origin: Floats) -> Target:
    category, center, half = category_of(item["objectType"]), _center(item) - origin, _size(item) / 2
    low, high = tuple((center - half).tolist()), tuple((center + half).tolist())
    return Target(f"{category}-{number}", category, group_of(category), low, high)


def _origin(agent: Json) -> Floats:
    """Floors are at height 0."""
    return from_unity({**agent["position"], "y": 0.0})


def _center(item: Json) -> Floats:
    return from_unity(item["axisAlignedBoundingBox"]["center"])


def _size(item: Json) -> Floats:
    return from_unity(item["axisAlignedBoundingBox"]["size"])
