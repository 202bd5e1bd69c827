"""Meshes and textures, loaded on first sight and shared by hash between scenes and threads."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from cachetools import LRUCache

from scenes.blobs import Blobs, Digest
from scenes.render.layout import SceneLayout, ShapeOutline
from scenes.scene import Scene, Sketch, load_scene

T = TypeVar("T")
LayoutT = TypeVar("LayoutT", bound=SceneLayout)

MEMORY_CAP_BYTES = 1 << 30


class _SketchAssets(Blobs):
    """Reads a sketch's own assets, and the store for the rest."""

    def __init__(self, stored: Blobs, sketch: Sketch) -> None:
        self._stored, self._own = stored, sketch.assets

    def get(self, digest: Digest) -> bytes:
        return self._own[digest] if digest in self._own else self._stored.get(digest)


class AssetCache:
    """Past its cap, the cache drops what was used longest ago. Whoever still holds an item keeps it alive."""

    def __init__(self, blobs: Blobs, cap_bytes: int) -> None:
        self._blobs = blobs
        self._loaded: LRUCache[object, Any] = LRUCache(cap_bytes, getsizeof=lambda item: item.nbytes)
        self._lock = threading.Lock()

    def layout(self, kind: type[LayoutT], scene: Digest | Sketch) -> LayoutT:
        """A scene's layout. That of a `Sketch` is not cached, since the next frame has another."""

        def lay_out(found: Scene) -> LayoutT:
            shapes = {part.shape for part in found.parts}
            return kind(found, {shape: self.load(ShapeOutline, shape, of=scene) for shape in shapes})

        if isinstance(scene, Sketch):
            return lay_out(scene.scene)
        return self._kept((kind, scene), lambda: lay_out(load_scene(self._blobs, scene)))

    def load(self, loader: Callable[[Blobs, Digest], T], digest: Digest, *, of: Digest | Sketch) -> T:
        """An asset of a scene. What `loader` makes must have `nbytes`."""
        blobs = _SketchAssets(self._blobs, of) if isinstance(of, Sketch) else self._blobs
        return self._kept((loader, digest), lambda: loader(blobs, digest))

    def _kept(self, key: object, make: Callable[[], T]) -> T:
        with self._lock:
            item: T | None = self._loaded.get(key)
        if item is None:
            item = make()
            with self._lock, suppress(ValueError):  # Larger than the cap: used once and dropped.
                self._loaded[key] = item
        return item
