"""Callers' threads decode, cull and pack. The one thread that owns the context only uploads and draws."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs, Digest
from scenes.camera import Lens, Pose
from scenes.geometry.shapes import Mesh
from scenes.render.cache import MEMORY_CAP_BYTES, AssetCache
from scenes.render.gl.device import Device, DrawList
from scenes.render.gl.layout import GlLayout
from scenes.render.interface import DEFAULT_LOOK, usable_cores
from scenes.render.owner import OwnerThread
from scenes.render.textures import load_mip_levels
from scenes.scene import Sketch, load_shape

if TYPE_CHECKING:
    from moderngl import Texture, VertexArray


@dataclass(frozen=True)
class _UploadedShape:
    array: "VertexArray"
    runs: list[tuple[int, int]]  # each mesh's first index, and how many it has
    nbytes: int


@dataclass(frozen=True)
class _Texture:
    texture: "Texture"
    nbytes: int


class GlRenderer:
    name = "gl"
    look = DEFAULT_LOOK

    def __init__(
        self, blobs: Blobs, *, gpu_only: bool = False, memory_cap_bytes: int = MEMORY_CAP_BYTES
    ) -> None:
        self._owner = owner = OwnerThread(lambda: closing(Device(gpu_only=gpu_only)), name="gl")
        self.device = owner.call(lambda device: device.name)
        self.blobs, self._cache = blobs, AssetCache(blobs, memory_cap_bytes)
        self._shape, self._texture = partial(_load_shape, owner), partial(_load_texture, owner)
        # A waiting frame keeps its assets alive past the cap, so only a few may wait.
        self._turns = threading.Semaphore(usable_cores() + 1)
        self._idle_buffers: list[NDArray[np.uint8]] = [np.empty(0, np.uint8)] * (usable_cores() + 1)

    def draw(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.uint8]:
        with self._rendered(scene, pose, lens, wants_ids=False) as rgba:
            return np.asarray(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), np.uint8)

    def object_ids(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.int32]:
        with self._rendered(scene, pose, lens, wants_ids=True) as rgba:
            return rgba.view("<i4")[..., 0].astype(np.int32)

    @contextmanager
    def _rendered(
        self, scene: Digest | Sketch, pose: Pose, lens: Lens, *, wants_ids: bool
    ) -> Iterator[NDArray[np.uint8]]:
        """Renders into a reused buffer, because reading back into fresh pages takes longer than drawing."""
        with self._turns:
            frame = self._frame(scene, pose, lens, wants_ids=wants_ids)
            buffer, size = self._idle_buffers.pop(), lens.height * lens.width * 4
            try:
                buffer = buffer if len(buffer) >= size else np.zeros(size, np.uint8)
                rgba = buffer[:size].reshape(lens.height, lens.width, 4)
                self._owner.call(lambda device: device.render(frame, rgba))
                yield rgba
            finally:
                self._idle_buffers.append(buffer)

    def _frame(self, scene: Digest | Sketch, pose: Pose, lens: Lens, *, wants_ids: bool) -> DrawList:
        layout, load = self._cache.layout(GlLayout, scene), partial(self._cache.load, of=scene)
        places = layout.places_in_view(pose, lens)
        parts = [layout.parts[place] for place in places.tolist()]
        shapes = {digest: load(self._shape, digest) for digest in {part.shape for part in parts}}
        textures = {
            digest: load(self._texture, digest).texture if digest else None
            for digest in {part.texture for part in parts}
        }
        draws = [
            (surface, layout.fronts[place], textures[part.texture], shape.array, shape.runs[part.mesh])
            for surface, place, part in zip(layout.surfaces(places, pose), places, parts, strict=True)
            for shape in [shapes[part.shape]]
        ]
        uniforms = layout.uniforms(pose, lens) | {"wants_ids": wants_ids}
        return DrawList((lens.width, lens.height), uniforms, layout.light_block(pose), draws)


def _load_shape(owner: OwnerThread[Device], blobs: Blobs, digest: Digest) -> _UploadedShape:
    meshes = load_shape(blobs, digest)
    vertices = np.concatenate([_vertices(mesh) for mesh in meshes])
    first_vertices = accumulate((len(mesh.positions) for mesh in meshes), initial=0)
    indices = np.concatenate([mesh.triangles + at for mesh, at in zip(meshes, first_vertices, strict=False)])
    counts = [mesh.triangles.size for mesh in meshes]
    return _UploadedShape(
        owner.call(lambda device: device.upload_shape(vertices, indices)),
        list(zip(accumulate(counts, initial=0), counts, strict=False)),
        vertices.nbytes + indices.nbytes,
    )


def _vertices(mesh: Mesh) -> NDArray[np.float32]:
    colors = np.ones_like(mesh.positions) if mesh.colors is None else mesh.colors
    return np.hstack([mesh.positions, mesh.normals, mesh.uvs, colors])


def _load_texture(owner: OwnerThread[Device], blobs: Blobs, digest: Digest) -> _Texture:
    levels = load_mip_levels(blobs, digest)
    texture = owner.call(lambda device: device.upload_texture(levels))
    return _Texture(texture, sum(level.nbytes for level in levels))
