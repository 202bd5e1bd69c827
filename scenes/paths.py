"""Following a reference from one file of a dataset to another."""

import os
from pathlib import Path

from scenes.errors import InputError


def follow(reference: str, *, source: Path, root: Path, start: Path | None = None) -> Path:
    """The file that `source` names, from `start` or else from its own folder. It must lie under `root`.

    Symbolic links count as where they lie, since a Hugging Face download is made of links into its cache.
    """
    path = _absolute((start or source.parent) / reference.replace("\\", "/"))
    if not reference.isprintable() or not path.is_relative_to(_absolute(root)):
        raise InputError(f"{source} refers to {reference!r}, which is outside {root}.")
    return path


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
