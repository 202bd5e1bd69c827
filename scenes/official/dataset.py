"""A download of the official dataset: a folder with `assets/` and `benchmark/`."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from scenes.blobs import Blobs
from scenes.errors import InputError
from scenes.files import read_json
from scenes.geometry import Surface, bounds
from scenes.official.ground_truth import GroundTruth
from scenes.official.replicacad import Apartment
from scenes.paths import follow
from scenes.room import Room, Target
from scenes.scene import store_scene

INDEX = "benchmark/prepared_80_index.json"
BOX_TOLERANCE_M = 0.001


class _Entry(msgspec.Struct):
    name: str
    batch: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*", self.name):  # It names a folder, here and in runs.
            raise ValueError(f"the name {self.name!r} is not a word of letters, digits, '_', '.' and '-'")


class _Index(msgspec.Struct):
    scenes: Annotated[list[_Entry], msgspec.Meta(min_length=1)]

    def __post_init__(self) -> None:
        [(commonest, count)] = Counter(entry.name for entry in self.scenes).most_common(1)
        if count > 1:
            raise ValueError(f"{count} scenes have the name {commonest}")


class Dataset:
    def __init__(self, folder: Path, truth_files: dict[str, Path]) -> None:
        self._folder, self._truth_files = folder, truth_files
        self.names: Sequence[str] = tuple(truth_files)

    def load_room(self, name: str, blobs: Blobs) -> Room:
        """Stores the scene only once every box has matched. The targets are the ground truth's own."""
        if (truth_file := self._truth_files.get(name)) is None:
            raise InputError(f"{self._folder / INDEX} lists no scene named {name}.")
        truth = read_json(truth_file, GroundTruth)
        if truth.scene_builder != "ReplicaCAD":
            raise InputError(f"{truth_file} is from {truth.scene_builder}; only ReplicaCAD can be imported.")
        room, source = truth.room(name), Apartment(self._scene_file(truth, truth_file), self._folder)
        objects = [source.object(target.id) for target in room.targets]
        for target, surfaces in zip(room.targets, objects, strict=True):
            _check_box(target, surfaces, truth_file)
        scene = store_scene(blobs, stage=source.stage(), objects=objects, lighting=source.lighting)
        return msgspec.structs.replace(room, scene=scene)

    def _scene_file(self, truth: GroundTruth, truth_file: Path) -> Path:
        # The path begins on the authors' machine.
        _, marker, rest = truth.source_file.replace("\\", "/").partition("scene_datasets/")
        if not marker:
            raise InputError(
                f"{truth_file} has a source_file outside scene_datasets/: {truth.source_file!r}."
            )
        return follow(f"assets/{marker}{rest}", source=truth_file, root=self._folder, start=self._folder)


def open_dataset(folder: Path) -> Dataset:
    index = read_json(folder / INDEX, _Index)
    found = sorted(folder.glob("benchmark/**/ground_truth.json"))
    return Dataset(folder, {entry.name: _truth_file(entry, found, folder) for entry in index.scenes})


def _truth_file(entry: _Entry, found: list[Path], folder: Path) -> Path:
    """By search, because the index's own paths are those of the authors' machine."""
    named = [path for path in found if path.parent.name == entry.name]
    match [path for path in named if path.parent.parent.name == entry.batch] or named:
        case [path]:
            return path
        case []:
            raise InputError(f"There is no {entry.name}/ground_truth.json under {folder / 'benchmark'}.")
        case several:
            raise InputError(f"{entry.name} has several ground truths: {', '.join(map(str, several))}.")


def _check_box(target: Target, surfaces: list[Surface], truth_file: Path) -> None:
    error_m = np.abs(np.subtract(bounds(surfaces), (target.low_m, target.high_m))).max()
    if not error_m <= BOX_TOLERANCE_M:
        raise InputError(
            f"The box of {target.id} in {truth_file} is {error_m * 1000:.1f} mm away from its meshes' box, "
            f"and may be {BOX_TOLERANCE_M * 1000:g} mm at most."
        )
