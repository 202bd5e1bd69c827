"""A .gltf or .glb file: its document, and the bytes and arrays that the document points to."""

import base64
import json
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

import meshopt
import msgspec
import numpy as np
from numpy.typing import NDArray

from scenes.base.errors import InputError
from scenes.base.files import read_bytes
from scenes.datasets.paths import Folder
from scenes.gltf.limits import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from scenes.gltf.schema import BufferView, Document, Meshopt

T = TypeVar("T")

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
LFS_POINTER = b"version https://git-lfs"


class Container:
    def __init__(self, path: Path, folder: Folder) -> None:
        self.path, self._folder, self._spent_bytes = path, folder, 0
        data = _read(path)
        try:
            text, self._binary = _chunks(data) if data.startswith(b"glTF") else (data, memoryview(b""))
            if len(text) > MAX_DOCUMENT_BYTES:
                raise self.too_large(f"{MAX_DOCUMENT_BYTES >> 20} MiB of JSON")
            self.document = msgspec.convert(json.loads(text), Document)
        except (ValueError, RecursionError, struct.error, msgspec.ValidationError) as error:
            raise InputError(f"{path} is not a glTF 2.0 file: {error}.") from error
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._arrays: dict[int, NDArray[Any]] = {}

    def broken(self, cause: str) -> InputError:
        return InputError(f"{self.path} is broken: {cause}.")

    def unsupported(self, feature: str) -> InputError:
        return InputError(f"{self.path} uses {feature}, which Scout cannot draw.")

    def too_large(self, limit: str) -> InputError:
        return InputError(f"{self.path} is too large: it holds more than {limit}.")

    def spend(self, size_bytes: int) -> None:
        self._spent_bytes += size_bytes
        if self._spent_bytes > MAX_UNPACKED_BYTES:
            raise self.too_large(f"{MAX_UNPACKED_BYTES >> 20} MiB of data once unpacked")

    def pick(self, items: Sequence[T], index: int, kind: str) -> T:
        if index >= len(items):
            raise self.broken(f"it refers to {kind} {index} and has only {len(items)}")
        return items[index]

    def fetch(self, uri: str) -> bytes:
        if not uri.startswith("data:"):
            return _read(self._folder.follow(unquote(uri), source=self.path))
        try:
            return base64.b64decode(uri.partition(";base64,")[2])
        except ValueError as error:
            raise self.broken(f"a data URI is not Base64 ({error})") from error

    def view(self, index: int) -> memoryview:
        if index not in self._views:
            view = self.pick(self.document.buffer_views, index, "buffer view")
            packed = view.extensions.meshopt or view.extensions.ratified_meshopt
            self._views[index] = self._unpack(index, packed) if packed else self._slice(index, view)
        return self._views[index]

    def array(self, index: int, *types: str) -> NDArray[Any]:
        """An accessor's values as (count, width).

        It must have one of the given types. Integers stay as stored.
        """
        accessor = self.pick(self.document.accessors, index, "accessor")
        if accessor.type not in types:
            raise self.broken(f"accessor {index} is {accessor.type} where {' or '.join(types)} is needed")
        if index not in self._arrays:
            self._arrays[index] = self._decode(index)
        return self._arrays[index]

    def _slice(self, index: int, view: BufferView | Meshopt) -> memoryview:
        if view.buffer not in self._buffers:
            uri = self.pick(self.document.buffers, view.buffer, "buffer").uri
            self._buffers[view.buffer] = self._binary if uri is None else memoryview(self.fetch(uri))
            self.spend(len(self._buffers[view.buffer]))
        data = self._buffers[view.buffer][view.byte_offset :][: view.byte_length]
        if len(data) < view.byte_length:
            raise self.broken(f"buffer view {index} runs past the end of its buffer")
        return data

    def _unpack(self, index: int, packed: Meshopt) -> memoryview:
        self.spend(packed.count * packed.byte_stride)
        data = bytes(self._slice(index, packed))
        try:
            rows = meshopt.decode_gltf_buffer(
                data, packed.count, packed.byte_stride, packed.mode, packed.filter
            )
        except (ValueError, RuntimeError) as error:
            raise self.broken(f"buffer view {index} is not meshopt data ({error})") from error
        return memoryview(rows.tobytes())

    def _decode(self, index: int) -> NDArray[Any]:
        accessor = self.document.accessors[index]
        dtype, width = COMPONENTS[accessor.component_type], WIDTHS[accessor.type]
        self.spend(accessor.count * width * np.dtype(dtype).itemsize)
        if accessor.buffer_view is None:
            values = np.zeros((accessor.count, width), dtype)
        else:
            values = self._rows(accessor.buffer_view, accessor.byte_offset, dtype, (accessor.count, width))
        if sparse := accessor.sparse:
            at, new = sparse.indices, sparse.values
            places = self._rows(
                at.buffer_view, at.byte_offset, COMPONENTS[at.component_type], (sparse.count, 1)
            )
            if places.max() >= accessor.count:
                raise self.broken(f"sparse accessor {index} replaces a value that it lacks")
            values[places[:, 0]] = self._rows(new.buffer_view, new.byte_offset, dtype, (sparse.count, width))
        return values

    def _rows(self, view: int, offset: int, dtype: str, shape: tuple[int, int]) -> NDArray[Any]:
        data, size = self.view(view), np.dtype(dtype).itemsize
        stride = self.document.buffer_views[view].byte_stride or shape[1] * size
        if offset + (shape[0] - 1) * stride + shape[1] * size > len(data):
            raise self.broken(f"an accessor runs past the end of buffer view {view}")
        return np.ndarray(shape, dtype, data, offset, (stride, size)).copy()


def as_fractions(values: NDArray[Any]) -> NDArray[Any]:
    """What the integers of a normalised accessor stand for."""
    return values if values.dtype.kind == "f" else np.maximum(values / np.iinfo(values.dtype).max, -1.0)


def _read(path: Path) -> bytes:
    with suppress(OSError):  # `read_bytes` will report the error.
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is too large: a file may have {MAX_FILE_BYTES >> 20} MiB at most.")
    if (data := read_bytes(path)).startswith(LFS_POINTER):
        raise InputError(f"{path} is a Git LFS pointer, not the file itself. `git lfs pull` fetches it.")
    return data


def _chunks(glb: bytes) -> tuple[bytes, memoryview]:
    """The JSON chunk and the binary one, which may be absent."""
    version, total_length, text_length = struct.unpack_from("<3I", glb, 4)
    if version != 2:
        raise ValueError(f"its header says version {version}")
    if len(glb) < total_length:
        raise ValueError(f"it is cut short at {len(glb)} of {total_length} bytes")
    return glb[20 : 20 + text_length], memoryview(glb)[28 + text_length :]
