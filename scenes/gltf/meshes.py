"""glTF primitives as meshes."""

import math
import re
from typing import Any

import DracoPy
import numpy as np
from numpy.typing import NDArray

from scenes.camera import Floats
from scenes.geometry.shapes import Mesh
from scenes.gltf import schema
from scenes.gltf.container import WIDTHS, Container, as_fractions


class Geometry:
    """One primitive. Only the vertices that its triangles use are read: the rest would widen its box."""

    def __init__(self, file: Container, primitive: schema.Primitive) -> None:
        if primitive.mode < schema.TRIANGLES:
            raise file.unsupported("points or lines")
        self._file, self._primitive = file, primitive
        self._unpacked: dict[str, NDArray[Any]] = {}
        order = None
        if draco := primitive.extensions.draco:
            order = self._unpack(draco)
        elif primitive.indices is not None:
            order = file.array(primitive.indices, "SCALAR")[:, 0]
        self._count = len(self._stored("POSITION", "VEC3"))
        corners = self._corners(np.arange(self._count) if order is None else order)
        if "NORMAL" in primitive.attributes:
            self._kept, self._triangles = np.unique(corners, return_inverse=True)
        else:  # Flat shading: each triangle gets corners of its own.
            self._kept, self._triangles = corners.ravel(), np.arange(corners.size)

    def mesh(self, texture: schema.TextureUse | None, weights: tuple[float, ...]) -> Mesh:
        """The primitive as a mesh, with the one set of texture coordinates that `texture` uses."""
        attributes, positions = self._primitive.attributes, self._morphed("POSITION", weights)
        if "NORMAL" in attributes:
            normals = self._morphed("NORMAL", weights)
        else:
            a, b, c = positions.reshape(-1, 3, 3).transpose(1, 0, 2)
            normals = np.cross(b - a, c - a).repeat(3, axis=0)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(min=1e-300)
        colors = self._values("COLOR_0", "VEC3", "VEC4") if "COLOR_0" in attributes else None
        return Mesh(
            positions=positions.astype(np.float32),
            normals=normals.astype(np.float32),
            uvs=self.uvs(texture).astype(np.float32),
            triangles=self._triangles.reshape(-1, 3).astype(np.uint32),
            colors=None if colors is None else colors[:, :3].astype(np.float32),
        )

    def uvs(self, texture: schema.TextureUse | None) -> Floats:
        """The texture coordinates, with the texture's transform applied."""
        if texture is None:
            return np.zeros((len(self._kept), 2))
        transform = texture.extensions.transform
        name = f"TEXCOORD_{texture.tex_coord if transform.tex_coord is None else transform.tex_coord}"
        # THOR meshes may start at TEXCOORD_1, and the official harness fills the gap with their first set.
        sets = sorted(key for key in self._primitive.attributes if re.fullmatch(r"TEXCOORD_\d", key))
        if not sets:
            uvs = self.uvs(None)  # Viewers give such a mesh the texture's first texel.
        elif name > sets[-1]:
            raise self._file.broken(f"a textured mesh has no {name}")
        else:
            uvs = self._values(name if name in sets else sets[0], "VEC2")
        cos, sin = math.cos(transform.rotation), math.sin(transform.rotation)
        moved: Floats = (uvs * transform.scale) @ np.array([[cos, -sin], [sin, cos]]) + transform.offset
        return moved

    def _morphed(self, name: str, weights: tuple[float, ...]) -> Floats:
        values = self._values(name, "VEC3")
        if any(weights) and len(weights) != len(self._primitive.targets):
            raise self._file.broken("a mesh's weights do not match its morph targets")
        for weight, target in zip(weights, self._primitive.targets, strict=False):
            if weight and name in target:
                self._file.spend(values.nbytes)
                values += weight * self._used(name, self._file.array(target[name], "VEC3"), target[name])
        return values

    def _values(self, name: str, *types: str) -> Floats:
        return self._used(name, self._stored(name, *types), self._primitive.attributes[name])

    def _stored(self, name: str, *types: str) -> NDArray[Any]:
        if (values := self._unpacked.get(name)) is None:
            return self._file.array(self._primitive.attributes[name], *types)
        if values.shape[1] not in [WIDTHS[kind] for kind in types]:
            raise self._file.broken(f"a Draco mesh's {name} is not {' or '.join(types)}")
        return values

    def _used(self, name: str, values: NDArray[Any], accessor: int) -> Floats:
        file = self._file
        if len(values) != self._count:
            raise file.broken("a mesh's attributes differ in length")
        if not np.isfinite(values := values[self._kept]).all():
            raise file.broken(f"a mesh's {name} holds a number that is not finite")
        if file.pick(file.document.accessors, accessor, "accessor").normalized:
            values = as_fractions(values)
        return values.astype(np.float64)

    def _unpack(self, draco: schema.Draco) -> NDArray[Any]:
        data = bytes(self._file.view(draco.buffer_view))
        try:
            mesh = DracoPy.decode(data)
            found = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
            self._unpacked = {name: found[number] for name, number in draco.attributes.items()}
            self._file.spend(sum(values.nbytes for values in self._unpacked.values()))
            return np.ravel(mesh.faces)
        except (DracoPy.FileTypeException, AttributeError, KeyError, MemoryError, ValueError) as error:
            raise self._file.broken(f"buffer view {draco.buffer_view} is not the Draco mesh named") from error

    def _corners(self, order: NDArray[Any]) -> NDArray[np.int64]:
        mode = schema.TRIANGLES if self._primitive.extensions.draco else self._primitive.mode
        if len(order) < 3 or (mode == schema.TRIANGLES and len(order) % 3):
            raise self._file.broken(f"{len(order)} corners do not make whole triangles")
        if order.dtype.kind == "f" or order.min() < 0 or order.max() >= self._count:
            raise self._file.broken("a triangle names a vertex that its mesh lacks")
        order = order.astype(np.int64)
        if mode == schema.TRIANGLES:
            return order.reshape(-1, 3)
        n = np.arange(len(order) - 2)
        places = [n, n + 1 + n % 2, n + 2 - n % 2] if mode == schema.STRIP else [n + 1, n + 2, 0 * n]
        return order[np.column_stack(places)]
