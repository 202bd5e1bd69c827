"""Carrying on with an import that was stopped."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from benchmark.dialogue import Json
from scenes.base.files import read_json, write_json
from scenes.blobs import Digest, digest_of
from scenes.datasets.paths import Folder


class _Done(msgspec.Struct):
    task: Digest
    inputs: dict[str, str]  # the version of each file that it was made from


class Resumption:
    """A task that an earlier try finished is reused, unless a file that it was made from has changed."""

    def __init__(self, folder: Folder, track: str, options: Json) -> None:
        self._folder = folder
        # Not the split's name, so that an import whose name was refused need not be repeated.
        self.key = digest_of(msgspec.json.encode([str(folder.root), track, options], order="sorted"))[:16]
        self.reused = 0

    def once(self, name: str, store: Callable[[str], Digest], *, notes: Path) -> Digest:
        note = notes / f"{digest_of(name.encode())}.json"
        if note.exists():
            done = read_json(note, _Done)
            if done.inputs and all(self._folder.version(file) == was for file, was in done.inputs.items()):
                self.reused += 1
                return done.task
        self._folder.fetched.clear()
        task = store(name)
        write_json(note, _Done(task, self._folder.fetched))
        return task
