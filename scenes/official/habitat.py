"""Habitat's `*.scene_instance.json`, which all the official scenes are written in."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Protocol

import msgspec

from scenes.base.errors import InputError
from scenes.camera import Floats
from scenes.geometry.lighting import Lighting
from scenes.geometry.shapes import Surface
from scenes.geometry.transforms import axis_turn, quaternion_turn, translation
from scenes.official.ground_truth import Number, Triple
from scenes.room import Target


class Instance(msgspec.Struct):
    template_name: str
    translation: Triple = (0.0, 0.0, 0.0)
    rotation: tuple[Number, Number, Number, Number] = (1.0, 0.0, 0.0, 0.0)
    uniform_scale: Annotated[float, msgspec.Meta(gt=0, le=1e6)] = 1.0

    def __post_init__(self) -> None:
        if math.hypot(*self.rotation) < 1e-9:
            raise ValueError(f"the rotation of {self.template_name} is all zeros")

    def to_world(self) -> Floats:
        """The transform without its scale, which the official harness applies only to articulated objects."""
        w, x, y, z = self.rotation
        return y_up_to_z_up() @ translation(self.translation) @ quaternion_turn(w=w, x=x, y=y, z=z)


class SceneInstance(msgspec.Struct):
    stage_instance: Instance
    object_instances: list[Instance] = []
    articulated_object_instances: list[Instance] = []


class Assembly(Protocol):
    """A scene file, put together by the rules of its family. Surfaces are in the world's axes."""

    lighting: Lighting

    def stage(self) -> list[Surface]: ...

    def objects(self, targets: Sequence[Target]) -> list[list[Surface]]: ...


def no_such_object(scene_file: Path, object_id: str) -> InputError:
    return InputError(f"{scene_file} has no object {object_id}, which the ground truth lists.")


def y_up_to_z_up() -> Floats:
    return axis_turn("x", math.pi / 2)
