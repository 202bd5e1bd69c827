"""Reads the few files that matter out of a zip, tar or tar.gz. No member is ever written under its name."""

import gzip
import io
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, cast

from benchmark.clients.loose_json import printable
from benchmark.uploads import limits
from benchmark.uploads.limits import TooLargeError, in_megabytes
from scenes.base.errors import InputError

CHUNK_BYTES = 1 << 20
MAX_ZIP_INDEX_BYTES = 200 * limits.MAX_MEMBERS
MAX_TAR_HEADER_BYTES = 2_048 * limits.MAX_MEMBERS
MAX_PAX_FIELDS = 100
LONE_JSON = "responses.json"  # what a JSON file that comes alone is taken for, whatever it is called
JSON_SUFFIXES = (".json", ".jsonl")
ZIP_ENCRYPTED = 1  # a flag bit
# What the three libraries raise for damaged bytes.
DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error, EOFError, OSError, ValueError),
    *(NotImplementedError, RecursionError, OverflowError, IndexError),
)
TOO_MANY = f"The archive lists more than the limit of {limits.MAX_MEMBERS:,} files, or their names are huge."


@dataclass(frozen=True, slots=True)
class _Member:
    name: str
    size_bytes: int
    is_folder: bool
    is_plain_file: bool
    open: Callable[[], IO[bytes] | None]


class _Metered:
    """Limits reads: zipfile and tarfile read an index or header whole, however long it claims to be."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, *, at_once: int, in_all: int) -> None:
        self._file, self._at_once, self._left = file, at_once, in_all
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = CHUNK_BYTES) -> bytes:  # Only a zip's last 64 kB are read without a size.
        data = self._file.read(size if 0 <= size <= self._at_once else self._at_once + 1)
        self._left -= len(data)
        if len(data) > self._at_once or self._left < 0:
            raise TooLargeError(TOO_MANY)
        return data


def read_archive(
    file: IO[bytes], name: str, wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The wanted files, one at a time. A file that is no archive stands for itself, if it is wanted."""
    seen: set[PurePosixPath] = set()
    unpacked_bytes = kept_bytes = 0
    try:
        for count, member in enumerate(_members(file, name, wanted), start=1):
            path = _safe_path(member)
            unpacked_bytes += member.size_bytes
            if count > limits.MAX_MEMBERS:
                raise TooLargeError(TOO_MANY)
            _check_size("The archive unpacks to", unpacked_bytes, limits.MAX_UNPACKED_BYTES)
            if member.is_folder or not wanted(path):
                continue
            if path in seen:
                raise InputError(f"The archive holds {path} twice. Pack the run afresh.")
            seen.add(path)
            if len(seen) > limits.MAX_KEPT_FILES:
                raise TooLargeError(f"The run has more than the limit of {limits.MAX_KEPT_FILES:,} records.")
            kept_bytes += member.size_bytes
            _check_size(f"{path} is", member.size_bytes, limits.MAX_FILE_BYTES)
            _check_size("Without its pictures, the run is", kept_bytes, limits.MAX_KEPT_BYTES)
            content = cast(IO[bytes], member.open())
            yield path, b"".join(iter(partial(content.read, CHUNK_BYTES), b""))
    except InputError:
        raise
    except DAMAGE as error:
        said = printable(str(error), 200)
        raise InputError(f"The archive is damaged or incomplete ({said}). Pack the run afresh.") from error


def _check_size(what: str, size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise TooLargeError(f"{what} more than the limit of {in_megabytes(limit_bytes)}.")


def _safe_path(member: _Member) -> PurePosixPath:
    if len(member.name) > limits.MAX_PATH_LENGTH:
        raise TooLargeError(f"A path is longer than the limit of {limits.MAX_PATH_LENGTH:,} characters.")
    # PowerShell writes backslashes.
    name = "".join(c if c.isprintable() else "?" for c in member.name).replace("\\", "/")
    path = PurePosixPath(name)
    if ".." in path.parts or (re.match(r"/|[A-Za-z]:/", name) and not member.is_folder):
        raise InputError(f"The path {name} leads out of the archive. Pack the run from its own folder.")
    if not (member.is_plain_file or member.is_folder) or member.size_bytes < 0:
        raise InputError(f"{name} is a link or a special file. An archive may hold only files and folders.")
    return path


def _members(file: IO[bytes], name: str, wanted: Callable[[PurePosixPath], bool]) -> Iterator[_Member]:
    size_bytes = file.seek(0, io.SEEK_END)
    file.seek(0)
    head = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    if head.startswith(b"\x1f\x8b"):
        unpacked = gzip.GzipFile(fileobj=file, mode="rb")
        if not (name := name.removesuffix(".gz")).lower().endswith(JSON_SUFFIXES):
            return _tar_members(unpacked)
        data = unpacked.read(limits.MAX_FILE_BYTES + 1)
        file, size_bytes, head = io.BytesIO(data), len(data), b""
    if head[257:262] == b"ustar":
        return _tar_members(file)
    if head.startswith(b"PK"):
        return _zip_members(file, size_bytes)
    for known_as in [name, LONE_JSON] if name.lower().endswith(JSON_SUFFIXES) else [name]:
        if wanted(PurePosixPath(known_as)):
            return iter([_Member(known_as, size_bytes, False, True, lambda: file)])
    raise InputError(f"{printable(name, 200) or 'The file'} is not a zip, tar or tar.gz archive.")


def _zip_members(file: IO[bytes], size_bytes: int) -> Iterator[_Member]:
    # Members may overlap, so that a small file is read many times over.
    metered = _Metered(file, at_once=MAX_ZIP_INDEX_BYTES, in_all=2 * size_bytes + CHUNK_BYTES)

    def open_member(info: zipfile.ZipInfo) -> IO[bytes]:
        if info.flag_bits & ZIP_ENCRYPTED:
            raise InputError("The zip has a password. Pack the run without one.")
        # zipfile unpacks other methods with no bound on their output.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The zip uses an unusual compression method. Use the default, Deflate.")
        return archive.open(info)

    with zipfile.ZipFile(cast(IO[bytes], metered)) as archive:
        if len(archive.infolist()) > limits.MAX_MEMBERS:
            raise TooLargeError(TOO_MANY)
        for info in archive.infolist():
            is_folder = info.filename.endswith(("/", "\\"))
            is_plain = not stat.S_ISLNK(info.external_attr >> 16)
            yield _Member(info.filename, info.file_size, is_folder, is_plain, partial(open_member, info))


def _tar_members(file: IO[bytes] | gzip.GzipFile) -> Iterator[_Member]:
    metered = _Metered(file, at_once=2 * CHUNK_BYTES, in_all=limits.MAX_KEPT_BYTES + MAX_TAR_HEADER_BYTES)
    with tarfile.TarFile(fileobj=cast(IO[bytes], metered)) as archive:
        while info := archive.next():
            # tarfile keeps every header in this undocumented list. Only Python 3.13 can turn that off.
            vars(archive)["members"].clear()
            if len(archive.pax_headers) > MAX_PAX_FIELDS:
                raise TooLargeError(TOO_MANY)
            is_plain = info.isfile() and not info.issparse()
            yield _Member(info.name, info.size, info.isdir(), is_plain, partial(archive.extractfile, info))
    # tarfile takes a cut or damaged header for the end, which would silently drop scenes.
    if metered.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise EOFError("it has no end mark")
    while metered.read(CHUNK_BYTES):  # gzip checks its sum at the very end
        pass
