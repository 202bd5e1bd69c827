"""A .gltf or .glb file: its document, and the bytes and arrays that the document points to."""

import base64
import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

import msgspec
import numpy as np
from numpy.typing import NDArray

from scenes.errors import InputError
from scenes.files import read_bytes
from scenes.gltf.schema import Document
from scenes.paths import follow

T = TypeVar("T")

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


class Container:
    def __init__(self, path: Path, root: Path) -> None:
        self.path, self._root = path, root
        data = read_bytes(path)
        try:
            text, self._binary = _chunks(data) if data.startswith(b"glTF") else (data, b"")
            self.document = msgspec.convert(json.loads(text), Document)
        except (ValueError, RecursionError, struct.error, msgspec.ValidationError) as error:
            raise InputError(f"{path} is not a glTF 2.0 file: {error}.") from error
        self._buffers: dict[int, bytes] = {}

    def broken(self, cause: str) -> InputError:
        return InputError(f"{self.path} is broken: {cause}.")

    def unsupported(self, feature: str) -> InputError:
        return InputError(f"{self.path} uses {feature}, which Scout cannot draw.")

    def pick(self, items: Sequence[T], index: int, kind: str) -> T:
        if index >= len(items):
            raise self.broken(f"it refers to {kind} {index} and has only {len(items)}")
        return items[index]

    def fetch(self, uri: str) -> bytes:
        if not uri.startswith("data:"):
            return read_bytes(follow(unquote(uri), source=self.path, root=self._root))
        try:
            return base64.b64decode(uri.partition(";base64,")[2])
        except ValueError as error:
            raise self.broken(f"a data URI is not Base64 ({error})") from error

    def view(self, index: int) -> memoryview:
        view = self.pick(self.document.buffer_views, index, "buffer view")
        if view.buffer not in self._buffers:
            uri = self.pick(self.document.buffers, view.buffer, "buffer").uri
            self._buffers[view.buffer] = self._binary if uri is None else self.fetch(uri)
        data = memoryview(self._buffers[view.buffer])[view.byte_offset :][: view.byte_length]
        if len(data) < view.byte_length:
            raise self.broken(f"buffer view {index} runs past the end of its buffer")
        return data

    def array(self, index: int, *types: str) -> NDArray[Any]:
        """An accessor, which must be of one of the types, as (count, width)."""
        accessor = self.pick(self.document.accessors, index, "accessor")
        if accessor.type not in types:
            raise self.broken(f"accessor {index} is {accessor.type} where {' or '.join(types)} is needed")
        dtype, width = COMPONENTS[accessor.component_type], WIDTHS[accessor.type]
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
        if accessor.normalized and values.dtype.kind != "f":
            values = np.maximum(values / np.iinfo(values.dtype).max, -1.0)
        return values

    def _rows(self, view: int, offset: int, dtype: str, shape: tuple[int, int]) -> NDArray[Any]:
        data, size = self.view(view), np.dtype(dtype).itemsize
        stride = self.document.buffer_views[view].byte_stride or shape[1] * size
        if offset + (shape[0] - 1) * stride + shape[1] * size > len(data):
            raise self.broken(f"an accessor runs past the end of buffer view {view}")
        return np.ndarray(shape, dtype, data, offset, (stride, size)).copy()


def _chunks(glb: bytes) -> tuple[bytes, bytes]:
    """The JSON chunk and the binary one, which may be absent."""
    version, total_length, text_length = struct.unpack_from("<3I", glb, 4)
    if version != 2:
        raise ValueError(f"its header says version {version}")
    if len(glb) < total_length:
        raise ValueError(f"it is cut short at {len(glb)} of {total_length} bytes")
    return glb[20 : 20 + text_length], glb[28 + text_length :]
