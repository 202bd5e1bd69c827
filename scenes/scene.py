"""The stored form of a scene: a MessagePack blob that names its shapes and textures by hash.

A shape is all the meshes of one object, in their own axes. It is one blob because every new blob costs a
sync to disk, and a room has hundreds of meshes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest
from scenes.camera import Vector
from scenes.geometry.lighting import Lighting
from scenes.geometry.shapes import Mesh, Surface, Wrap

FORMAT = 1


class Part(msgspec.Struct, frozen=True):
    """A `Surface` as stored."""

    object_id: int
    shape: Digest
    mesh: int  # its place in the shape
    transform: tuple[float, ...]  # the top three rows, to the world
    color: Vector
    texture: Digest | None
    wrap: tuple[Wrap, Wrap]
    roughness: float
    metallic: float
    emission: Vector
    double_sided: bool = False


class Scene(msgspec.Struct, frozen=True):
    format: int
    parts: tuple[Part, ...]
    lighting: Lighting

    @property
    def assets(self) -> set[Digest]:
        """Every other blob that drawing this scene needs."""
        return {part.shape for part in self.parts} | {part.texture for part in self.parts if part.texture}


@dataclass(frozen=True, eq=False)
class Sketch:
    """A scene that is drawn and forgotten, such as one frame of moving traffic. Nothing of it is stored."""

    scene: Scene
    assets: Mapping[Digest, bytes] = field(default_factory=dict)  # any that the renderer's store lacks


class _Header(msgspec.Struct):
    format: int
    simulator: str = ""


class _PackedMesh(msgspec.Struct, frozen=True, array_like=True):
    """Little-endian 32-bit arrays."""

    positions: bytes
    normals: bytes
    uvs: bytes
    triangles: bytes
    colors: bytes | None


def store_scene(
    blobs: Blobs,
    *,
    stage: Sequence[Surface],
    objects: Sequence[Sequence[Surface]],
    lighting: Lighting,
    clutter: Sequence[Sequence[Surface]] = (),
) -> Digest:
    """The object id of `objects[i]` is i + 1. The same scene always gives the same hash.

    The stage's id is 0. So is that of each piece of clutter, whose shape is kept apart for scenes to share.
    """
    put = cache(blobs.put)
    parts = []
    for object_id, surfaces in [*enumerate([stage, *objects]), *((0, piece) for piece in clutter)]:
        places: dict[_PackedMesh, int] = {}
        meshes = [places.setdefault(_pack(surface.mesh), len(places)) for surface in surfaces]
        shape = put(msgspec.msgpack.encode(list(places)))
        for surface, mesh in zip(surfaces, meshes, strict=True):
            material = surface.material
            parts.append(
                Part(
                    object_id=object_id,
                    shape=shape,
                    mesh=mesh,
                    transform=tuple(surface.transform[:3].ravel()),
                    color=material.color,
                    texture=put(material.texture) if material.texture else None,
                    wrap=material.wrap,
                    roughness=material.roughness,
                    metallic=material.metallic,
                    emission=material.emission,
                    double_sided=material.double_sided,
                )
            )
    # Through the declared types, so that 1, 1.0 and NumPy's 1.0 are the same bytes.
    plain = msgspec.to_builtins(Scene(FORMAT, tuple(parts), lighting), enc_hook=lambda array: array.tolist())
    return blobs.put(msgspec.msgpack.encode(msgspec.convert(plain, Scene)))


def pack_shape(meshes: Sequence[Mesh]) -> bytes:
    return msgspec.msgpack.encode([_pack(mesh) for mesh in meshes])


def simulator_of(blobs: Blobs, digest: Digest) -> str:
    """The simulator whose own room this is, with no meshes here; empty for a scene from `store_scene`."""
    return msgspec.msgpack.decode(blobs.get(digest), type=_Header).simulator


def load_scene(blobs: Blobs, digest: Digest) -> Scene:
    data = blobs.get(digest)
    if (header := msgspec.msgpack.decode(data, type=_Header)).simulator:
        raise InputError(f"Only {header.simulator} has the meshes of scene {digest}.")
    if (found := header.format) != FORMAT:
        raise InputError(f"Scene {digest} has format {found}, and this version of Scout reads {FORMAT}.")
    return msgspec.msgpack.decode(data, type=Scene)


def load_shape(blobs: Blobs, digest: Digest) -> list[Mesh]:
    return [_unpack(mesh) for mesh in msgspec.msgpack.decode(blobs.get(digest), type=list[_PackedMesh])]


def _pack(mesh: Mesh) -> _PackedMesh:
    _check(mesh)
    return _PackedMesh(
        positions=mesh.positions.astype("<f4").tobytes(),
        normals=mesh.normals.astype("<f4").tobytes(),
        uvs=mesh.uvs.astype("<f4").tobytes(),
        triangles=mesh.triangles.astype("<u4").tobytes(),
        colors=None if mesh.colors is None else mesh.colors.astype("<f4").tobytes(),
    )


def _unpack(packed: _PackedMesh) -> Mesh:
    def rows(data: bytes, dtype: str, columns: int) -> NDArray[Any]:
        return np.frombuffer(data, dtype).reshape(-1, columns)

    mesh = Mesh(
        positions=rows(packed.positions, "<f4", 3),
        normals=rows(packed.normals, "<f4", 3),
        uvs=rows(packed.uvs, "<f4", 2),
        triangles=rows(packed.triangles, "<u4", 3),
        colors=None if packed.colors is None else rows(packed.colors, "<f4", 3),
    )
    _check(mesh)
    return mesh


def _check(mesh: Mesh) -> None:
    """Renderers follow a mesh's indices without checking them."""
    count = len(mesh.positions)
    if any(values is not None and len(values) != count for values in (mesh.normals, mesh.uvs, mesh.colors)):
        raise ValueError("A mesh needs as many normals, uvs and colours as positions.")
    if mesh.triangles.size and mesh.triangles.max() >= count:
        raise ValueError("A triangle names a vertex that its mesh lacks.")
