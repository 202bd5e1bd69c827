"""`ground_truth.json`, in both directions."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import msgspec

from scenes.base.errors import InputError
from scenes.base.files import read_json
from scenes.camera import Pose
from scenes.room import Room, Target

Number: TypeAlias = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]  # The bounds also keep NaN out.
Name: TypeAlias = Annotated[str, msgspec.Meta(min_length=1)]
Triple: TypeAlias = tuple[Number, Number, Number]


class TrueObject(msgspec.Struct):
    id: Name
    category: Name
    group: Name
    bbox_world_min_m: Triple
    bbox_world_max_m: Triple

    def __post_init__(self) -> None:
        if any(low > high for low, high in zip(self.bbox_world_min_m, self.bbox_world_max_m, strict=True)):
            raise ValueError(f"the box of {self.id} has a minimum above its maximum")


class GroundTruth(msgspec.Struct):
    """The fields of the file from which the others follow."""

    scene_builder: str
    target_radius_m: Annotated[float, msgspec.Meta(ge=0, le=1e6)]
    origin_world_m: Triple
    initial_camera_yaw_pitch_deg: tuple[Number, Number]
    objects: Annotated[list[TrueObject], msgspec.Meta(min_length=1)]
    source_file: str = ""
    scene_kind: str | None = None  # Ours: written only where the builder does not imply it.

    def __post_init__(self) -> None:
        [(commonest, count)] = Counter(item.id for item in self.objects).most_common(1)
        if count > 1:
            raise ValueError(f"{count} objects have the id {commonest}")

    def room(self, name: str) -> Room:
        return Room(
            name=name,
            builder=self.scene_builder,
            kind=self.scene_kind or _usual_kind(self.scene_builder),
            scene="",
            start=Pose(*self.origin_world_m, *self.initial_camera_yaw_pitch_deg),
            target_radius_m=self.target_radius_m,
            targets=tuple(
                Target(item.id, item.category, item.group, item.bbox_world_min_m, item.bbox_world_max_m)
                for item in self.objects
            ),
        )


def read_ground_truth(path: Path) -> Room:
    """A room named after the file's folder, which can be scored but has no scene to draw."""
    return read_json(path, GroundTruth).room(path.absolute().parent.name)


def room_from_ground_truth(truth: dict[str, Any], *, name: str) -> Room:
    try:
        return msgspec.convert(truth, GroundTruth).room(name)
    except msgspec.ValidationError as error:
        raise InputError(f"The ground truth of {name} has the wrong shape: {error}.") from error


def ground_truth_of(room: Room) -> dict[str, Any]:
    """Every field that the official harness writes.

    A room does not keep its source file, so that is empty.
    """
    start = room.start
    origin, rotation = start.position, start.rotation
    return {
        "scene": room.name,
        "scene_index": 0,
        "scene_builder": room.builder,
        **({} if room.kind == _usual_kind(room.builder) else {"scene_kind": room.kind}),
        "target_radius_m": room.target_radius_m,
        "target_count": len(room.targets),
        "loaded_object_count": len(room.targets),
        "source_file": "",
        "origin_world_m": origin.tolist(),
        "initial_camera_yaw_pitch_deg": [start.yaw_deg, start.pitch_deg],
        "camera_to_world_rotation": rotation.tolist(),
        "objects": [
            {
                "id": target.id,
                "category": target.category,
                "group": target.group,
                "xyz_m": ((center - origin) @ rotation).tolist(),
                "center_world_m": center.tolist(),
                "bbox_world_min_m": list(target.low_m),
                "bbox_world_max_m": list(target.high_m),
            }
            for target in room.targets
            for center in [target.center_m]
        ],
    }


def _usual_kind(builder: str) -> str:
    return "apartment" if builder == "ReplicaCAD" else "room"
