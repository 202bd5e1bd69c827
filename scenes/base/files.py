"""Reading the JSON files that users bring, and writing files that are whole or absent."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

import msgspec

from scenes.base.disk import patiently, require_space
from scenes.base.errors import InputError

T = TypeVar("T")

DRAFT_PREFIX = ".draft-"
SMALL_BYTES = 1 << 20
BUFFER_BYTES = 64 << 10

_scratch: ContextVar[Path | None] = ContextVar("scratch", default=None)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_json(path: Path, shape: type[T]) -> T:
    return parse_json(read_bytes(path), shape, where=path)


def parse_json(data: bytes, shape: type[T], *, where: object, strict: bool = True) -> T:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}.") from error
    return convert(value, shape, where=where, strict=strict)


def convert(value: object, shape: type[T], *, where: object, strict: bool = True) -> T:
    """Unless `strict`, 91.0 and "91" are both the integer 91."""
    try:
        return msgspec.convert(value, shape, strict=strict)
    except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
        raise InputError(f"{where} has the wrong shape: {error}.") from error


def write_atomically(path: Path, data: bytes, *, replace: bool = True, keep_reserve: bool = False) -> None:
    """Readable by its owner alone. Without `replace`, raises FileExistsError if another writer was first."""

    def write() -> None:
        if keep_reserve:
            # A small file may use some of the reserve, so that the disk then counts as full for everyone who
            # asks.
            require_space(path.parent, len(data) if len(data) > SMALL_BYTES else 0)
        _write_atomically(path, [data], replace=replace)

    patiently(write)


def write_in_pieces(path: Path, pieces: Callable[[], Iterable[bytes]]) -> None:
    """`write_atomically` for a large file. `pieces` is called again after a wait for disk space."""
    patiently(lambda: _write_atomically(path, pieces(), replace=True))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. Writes to it need not outlast a crash, so they do not wait for the disk."""
    with tempfile.TemporaryDirectory() as folder:
        before = _scratch.set(Path(folder))
        try:
            yield Path(folder)
        finally:
            _scratch.reset(before)


def _write_atomically(path: Path, pieces: Iterable[bytes], *, replace: bool) -> None:
    if replace and (scratch := _scratch.get()) and path.is_relative_to(scratch):
        with _beside(path, lambda: path.open("wb", buffering=BUFFER_BYTES)) as file:
            file.writelines(pieces)
        return
    descriptor, draft = _beside(path, lambda: tempfile.mkstemp(dir=path.parent, prefix=DRAFT_PREFIX))
    is_left = True
    try:
        with os.fdopen(descriptor, "wb", buffering=BUFFER_BYTES) as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(descriptor)
        (os.replace if replace else os.link)(draft, path)
        is_left = not replace
    finally:
        if is_left:
            Path(draft).unlink(missing_ok=True)


def _beside(path: Path, create: Callable[[], T]) -> T:
    """Creates a file in the folder of `path`, which is made only if that fails, since it is usually there."""
    try:
        return create()
    except (FileNotFoundError, NotADirectoryError):
        path.parent.mkdir(parents=True, exist_ok=True)
        return create()


def write_json(path: Path, value: object) -> None:
    plain = msgspec.to_builtins(value)
    try:  # The standard library indents in Python, several times more slowly.
        text = msgspec.json.format(json.dumps(plain), indent=2)
    except msgspec.DecodeError:  # NaN, an infinity or half a surrogate
        text = json.dumps(plain, indent=2)
    write_atomically(path, f"{text}\n".encode())
