"""A run's files, wherever they lie: in a folder, in an archive, or among a site's blobs."""

import io
import json
import math
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self, TypeVar

from benchmark.clients.loose_json import MAX_DEPTH, MAX_VALUES, count_values, is_tidy
from benchmark.uploads.archive import read_archive
from benchmark.uploads.limits import (
    MAX_FILE_VALUES,
    MAX_LINE_LENGTH,
    MAX_TRACE_VALUES,
    TooLargeError,
    in_megabytes,
)
from scenes.base.errors import InputError
from scenes.base.files import convert, read_bytes
from scenes.blobs import Blobs, Digest

T = TypeVar("T")

# Folders in which systems and editors keep copies under the files' own names.
LITTER = frozenset({"__MACOSX", ".AppleDouble", "$RECYCLE.BIN", ".Trashes", ".ipynb_checkpoints", ".git"})
PACKING_LEVEL = 1
# From one comma or opening bracket outside a string to the next. It never fails, so it takes linear time.
_UP_TO_A_VALUE = re.compile(r"""(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+"?)*+(?:[,\[{]|\Z)""", re.DOTALL)
_ESCAPED_MARKS = ("\\u002", "\\u005", "\\u007")  # Among them are the comma and the brackets.


class RunFiles:
    """`patterns` name the files that matter, as a track's `upload_files` do. No other is opened."""

    def __init__(self, loaders: Mapping[PurePosixPath, Callable[[], bytes]]) -> None:
        self._loaders = loaders

    @classmethod
    def at(cls, path: Path, patterns: Collection[str]) -> Self:
        """A folder or an archive on this machine."""
        if path.is_file():
            with path.open("rb") as file:
                packed = dict(_packed(file, path.name, patterns))
            return cls({name: partial(zlib.decompress, data) for name, data in packed.items()})
        if not path.is_dir():
            raise InputError(f"{path} is not a folder or an archive.")
        folder = path.resolve()
        found = [file for file in _walk(folder, set()) if _is_wanted(patterns, file.relative_to(folder))]
        if found and all(
            file.parent == folder for file in found
        ):  # One episode: its run's settings lie above.
            found += [file for file in folder.parent.glob("scout_*") if _is_wanted(patterns, Path(file.name))]
        return cls({PurePosixPath(file): partial(read_bytes, file) for file in found})

    @classmethod
    def stored(cls, blobs: Blobs, digests: Mapping[str, Digest]) -> Self:
        """The inverse of `store_archive`."""

        def load(digest: Digest) -> bytes:
            return zlib.decompress(blobs.get(digest))

        return cls({PurePosixPath(path): partial(load, digest) for path, digest in digests.items()})

    def __contains__(self, path: PurePosixPath) -> bool:
        return path in self._loaders

    def paths(self) -> list[PurePosixPath]:
        return sorted(self._loaders)

    def episode_folders(self, markers: Collection[str]) -> dict[str, PurePosixPath]:
        """By name, the folders that hold any of `markers`. They must lie side by side."""
        folders = sorted({path.parent for path in self._loaders if path.name in markers})
        if any(not folder.name for folder in folders):
            raise InputError(
                "An episode's files must be in a folder that is named after its scene. "
                "Pack the run's folder, or the scene's, rather than the files inside."
            )
        if others := [folder for folder in folders if folder.parent != folders[0].parent]:
            raise InputError(f"There is more than one run here: see {folders[0]} and {others[0]}.")
        return {folder.name: folder for folder in folders}

    def json(self, path: PurePosixPath, shape: type[T]) -> T:
        if path not in self:
            raise InputError(f"{path} is missing.")
        text = self.text(path).read(MAX_LINE_LENGTH + 1)
        check_values(text, path)
        try:
            return convert(_parse(text, str(path)), shape, where=path)
        except json.JSONDecodeError as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from error

    def json_lines(self, path: PurePosixPath) -> Iterator[tuple[int, Any]]:
        """Each value with its line number. A last line that a crash cut off is left out."""
        records, total = _records(self.text(path)), 0
        for number, text in records:
            # Strings count too, since a call's arguments are JSON inside one.
            count = count_values(text) + sum(map(text.count, _ESCAPED_MARKS))
            if count > MAX_VALUES:
                raise _too_many_values(f"Line {number} of {path}", MAX_VALUES)
            if (total := total + count) > MAX_TRACE_VALUES:
                raise _too_many_values(path, MAX_TRACE_VALUES)
            try:
                yield number, _parse(text, f"Line {number} of {path}")
            except json.JSONDecodeError as error:
                was_ended = error.msg == "Extra data" or text.rstrip(" \t").endswith("}\n")
                if was_ended or next(records, None):
                    raise InputError(
                        f"Line {number} of {path} is not valid JSON: {error.msg}. A line holds one object."
                    ) from error

    def pack(
        self, into: IO[bytes], progress: Callable[[Sequence[PurePosixPath]], Iterable[PurePosixPath]] = iter
    ) -> None:
        """Writes the run as a zip, under one folder, so that it says nothing of where the run lay."""
        root = PurePosixPath(os.path.commonpath([path.parent for path in self._loaders]))
        with zipfile.ZipFile(into, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in progress(self.paths()):
                archive.writestr(str(path.relative_to(root.parent)), self._loaders[path]())

    def text(self, path: PurePosixPath) -> IO[str]:
        data = self._loaders[path]()
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="replace")


