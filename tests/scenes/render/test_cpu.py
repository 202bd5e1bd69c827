import os
import shutil
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numba.core import event

from benchmark.driving.camera import marked_frame
from benchmark.driving.drive import Drive
from benchmark.mapping.environment import draw_frame
from benchmark.vqa.generating import generate_frame
from scenes.base.errors import InputError
from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.geometry.shapes import Material, Surface
from scenes.render import draw_with_ids, open_renderer
from scenes.render.cpu import layout
from scenes.render.cpu import renderer as cpu
from scenes.traffic.generate import generate_scenario
from tests.scenes.gltf_files import png
from tests.scenes.render.studio import (
    ORIGIN,
    RED,
    SMALL,
    Studio,
    mesh_of,
    noisy_scenes,
    real_rooms,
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
assert "numba.np.linalg" not in sys.modules  # which Numba's own cache would import
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_nothing_compiles_while_any_track_draws(tmp_path):
    renderer = open_renderer("cpu", blobs := Blobs(tmp_path))
    [(room, poses)] = real_rooms("generated", blobs, count=1)
    with event.install_recorder("numba:compile") as compiling:
        assert draw_frame(renderer, room, poses[0], size_px=384)
        assert renderer.object_ids(room.scene, poses[1], SMALL).shape == (64, 64)
        assert marked_frame(renderer, Drive(generate_scenario(b"1")), 0, size_px=800)
        assert generate_frame(b"1", "frame", renderer).pictures
        with pytest.raises(TypeError, match="No matching definition"):
            cpu.render(*[np.empty(0)] * 11)
    assert not compiling.buffer
    assert len(cpu.render.signatures) == 1


@pytest.mark.slow
@pytest.mark.parametrize("has_home", [True, False])
def test_a_read_only_package_keeps_its_compiled_code_in_the_users_cache_or_warns(tmp_path, has_home):
    shutil.copytree(ROOT / "scenes", tmp_path / "scenes", ignore=shutil.ignore_patterns("__pycache__"))
    # A file in a folder's place stops even root from writing there.
    (tmp_path / "scenes/render/cpu/__pycache__").touch()
    (Path.mkdir if has_home else Path.touch)(home := tmp_path / "home")
    names = set(os.environ) - {"NUMBA_CACHE_DIR", "XDG_CACHE_HOME"}
    environment = {name: os.environ[name] for name in names} | {"HOME": str(home)}

    def start():
        script = "from scenes.render.cpu.kernel import render; print(len(render.stats.cache_hits))"
        command = [sys.executable, "-c", script]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )

    first = start()
    assert (first.stdout, "NUMBA_CACHE_DIR" in first.stderr) == ("0\n", not has_home)
    if has_home:
        assert start().stdout == "1\n"


def confetti(dice, count):
    """Triangles of every size all around the origin, some of them through the near plane."""
    sizes_m = 10 ** dice.uniform(-2, -0.3, (count, 1, 1))
    return dice.normal(0, 1.5, (count, 1, 3)) + sizes_m * dice.normal(size=(count, 3, 3))


@pytest.mark.parametrize("seed", range(3))
def test_culling_and_bands_hide_nothing_that_shows(tmp_path, monkeypatch, seed):
    dice, studio = np.random.default_rng(seed), Studio(tmp_path, "cpu")
    corners, lens = confetti(dice, 1500), Lens(150, 110, horizontal_fov_rad=1.5)
    pose = Pose(*dice.normal(0, 0.5, 3), dice.uniform(0, 360), dice.uniform(-60, 60))
    shades = dice.uniform(0.05, 1, (1500, 3))
    mesh = replace(
        mesh_of(corners.reshape(-1, 3), np.arange(4500).reshape(-1, 3)),
        colors=np.float32(shades.repeat(3, axis=0)),
    )
    scene = studio.store(Surface(mesh, Material(double_sided=True)))
    monkeypatch.setattr(layout, "BAND_PX", 7 * lens.width)
    rgb = studio.renderer.draw(scene, pose, lens)[::3, ::3]
    pixels = np.indices((lens.height, lens.width))[::-1, ::3, ::3].reshape(2, -1).T + 0.5
    rays = lens.rays(pixels)
    # Each ray as a sum of a triangle's corners: it strikes if no weight is negative.
    weights = (
        np.linalg.inv(((corners - pose.position) @ pose.rotation).transpose(0, 2, 1)) @ (rays / rays[:, :1]).T
    )
    nearness = weights.sum(axis=1)
    nearness[(weights < 0).any(axis=1) | (nearness > 1 / lens.near_m)] = 0
    expected = 255 * shades[nearness.argmax(axis=0)] ** (1 / 2.2) * nearness.any(axis=0)[:, None]
    assert len(set(nearness.argmax(axis=0))) > 15
    assert np.abs(rgb.reshape(-1, 3) - expected).max() < 2


def test_of_surfaces_in_one_place_the_first_shows(tmp_path):
    assert (Studio(tmp_path, "cpu").ids(wall(), wall(), wall()) == 1).all()


def test_a_picture_and_its_ids_are_the_same_drawn_together_or_apart(tmp_path):
    renderer = open_renderer("cpu", blobs := Blobs(tmp_path))
    [(room, poses)] = real_rooms("generated", blobs, count=1)
    view = room.scene, poses[0], Lens(700, 400, horizontal_fov_rad=2)
    rgb, ids = draw_with_ids(renderer, *view)
    assert ids.any()
    assert np.array_equal(rgb, renderer.draw(*view))
    assert np.array_equal(ids, renderer.object_ids(*view))
