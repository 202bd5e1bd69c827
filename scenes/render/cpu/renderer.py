"""The `cpu` renderer: it rations cores and memory, and hands each frame to the compiled passes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs, Digest
from scenes.camera import Lens, Pose
from scenes.render.cache import MEMORY_CAP_BYTES, AssetCache
from scenes.render.cpu.assets import shape_asset, texture_asset
from scenes.render.cpu.kernel import render
from scenes.render.cpu.layout import CpuLayout, band_pitch, band_rows
from scenes.render.cpu.records import BATCH, BATCHES, DEPTH_STEPS, STRIP, WAITING, aligned_zeros
from scenes.render.interface import DEFAULT_LOOK, RgbAndIds, usable_cores
from scenes.scene import Sketch


class _Scratch:
    """One render's working memory. It is reused, because fresh pages cost more than a pass over them."""

    def __init__(self) -> None:
        self.batches, self.strip = aligned_zeros(BATCHES, BATCH), aligned_zeros(1, STRIP)
        self.waiting, self.queues = np.empty(0, WAITING), np.empty(0, np.int32)
        self.numbers, self.nearness = np.empty(0, np.int32), np.empty(0, np.float32)

    def reserve(self, *, clusters: int, lens: Lens) -> None:
        if clusters > len(self.waiting):
            self.waiting = np.empty(clusters, WAITING)
        if (queues := (lens.height // band_rows(lens) + 1) * DEPTH_STEPS) > len(self.queues):
            self.queues = np.empty(queues, np.int32)
        pixels = band_rows(lens) * band_pitch(lens)
        if pixels > len(self.numbers):
            self.numbers, self.nearness = aligned_zeros(pixels, np.int32), aligned_zeros(pixels, np.float32)


class CpuRenderer:
    name = "cpu"
    look = DEFAULT_LOOK
    device = "Numba"

    def __init__(self, blobs: Blobs, *, memory_cap_bytes: int = MEMORY_CAP_BYTES) -> None:
        self.blobs, self._cache = blobs, AssetCache(blobs, memory_cap_bytes)
        self._cores = threading.Semaphore(usable_cores())
        self._idle_scratch = [_Scratch() for _ in range(usable_cores())]

    def draw(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.uint8]:
        with self._core() as scratch:
            return self._render(scene, pose, lens, scratch, wants_rgb=True, wants_ids=False)[0]

    def object_ids(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.int32]:
        with self._core() as scratch:
            return self._render(scene, pose, lens, scratch, wants_rgb=False, wants_ids=True)[1]

    def draw_with_ids(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> RgbAndIds:
        with self._core() as scratch:
            return self._render(scene, pose, lens, scratch, wants_rgb=True, wants_ids=True)

    def _render(
        self,
        scene: Digest | Sketch,
        pose: Pose,
        lens: Lens,
        scratch: _Scratch,
        *,
        wants_rgb: bool,
        wants_ids: bool,
    ) -> RgbAndIds:
        layout, load = self._cache.layout(CpuLayout, scene), partial(self._cache.load, of=scene)
        places, surfaces = layout.surfaces_in_view(pose, lens)
        parts = [layout.parts[place] for place in places]
        # These two keep the assets alive while the passes read them, even if the cache drops them.
        shapes = {digest: load(shape_asset, digest) for digest in {part.shape for part in parts}}
        textures = {d: load(texture_asset, d) for d in {part.texture for part in parts if part.texture}}
        surfaces["mesh"] += np.array([shapes[part.shape].address for part in parts], np.intp)
        surfaces["texture"] = [textures[part.texture].address if part.texture else 0 for part in parts]
        scratch.reserve(clusters=layout.cluster_count, lens=lens)
        rgb = np.empty((wants_rgb * lens.height, lens.width, 3), np.uint8)
        ids = np.empty((wants_ids * lens.height, lens.width), np.int32)
        render(
            layout.view(pose, lens),
            surfaces,
            layout.light_records(pose),
            scratch.waiting,
            scratch.queues,
            scratch.batches,
            scratch.strip,
            scratch.numbers,
            scratch.nearness,
            rgb.reshape(-1),
            ids.reshape(-1),
        )
        return rgb, ids

    @contextmanager
    def _core(self) -> Iterator[_Scratch]:
        with self._cores:
            scratch = self._idle_scratch.pop()
            try:
                yield scratch
            finally:
                self._idle_scratch.append(scratch)
