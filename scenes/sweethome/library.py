"""A `.sh3f` file: a zip of OBJ models with a catalogue, in centimetres with y up."""

import os
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import javaproperties
import numpy as np

from scenes.base.errors import InputError
from scenes.geometry.shapes import Surface
from scenes.sweethome import wavefront
from scenes.sweethome.labels import SOURCES

FOLDER_VARIABLE = "SCOUT_FURNITURE_DIR"
_DEBIAN_FOLDER = "/usr/share/sweethome3d/furniture"
_ADVICE = f"Install Debian's sweethome3d-furniture, or set {FOLDER_VARIABLE} to a folder of its .sh3f files."
_TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def _folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or _DEBIAN_FOLDER).expanduser()


def installed_libraries() -> list[str]:
    """The names of the installed libraries that Scout has labels for. There must be at least one."""
    if not (names := [name for name in SOURCES if (_folder() / f"{name}.sh3f").is_file()]):
        raise InputError(f"There is no furniture library in {_folder()}. {_ADVICE}")
    return names


def library_path(name: str) -> Path:
    if name not in SOURCES:
        raise InputError(f"There is no furniture library named {name!r}. Choose from: {', '.join(SOURCES)}.")
    if not (path := _folder() / f"{name}.sh3f").is_file():
        raise InputError(f"These rooms need the furniture library {path}, which is missing. {_ADVICE}")
    return path


class Library:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._reading("its catalogue"):
            self._archive = zipfile.ZipFile(path)
            catalogue = javaproperties.loads(self._archive.read("PluginFurnitureCatalog.properties"))
        self._files = set(self._archive.namelist())
        numbered: dict[str, dict[str, str]] = {}
        for key, value in catalogue.items():
            field, _, number = key.partition("#")
            if number:
                numbered.setdefault(number, {})[field] = value.strip()
        self._entries = {entry.get("id"): entry for entry in numbered.values()}

    def entry(self, model_id: str) -> dict[str, str]:
        if model_id not in self._entries:
            raise InputError(f"The furniture library {self._path} has no model {model_id!r}. {_ADVICE}")
        return self._entries[model_id]

    def surfaces(self, model_id: str) -> list[Surface]:
        """A model at its listed size in metres, with z up and its front to -y."""
        entry = self.entry(model_id)
        with self._reading(model_id):
            model = self._wavefront(entry["model"].lstrip("/"))
            turn = np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float).reshape(3, 3)
            points = model.points @ (_TO_Z_UP @ turn).T
            size_m = np.array([entry[side] for side in ("width", "depth", "height")], float) / 100
            extents = np.ptp(points[model.corners[..., 0].ravel()], axis=0)
            sized = replace(model, points=points * size_m / np.maximum(extents, 1e-9))
            if not (surfaces := list(sized.surfaces())):
                raise ValueError("it has nothing to draw")
            return surfaces

    def _wavefront(self, name: str) -> wavefront.Wavefront:
        def picture(relative: str) -> bytes | None:
            # Some materials name a file on their author's own disk, and are drawn in their plain colour.
            path = posixpath.join(posixpath.dirname(name), relative)
            return self._archive.read(path) if relative and path in self._files else None

        obj, mtl = (self._archive.read(file).decode("latin-1") for file in (name, f"{name[:-4]}.mtl"))
        return wavefront.parse(obj, mtl, picture)

    @contextmanager
    def _reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except (OSError, zipfile.BadZipFile, zlib.error, LookupError, ValueError) as error:
            raise InputError(f"Cannot read {what} in the furniture library {self._path}: {error}") from None