def check_values(text: str, where: object) -> None:
    """Call it before a whole file is parsed. The commas of prose do not count."""
    if count_values(text) > MAX_FILE_VALUES and any(
        islice(_UP_TO_A_VALUE.finditer(text), MAX_FILE_VALUES, None)
    ):
        raise _too_many_values(where, MAX_FILE_VALUES)


def _too_many_values(where: object, limit: int) -> TooLargeError:
    return TooLargeError(f"{where} has more than the limit of {limit:,} JSON values.")


def store_archive(
    file: IO[bytes], name: str, patterns: Collection[str], blobs: Blobs, *, mark: bytes = b""
) -> dict[str, Digest]:
    """Appends `mark` to each compressed file, where zlib ignores it. Different marks share no blob."""
    return {str(path): blobs.put(data + mark) for path, data in _packed(file, name, patterns)}


def _packed(file: IO[bytes], name: str, patterns: Collection[str]) -> Iterator[tuple[PurePosixPath, bytes]]:
    for path, data in read_archive(file, name, partial(_is_wanted, patterns)):
        yield path, zlib.compress(data, PACKING_LEVEL)


def _is_wanted(patterns: Collection[str], path: PurePosixPath | Path) -> bool:
    return not path.name.startswith("._") and any(map(path.match, patterns)) and LITTER.isdisjoint(path.parts)


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follows links, since people gather a run's scenes with them."""
    if (real := folder.resolve()) not in visited:
        visited.add(real)
        for entry in sorted(os.scandir(folder), key=os.DirEntry.is_symlink):
            if entry.is_dir():
                yield from _walk(Path(entry), visited)
            elif not entry.name.endswith((".png", ".jpg")):  # nearly all of them, and slow to match
                yield Path(entry)


def _records(lines: IO[str]) -> Iterator[tuple[int, str]]:
    """A record is a line or, as `jq` and formatters write it, the lines from a lone brace to its mate."""
    spread: list[str] = []
    first = length = 0
    for number, line in enumerate(iter(partial(lines.readline, MAX_LINE_LENGTH + 1), ""), start=1):
        if spread or line.rstrip() == "{":
            first, length = (first, length + len(line)) if spread else (number, len(line))
            spread.append(line)
            if line.rstrip() == "}" or length > MAX_LINE_LENGTH:
                yield first, "".join(spread)
                spread = []
        elif not line.isspace():
            yield number, line
    if spread:
        yield first, "".join(spread)


def _parse(text: str, where: str) -> Any:
    if len(text) > MAX_LINE_LENGTH:
        raise TooLargeError(f"{where} is longer than the limit of {in_megabytes(MAX_LINE_LENGTH)}.")
    with suppress(RecursionError):
        value = _DECODER.decode(text)
        if text.count("[") + text.count("{") <= MAX_DEPTH or is_tidy(value):
            return value
    raise InputError(f"{where} is nested deeper than the limit of {MAX_DEPTH}.")


def _number(written: str) -> float | None:
    """Reads a number, or None for one that is not finite, which other libraries and databases refuse."""
    return value if math.isfinite(value := float(written)) else None


def _integer(digits: str) -> float | None:
    return int(digits) if len(digits) < 19 else _number(digits)


_DECODER = json.JSONDecoder(parse_constant=_number, parse_float=_number, parse_int=_integer)
