"""Shapes and textures in the form that the compiled passes read."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs, Digest
from scenes.geometry.shapes import Mesh
from scenes.render.cpu.clusters import clustered
from scenes.render.cpu.records import MESH, TEXTURE, VERTEX_FLOATS, Records, aligned_zeros
from scenes.render.textures import load_mip_levels
from scenes.scene import load_shape


@dataclass(frozen=True)
class PackedAsset:
    """`address` is that of the first array, a table that holds the addresses of the others."""

    arrays: list[NDArray[Any]]
    address: int
    nbytes: int


def shape_asset(blobs: Blobs, digest: Digest) -> PackedAsset:
    meshes = load_shape(blobs, digest)
    table, arrays = np.zeros(len(meshes), MESH), []
    for record, mesh in zip(table, meshes, strict=True):
        packets, boxes = clustered(mesh)
        record["packet_count"] = len(packets)
        own = {"vertices": _vertices(mesh), "packets": packets, "boxes": boxes}
        for name, rows in [("triangles", mesh.triangles), ("colors", mesh.colors)]:
            if rows is not None:  # With an element to spare, which is read along with the last row.
                own[name] = np.append(rows, rows.dtype.type(0))
        for name, array in own.items():
            record[name] = array.ctypes.data
            arrays.append(array)
    return _asset(table, arrays)


def _vertices(mesh: Mesh) -> Records:
    rows = aligned_zeros(len(mesh.positions) * VERTEX_FLOATS, np.float32).reshape(-1, VERTEX_FLOATS)
    return np.concatenate([mesh.positions, mesh.uvs[:, :1], mesh.normals, mesh.uvs[:, 1:]], axis=1, out=rows)


def texture_asset(blobs: Blobs, digest: Digest) -> PackedAsset:
    rgba, *smaller = load_mip_levels(blobs, digest)
    levels = [cv2.copyMakeBorder(level, 1, 1, 1, 1, cv2.BORDER_WRAP).ravel() for level in (rgba, *smaller)]
    table, texels = np.zeros(1, TEXTURE), np.concatenate(levels)
    table["texels"] = texels.ctypes.data
    table["first_texel"][0, 1 : len(levels)] = np.cumsum([len(level) // 4 for level in levels[:-1]])
    table["height"], table["width"] = rgba.shape[:2]
    table["last_level"], table["has_holes"] = len(levels) - 1, not rgba[..., 3].all()
    return _asset(table, [texels])


def _asset(table: Records, arrays: list[NDArray[Any]]) -> PackedAsset:
    return PackedAsset(
        [table, *arrays], table.ctypes.data, table.nbytes + sum(array.nbytes for array in arrays)
    )
