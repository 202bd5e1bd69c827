"""A dataset's files, and following a path that one of them gives to another."""

import os
from collections.abc import Iterable
from pathlib import Path

from scenes.base.errors import InputError


class Folder:
    """Readers reach every file through `fetch` or `follow`, so a subclass can download on first use."""

    def __init__(self, root: Path) -> None:
        self.root = _absolute(root)
        self.fetched: dict[str, str] = {}  # the `version` of each file that was asked for, by relative name

    def find(self, under: str, pattern: str) -> list[Path]:
        """The files at any depth below `under` whose names match. They may not have been fetched yet."""
        return sorted((self.root / under).rglob(pattern))

    def version(self, name: str) -> str:
        """Changes whenever the file does. It is empty if there is no such file."""
        try:
            status = (self.root / name).stat()
        except OSError:
            return ""
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

    def fetch(self, path: Path) -> Path:
        name = self.name_of(path)
        self.fetched[name] = self.version(name)
        return path

    def prefetch(self, paths: Iterable[Path]) -> None:
        """A hint that these will be fetched."""

    def locate(self, given_path: str, *, source: Path, start: Path | None = None) -> Path:
        """The file that `source` names, from `start` or else from its own folder. It must lie in this one.

        Symbolic links count as where they lie, since a Hugging Face cache is made of links.
        """
        path = _absolute((start or source.parent) / given_path.replace("\\", "/"))
        if not given_path.isprintable() or not path.is_relative_to(self.root):
            raise InputError(f"{source} refers to {given_path!r}, which is outside {self.root}.")
        return path

    def follow(self, given_path: str, *, source: Path, start: Path | None = None) -> Path:
        return self.fetch(self.locate(given_path, source=source, start=start))

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
