"""Finding the tables and the pictures, whether the archives were unpacked into one folder or one each."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scenes.base.errors import InputError

TELLTALE_TABLES = {"sample_data.json", "sample_annotation.json"}
MAX_DEPTH = 3
# These hold millions of files, and never tables.
BULK = {"samples", "sweeps", "maps", "lidarseg", "panoptic", "can_bus"}
EMPTY_TABLE_BYTES = 16


@dataclass(frozen=True)
class Layout:
    tables: Path  # such as v1.0-mini
    samples: list[Path]  # each has a folder of pictures for each camera

    def pictures(self, channel: str) -> dict[str, Path]:
        """By file name. Only what is listed here is ever opened, whatever path a table gives."""
        return {path.name: path for folder in self.samples for path in (folder / channel).glob("*")}


def table_sets(root: Path) -> list[Path]:
    """The folders of nuScenes tables at or below `root`."""
    return [folder for folder, names in _folders(root) if TELLTALE_TABLES & names]


def find_layout(root: Path, version: str | None) -> Layout:
    """`version` names a folder of tables. It is needed only where several have annotations."""
    if not (found := table_sets(root)):
        raise InputError(
            f"{root} has no nuScenes tables, such as v1.0-mini/sample_data.json. Unpack the metadata there."
        )
    names = {path: path.relative_to(root).as_posix() for path in found}
    if version:
        chosen = [path for path in found if version in (names[path], path.name)]
    else:
        chosen = [path for path in found if _is_annotated(path)] or found[:1]
    if len(chosen) != 1:
        raise InputError(f"Choose a set of nuScenes tables with --batch: {', '.join(names.values())}.")
    samples = [folder / "samples" for folder, names in _folders(root) if "samples" in names]
    return Layout(chosen[0], samples or ([root / ".." / "samples"] if chosen == [root] else []))


def _is_annotated(tables: Path) -> bool:
    """The annotations of v1.0-test are withheld."""
    path = tables / "sample_annotation.json"
    return path.is_file() and path.stat().st_size > EMPTY_TABLE_BYTES


def _folders(root: Path) -> Iterator[tuple[Path, set[str]]]:
    """Each with the names in it. Links are followed, as a dataset often lies on another disk."""
    seen = set()
    for name, folders, files in os.walk(root, followlinks=True):
        if (real := (folder := Path(name)).resolve()) not in seen:
            yield folder, {*folders, *files}
        goes_on = real not in seen and len(folder.relative_to(root).parts) < MAX_DEPTH
        folders[:] = sorted(each for each in folders if goes_on and each not in BULK and each[0] != ".")
        seen.add(real)
