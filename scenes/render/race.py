"""Which renderer is faster here. One thread feeds a GPU, so many cores can beat it."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from scenes.blobs import Blobs
from scenes.camera import Lens
from scenes.render.interface import Renderer, usable_cores
from scenes.render.known_scene import CARDS, POSE, store_known_scene

FRAMES_EACH, ROUNDS = 4, 3
# Narrow, so that textured surfaces fill the picture as they do in a room.
LENS = Lens(horizontal_fov_rad=0.4)


def fastest(renderers: Sequence[Renderer], blobs: Blobs, *, callers: int) -> Renderer:
    """Each must draw from `blobs`. Its best round counts, since the first also loads the scene."""
    scene, threads = store_known_scene(blobs, CARDS), min(callers, usable_cores())

    def round_s(renderer: Renderer) -> float:
        started = time.perf_counter()
        list(pool.map(lambda _: renderer.draw(scene, POSE, LENS).size, range(FRAMES_EACH * threads)))
        return time.perf_counter() - started

    with ThreadPoolExecutor(threads) as pool:
        return min(renderers, key=lambda renderer: min(round_s(renderer) for _ in range(ROUNDS)))
