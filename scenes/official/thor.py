"""iTHOR, RoboTHOR, ArchitecTHOR and ProcTHOR in Habitat's format, assembled as in the official harness."""

import math
from collections.abc import Sequence
from pathlib import Path

from scenes.base.files import read_json
from scenes.datasets.paths import Folder
from scenes.geometry.lighting import Lighting, Sun
from scenes.geometry.shapes import Surface, bounds
from scenes.geometry.transforms import axis_turn, translation
from scenes.gltf import load_gltf
from scenes.official.habitat import Instance, SceneInstance, no_such_object, y_up_to_z_up
from scenes.room import Target

STAGES = "assets/scene_datasets/ai2thor/ai2thor-hab/assets"
OBJECTS = "assets/scene_datasets/ai2thor/ai2thorhab-uncompressed/assets"
WHITE = (1.0, 1.0, 1.0)
LIFT_M = 0.005
LIFTED_WORDS = ("apple", "potato", "tomato", "lettuce", "soap", "sponge", "plate", "book")


class ThorSceneReader:
    lighting = Lighting(suns=(Sun((1.0, 1.0, -1.0), WHITE), Sun((0.0, 0.0, -1.0), WHITE)))

    def __init__(self, scene_file: Path, folder: Folder, *, stage_turn_deg: float = 0) -> None:
        """The stage is turned about its own y. No instance is scaled, whatever the file says."""
        self._file, self._folder, self._stage_turn_deg = scene_file, folder, stage_turn_deg
        scene = read_json(scene_file, SceneInstance)
        self._stage = self._model(STAGES, scene.stage_instance)
        self._items = {f"{item.template_name}_{n}": item for n, item in enumerate(scene.object_instances)}

    def stage(self) -> list[Surface]:
        transform = y_up_to_z_up() @ axis_turn("y", math.radians(self._stage_turn_deg))
        return [surface.moved(transform) for surface in self._load(self._stage)]

    def objects(self, targets: Sequence[Target]) -> list[list[Surface]]:
        for target in targets:
            if target.id not in self._items:
                raise no_such_object(self._file, target.id)
        paths = {target.id: self._model(OBJECTS, self._items[target.id]) for target in targets}
        self._folder.prefetch([self._stage, *paths.values()])
        models = {path: self._load(path) for path in dict.fromkeys(paths.values())}
        return [_placed(models[paths[target.id]], self._items[target.id], target) for target in targets]

    def _model(self, pool: str, item: Instance) -> Path:
        return self._folder.locate(
            f"{item.template_name}.glb", source=self._file, start=self._folder.root / pool
        )

    def _load(self, path: Path) -> list[Surface]:
        return load_gltf(self._folder.fetch(path), folder=self._folder)


def _placed(model: list[Surface], item: Instance, target: Target) -> list[Surface]:
    """The official harness lifts an object if its name has one of the words and it is listed as movable.

    That list is not in the dataset, so the true box says which of the two heights such an object has.
    """
    transform = item.to_world()
    resting = [surface.moved(transform) for surface in model]
    may_be_lifted = any(word in target.id.lower() for word in LIFTED_WORDS)
    if may_be_lifted and target.low_m[2] - bounds(resting)[0][2] > LIFT_M / 2:
        return [surface.moved(translation((0, 0, LIFT_M))) for surface in resting]
    return resting
