"""`gl` beside `cpu`, on the same rooms and poses: how far they differ, and the wall time of a frame."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scenes.blobs import Blobs
from scenes.camera import Lens
from scenes.render import open_renderer
from tests.scenes.render.studio import differences, need_gl, real_rooms

PASSES = 20
THREADS = 128


def frame_times_ms(renderer, views):
    """Each view's median, from the call of `draw` to the array in memory. It leaves out loading."""
    times = np.empty((PASSES, len(views)))
    for index in np.ndindex(times.shape):
        start_s = time.perf_counter()
        renderer.draw(*views[index[1]], Lens())
        times[index] = 1000 * (time.perf_counter() - start_s)
    return np.median(times, axis=0)


def crowded_frames_per_s(renderer, views):
    alone = [renderer.draw(*view, Lens()).tobytes() for view in views]

    def same_as_alone(view, expected):
        return renderer.draw(*view, Lens()).tobytes() == expected

    with ThreadPoolExecutor(THREADS) as pool:
        start_s = time.perf_counter()
        assert all(pool.map(same_as_alone, views * PASSES, alone * PASSES))
        return len(views) * PASSES / (time.perf_counter() - start_s)


@pytest.mark.speed
@pytest.mark.parametrize(("source", "count"), [("generated", 12), ("sample", 4)])
def test_gl_matches_cpu_and_on_a_gpu_takes_at_most_2_ms_a_frame(tmp_path, source, count):
    need_gl()
    blobs = Blobs(tmp_path)
    views = [(room.scene, pose) for room, poses in real_rooms(source, blobs, count=count) for pose in poses]
    gl, cpu = open_renderer("gl", blobs), open_renderer("cpu", blobs)
    colors, ids = differences(gl, cpu, views)
    print(f"\n{source}, {len(views)} views, gl on {gl.device}")
    print(f"  difference of 255: mean {colors.mean():.3f}, worst {colors.max():.3f}; ids {ids.mean():.4%}")
    times = {renderer.name: frame_times_ms(renderer, views) for renderer in (gl, cpu)}
    for renderer in (gl, cpu):
        ms, rate = times[renderer.name], crowded_frames_per_s(renderer, views)
        print(f"  {renderer.name:3} mean {ms.mean():.2f} ms, worst {ms.max():.2f}; crowded {rate:.0f}/s")
    assert colors.max() <= 2
    if open_renderer("auto", blobs).name == "gl":
        assert times["gl"].mean() <= 2
