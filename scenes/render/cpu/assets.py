"""Shapes and textures in the form that the compiled passes read."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs, Digest
from scenes.render.cpu.records import MESH, TEXTURE, Records
from scenes.render.textures import load_mip_levels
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
    rgba, *smaller = load_mip_levels(blobs, digest)
    levels = [cv2.copyMakeBorder(level, 1, 1, 1, 1, cv2.BORDER_WRAP) for level in (rgba, *smaller)]
    table = np.zeros(1, TEXTURE)
    for index, level in enumerate(levels):
        table["texels"][0, index], table["pitch"][0, index] = level.ctypes.data, level.shape[1]
    table["height"], table["width"] = rgba.shape[:2]
    table["last_level"], table["has_holes"] = len(levels) - 1, not rgba[..., 3].all()
    return _asset(table, levels)


def _asset(table: Records, arrays: list[NDArray[Any]]) -> Asset:
    return Asset([table, *arrays], table.ctypes.data, table.nbytes + sum(array.nbytes for array in arrays))
