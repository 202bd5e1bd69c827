"""Shapes and textures in the form that the compiled passes read."""

import io
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenes.blobs import Blobs, Digest
from scenes.geometry import MAX_TEXTURE_PX
from scenes.render.cpu.records import MESH, TEXTURE, Records
from scenes.render.cpu.srgb import BYTE_OF_WORD, WORD_OF_BYTE
from scenes.scene import load_shape


@dataclass(frozen=True)
class Asset:
    """`address` is that of the first array, a table that holds the addresses of the others."""

    arrays: list[NDArray[Any]]
    address: int
    nbytes: int


def shape_asset(blobs: Blobs, digest: Digest) -> Asset:
    meshes = load_shape(blobs, digest)
    table, arrays = np.zeros(len(meshes), MESH), []
    for record, mesh in zip(table, meshes, strict=True):
        record["vertex_count"], record["triangle_count"] = len(mesh.positions), len(mesh.triangles)
        for name in ("positions", "normals", "uvs", "triangles", "colors"):
            if (array := getattr(mesh, name)) is not None:
                record[name] = array.ctypes.data
                arrays.append(array)
    return _asset(table, arrays)


def texture_asset(blobs: Blobs, digest: Digest) -> Asset:
    with Image.open(io.BytesIO(blobs.get(digest)), formats=["PNG", "JPEG"]) as image:
        if max(image.size) > MAX_TEXTURE_PX:
            raise ValueError(f"Texture {digest} is over {MAX_TEXTURE_PX} pixels a side.")
        rgba = np.asarray(image.convert("RGBA"))
    levels = [cv2.copyMakeBorder(level, 1, 1, 1, 1, cv2.BORDER_WRAP) for level in _mip_levels(rgba)]
    table = np.zeros(1, TEXTURE)
    for index, level in enumerate(levels):
        table["texels"][0, index], table["pitch"][0, index] = level.ctypes.data, level.shape[1]
    table["height"], table["width"] = rgba.shape[:2]
    table["last_level"], table["has_holes"] = len(levels) - 1, not rgba[..., 3].all()
    return _asset(table, levels)


def _mip_levels(rgba: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """Halved down to one texel, averaging light rather than its encoding."""
    levels, linear = [rgba], cv2.LUT(rgba, WORD_OF_BYTE)
    while max(linear.shape[:2]) > 1:
        size = (max(linear.shape[1] // 2, 1), max(linear.shape[0] // 2, 1))
        linear = cv2.resize(linear, size, interpolation=cv2.INTER_AREA)
        levels.append(BYTE_OF_WORD.take(np.asarray(linear, np.uint16)))
    return levels


def _asset(table: Records, arrays: list[NDArray[Any]]) -> Asset:
    return Asset([table, *arrays], table.ctypes.data, table.nbytes + sum(array.nbytes for array in arrays))
