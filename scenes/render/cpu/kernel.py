"""The one way into the compiled passes. Importing this compiles them, or loads them from Numba's cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np

from scenes.blobs import digest_of
from scenes.render import srgb
from scenes.render.cpu.culling import queue_clusters
from scenes.render.cpu.materials import describe, find_runs, identify
from scenes.render.cpu.native import compile_cached, view_at
from scenes.render.cpu.records import (
    BATCH,
    LIGHT,
    NO_TRIANGLE,
    STRIP,
    STRIP_PX,
    SURFACE,
    VIEW,
    WAITING,
    Records,
)
from scenes.render.cpu.shading import develop, shade
from scenes.render.cpu.visibility import rasterise


def _compile() -> Callable[..., None]:
    # Numba keys its cache on this file and on the closure, but not on the files of the functions called.
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(srgb.__file__)]
    sources = digest_of(b"".join(path.read_bytes() for path in files))

    def render(
        view: Records,
        surfaces: Records,
        lights: Records,
        waiting: Records,
        queues: Records,
        batches: Records,
        strip: Records,
        numbers: Records,
        nearness: Records,
        rgb: Records,
        ids: Records,
    ) -> None:
        """Fill `rgb` and `ids`, unless they are empty. From `waiting` to `nearness` is scratch space."""
        _ = sources
        frame = view[0]
        band = view_at(numbers.ctypes.data, np.int32), view_at(nearness.ctypes.data, np.float32)
        for slot in range(len(batches)):
            batches[slot].numbers[0] = NO_TRIANGLE
        queue_clusters(frame, surfaces, waiting, queues)
        for top in range(0, frame.height, frame.band_rows):
            bottom = min(top + frame.band_rows, frame.height)
            rasterise(frame, surfaces, waiting, queues, batches, band, top, bottom)
            for y in range(top, bottom):
                for x in range(0, frame.width, STRIP_PX):
                    count = min(STRIP_PX, frame.width - x)
                    first, pixel = (y - top) * frame.pitch + x, y * frame.width + x
                    runs = find_runs(strip[0], count, band[0], first)
                    if len(ids):
                        identify(strip[0], runs, surfaces, view_at(ids.ctypes.data + 4 * pixel, np.int32))
                    if len(rgb):
                        describe(strip[0], runs, surfaces, batches, x, y)
                        shade(strip[0], count, frame, lights, band[1], first, x, y)
                        develop(strip[0], count, view_at(rgb.ctypes.data + 3 * pixel, np.uint8))

    dtypes: list[Any] = [VIEW, SURFACE, LIGHT, WAITING, "i4", BATCH, STRIP, "i4", "f4", "u1", "i4"]
    signature = tuple(cast(Any, numba).typeof(np.empty(0, dtype)) for dtype in dtypes)
    return compile_cached(render, signature)


render = _compile()
