import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from scenes.blobs import Blobs
from scenes.errors import InputError
from scenes.render import open_renderer
from scenes.render.cpu import renderer as cpu
from tests.scenes.gltf_files import png
from tests.scenes.render.studio import (
    ORIGIN,
    RED,
    SMALL,
    Studio,
    noisy_scenes,
    wall,
)
from tests.shared_data import ROOT


def test_no_more_frames_are_drawn_at_once_than_there_are_cores(tmp_path, monkeypatch):
    studio, inside, crowds = Studio(tmp_path, "cpu"), set(), []

    def slow_render(*_):
        inside.add(threading.get_ident())
        crowds.append(len(inside))
        time.sleep(0.005)
        inside.remove(threading.get_ident())

    monkeypatch.setattr(cpu, "render", slow_render)
    scene, threads = studio.store(wall()), 4 * cpu.usable_cores()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda _: studio.renderer.draw(scene, ORIGIN, SMALL), range(threads)))
    assert 0 < max(crowds) <= cpu.usable_cores()


def test_textures_are_shared_between_scenes_and_freed_past_the_cap(tmp_path, monkeypatch):
    load, loaded = cpu.texture_asset, []

    def watched_load(*arguments):
        loaded.append(weakref.ref(asset := load(*arguments)))
        return asset

    monkeypatch.setattr(cpu, "texture_asset", watched_load)
    studio = Studio(tmp_path, "cpu", memory_cap_bytes=100_000)
    for distance_m in (1, 2, 3):
        studio.draw(wall(distance_m, texture=png([[RED]])))
    assert len(loaded) == 1
    for scene in noisy_scenes(studio, 12):
        studio.renderer.draw(scene, ORIGIN, SMALL)
    assert 0 < sum(alive().nbytes for alive in loaded if alive()) <= 100_000


def test_an_unknown_renderer_is_refused_with_the_choices(tmp_path):
    with pytest.raises(InputError, match=r"'vulkan'.*auto, cpu"):
        open_renderer("vulkan", Blobs(tmp_path))


def test_a_new_process_loads_numba_only_on_opening_and_compiles_nothing():
    script = """
import sys
import scenes.official, scenes.render
assert not {"numba", "cv2"} & set(sys.modules)
assert scenes.render.open_renderer("cpu", None).name == "cpu"
from scenes.render.cpu.kernel import render
assert render.stats.cache_hits and not render.stats.cache_misses
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
