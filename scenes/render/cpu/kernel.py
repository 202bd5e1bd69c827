"""The one way into the compiled passes. Importing this compiles them, or loads them from Numba's cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np

from scenes.blobs import digest_of
from scenes.render import srgb
from scenes.render.cpu.native import OPTIONS, view_at
from scenes.render.cpu.records import LIGHT, STRIP, SURFACE, TRIANGLE, VERTEX, VIEW, Records
from scenes.render.cpu.shading import shade
from scenes.render.cpu.visibility import rasterise


def _compile() -> Callable[..., None]:
    # Numba keys its cache on this file and on the closure, but not on the files of the functions called.
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(srgb.__file__)]
    sources = digest_of(b"".join(path.read_bytes() for path in files))

    def render(
        view: Records,
        surfaces: Records,
        lights: Records,
        vertices: Records,
        triangles: Records,
        strip: Records,
        numbers: Records,
        nearness: Records,
        rgb: Records,
    ) -> None:
        """With an empty `rgb`, stops after the first pass."""
        _ = sources
        seen, near = view_at(numbers.ctypes.data, np.int32), view_at(nearness.ctypes.data, np.float32)
        rasterise(view[0], surfaces, seen, near, vertices, triangles[0], strip[0])
        if len(rgb):
            shade(
                view[0], surfaces, lights, seen, near, view_at(rgb.ctypes.data, np.uint8), triangles, strip[0]
            )

    dtypes: list[Any] = [VIEW, SURFACE, LIGHT, VERTEX, TRIANGLE, STRIP, np.int32, np.float32, np.uint8]
    signature = tuple(cast(Any, numba).typeof(np.empty(0, dtype)) for dtype in dtypes)
    kernel: Callable[..., None] = numba.njit(signature, cache=True, **OPTIONS)(render)
    return kernel


render = _compile()
