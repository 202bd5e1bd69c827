"""A download of the official dataset: a folder with `assets/` and `benchmark/`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from scenes.base.errors import InputError
from scenes.base.files import read_json
from scenes.blobs import Blobs
from scenes.datasets.paths import Folder
from scenes.geometry.shapes import Surface, bounds
from scenes.official.ground_truth import GroundTruth
from scenes.official.habitat import Assembly
from scenes.official.replicacad import Apartment
from scenes.official.thor import ThorSceneReader
from scenes.room import Room, Target
from scenes.scene import store_scene

INDEX = "benchmark/prepared_80_index.json"
BOX_TOLERANCE_M = 0.001
BUILDERS: dict[str, Callable[[Path, Folder], Assembly]] = {
    "ReplicaCAD": Apartment,
    "iTHOR": ThorSceneReader,
    "RoboTHOR": ThorSceneReader,
    "ArchitecTHOR": ThorSceneReader,
    "ProcTHOR": partial(ThorSceneReader, stage_turn_deg=-90),
}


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
    def __init__(self, folder: Folder, truth_files: dict[str, Path]) -> None:
        self._folder, self._truth_files = folder, truth_files
        self.names: Sequence[str] = tuple(truth_files)

    def load_room(self, name: str, blobs: Blobs) -> Room:
        """Stores the scene only once every box has matched. The targets are the ground truth's own."""
        if (truth_file := self._truth_files.get(name)) is None:
            raise InputError(f"{self._folder.root / INDEX} lists no scene named {name}.")
        try:
            truth = read_json(self._folder.fetch(truth_file), GroundTruth)
            room, assembly = truth.room(name), self._assembly(truth, truth_file)
            objects = assembly.objects(room.targets)
            _check_boxes(room.targets, objects, truth_file)
            scene = store_scene(blobs, stage=assembly.stage(), objects=objects, lighting=assembly.lighting)
        except InputError as error:
            raise InputError(f"Scene {name}: {error}") from error
        return msgspec.structs.replace(room, scene=scene)

    def _assembly(self, truth: GroundTruth, truth_file: Path) -> Assembly:
        if truth.scene_builder not in BUILDERS:
            raise InputError(f"{truth_file} is from {truth.scene_builder}, not one of {', '.join(BUILDERS)}.")
        # The path begins on the authors' machine.
        _, marker, rest = truth.source_file.replace("\\", "/").rpartition("scene_datasets/")
        if not marker:
            raise InputError(
                f"{truth_file} has a source_file outside scene_datasets/: {truth.source_file!r}."
            )
        scene_file = self._folder.follow(f"assets/{marker}{rest}", source=truth_file, start=self._folder.root)
        return BUILDERS[truth.scene_builder](scene_file, self._folder)


def open_dataset(source: Path | Folder, *, batch: str | None = None) -> Dataset:
    """The scenes that the index names, or else those of one batch. The index leaves out `original_10`."""
    folder = source if isinstance(source, Folder) else Folder(source)
    entries = read_json(folder.fetch(folder.root / INDEX), _Index).scenes
    found = folder.find("benchmark", "ground_truth.json")
    if batch is not None:
        entries = _batch(batch, entries, found)
    return Dataset(folder, {entry.name: _truth_file(entry, found, folder.root) for entry in entries})


def _batch(batch: str, indexed: list[_Entry], found: list[Path]) -> list[_Entry]:
    if entries := [entry for entry in indexed if entry.batch == batch]:
        return entries
    try:
        entries = [_Entry(path.parent.name, batch) for path in found if path.parent.parent.name == batch]
    except ValueError as error:
        raise InputError(f"In the batch {batch}, {error}.") from error
    if not entries:
        known = {entry.batch for entry in indexed if entry.batch} | {
            path.parent.parent.name for path in found
        }
        raise InputError(f"The dataset has no batch {batch!r}. Choose from: {', '.join(sorted(known))}.")
    return entries


def _truth_file(entry: _Entry, found: list[Path], folder: Path) -> Path:
    """Searches for the file, because the index's own paths are those of the authors' machine."""
    named = [path for path in found if path.parent.name == entry.name]
    match [path for path in named if path.parent.parent.name == entry.batch] or named:
        case [path]:
            return path
        case []:
            raise InputError(f"There is no {entry.name}/ground_truth.json under {folder / 'benchmark'}.")
        case several:
            raise InputError(f"{entry.name} has several ground truths: {', '.join(map(str, several))}.")


def _check_boxes(targets: Sequence[Target], objects: list[list[Surface]], truth_file: Path) -> None:
    faults = []
    for target, surfaces in zip(targets, objects, strict=True):
        error_m = np.abs(np.subtract(bounds(surfaces), (target.low_m, target.high_m))).max()
        if not error_m <= BOX_TOLERANCE_M:
            faults.append(f"{target.id} by {error_m * 1000:.1f} mm")
    if faults:
        raise InputError(
            f"{len(faults)} of the {len(targets)} boxes in {truth_file} miss their meshes by over "
            f"{BOX_TOLERANCE_M * 1000:g} mm: {', '.join(faults)}."
        )
