"""Meshes and textures, loaded on first sight and shared by hash between scenes and threads."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from cachetools import LRUCache

from scenes.blobs import Blobs, Digest

T = TypeVar("T")

MEMORY_CAP_BYTES = 1 << 30


class AssetCache:
    """Past the cap, it drops what was used longest ago. Whoever still holds an item keeps it alive."""

    def __init__(self, blobs: Blobs, cap_bytes: int) -> None:
        self._blobs = blobs
        self._loaded: LRUCache[object, Any] = LRUCache(cap_bytes, getsizeof=lambda item: item.nbytes)
        self._lock = threading.Lock()

    def load(self, loader: Callable[[Blobs, Digest], T], digest: Digest) -> T:
        """What `loader` makes must have `nbytes`."""
        with self._lock:
            item: T | None = self._loaded.get((loader, digest))
        if item is None:
            item = loader(self._blobs, digest)
            with self._lock, suppress(ValueError):  # Larger than the cap: used once and dropped.
                self._loaded[loader, digest] = item
        return item
