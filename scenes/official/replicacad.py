"""The ReplicaCAD apartments, put together as the official harness does it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

import msgspec

from scenes.base.errors import InputError
from scenes.base.files import read_json
from scenes.datasets.paths import Folder
from scenes.geometry.lighting import Lighting, PointLight
from scenes.geometry.shapes import Surface
from scenes.geometry.transforms import scaling
from scenes.gltf import load_gltf
from scenes.official.habitat import Instance, SceneInstance, no_such_object, y_up_to_z_up
from scenes.official.urdf import load_urdf
from scenes.room import Target

ASSETS = "assets/scene_datasets/replica_cad_dataset"
LAMPS_M = [(-1.1, 2.775, 2.3), (-0.5, -1.44, 2.3), (2.4, -1.6, 2.3), (2.5, -6.1, 2.3), (3.14, 3.24, 3.0)]


class _ObjectConfig(msgspec.Struct):
    render_asset: str


class Apartment:
    lighting = Lighting(points=tuple(PointLight(position, (2.0, 1.6, 1.0)) for position in LAMPS_M))

    def __init__(self, scene_file: Path, folder: Folder) -> None:
        self._file, self._folder = scene_file, folder
        self._scene = scene = read_json(scene_file, SceneInstance)
        self._rigid = {f"{item.template_name}-{n}": item for n, item in enumerate(scene.object_instances)}
        self._articulated = dict(_numbered_by_template(scene.articulated_object_instances))

    def stage(self) -> list[Surface]:
        path = self._asset(f"stages/{_short_name(self._scene.stage_instance)}.glb")
        return [surface.moved(y_up_to_z_up()) for surface in load_gltf(path, folder=self._folder)]

    def objects(self, targets: Sequence[Target]) -> list[list[Surface]]:
        return [self._object(target.id) for target in targets]

    def _object(self, object_id: str) -> list[Surface]:
        if item := self._rigid.get(object_id):
            config = self._asset(f"configs/objects/{_short_name(item)}.object_config.json")
            path = self._folder.follow(read_json(config, _ObjectConfig).render_asset, source=config)
            surfaces, transform = load_gltf(path, folder=self._folder), item.to_world()
        elif item := self._articulated.get(object_id):
            surfaces = load_urdf(self._find_urdf(_short_name(item)), folder=self._folder)
            transform = item.to_world() @ scaling(*[item.uniform_scale] * 3)
        else:
            raise no_such_object(self._file, object_id)
        return [surface.moved(transform) for surface in surfaces]

    def _asset(self, relative: str) -> Path:
        return self._folder.follow(relative, source=self._file, start=self._folder.root / ASSETS)

    def _find_urdf(self, name: str) -> Path:
        """Searches for a URDF file, since its folder's name does not follow from its own."""
        for path in self._folder.find(f"{ASSETS}/urdf", "*.urdf"):
            if path.stem == name:
                return self._folder.fetch(path)
        raise InputError(f"{self._file} needs {name}.urdf, which is in no folder of {ASSETS}/urdf.")


def _short_name(item: Instance) -> str:
    return PurePosixPath(item.template_name).name


def _numbered_by_template(items: list[Instance]) -> Iterator[tuple[str, Instance]]:
    earlier: Counter[str] = Counter()
    for item in items:
        yield f"{item.template_name}-{earlier[item.template_name]}", item
        earlier[item.template_name] += 1
