import ctypes
import gc
import os
import subprocess
import sys
import threading

import pytest

from scenes.blobs import Blobs
from scenes.camera import Lens
from scenes.render import RendererError, open_renderer
from scenes.render.gl import context
from scenes.render.gl.renderer import GlRenderer
from tests.scenes.gltf_files import png
from tests.scenes.render.studio import (
    ORIGIN,
    RED,
    SMALL,
    Studio,
    differences,
    need_gl,
    noisy_scenes,
    real_rooms,
    wall,
)
from tests.shared_data import ROOT


@pytest.fixture(autouse=True)
def _gl():
    need_gl()


@pytest.mark.parametrize(("source", "count"), [("generated", 2), ("sample", 1)])
def test_real_rooms_look_as_they_do_on_the_cpu(tmp_path, source, count):
    blobs = Blobs(tmp_path)
    views = [(room.scene, pose) for room, poses in real_rooms(source, blobs, count=count) for pose in poses]
    colors, ids = differences(open_renderer("gl", blobs), open_renderer("cpu", blobs), views)
    assert colors.max() < 0.5
    assert ids.max() < 0.002


def textures_in_the_driver(renderer):
    is_texture = ctypes.CDLL("libGL.so.1").glIsTexture
    return renderer._owner.call(lambda _: sum(is_texture(name) & 1 for name in range(1, 1000)))


def test_textures_are_shared_between_scenes_and_freed_past_the_cap(tmp_path):
    studio = Studio(tmp_path, "gl", memory_cap_bytes=100_000)
    for distance_m in (1, 2, 3):
        studio.draw(wall(distance_m, texture=png([[RED]])))
    assert textures_in_the_driver(studio.renderer) == 1
    for scene in noisy_scenes(studio, 12):  # 22 KB each
        studio.renderer.draw(scene, ORIGIN, SMALL)
    assert 2 <= textures_in_the_driver(studio.renderer) <= 4


def test_a_frame_that_fails_leaves_the_next_one_right(tmp_path):
    studio = Studio(tmp_path, "gl")
    with pytest.raises(ValueError, match="pixels a side, not 100000"):
        studio.draw(wall(), lens=Lens(100_000, 1))
    assert (studio.draw(wall()) == 255).all()


def test_a_dropped_renderer_ends_its_thread(tmp_path):
    before = set(threading.enumerate())
    studio = Studio(tmp_path, "gl")
    studio.draw(wall())
    (thread,) = set(threading.enumerate()) - before
    del studio
    gc.collect()
    assert not thread.is_alive()


def test_in_a_forked_process_it_refuses_and_does_not_hang(tmp_path, monkeypatch):
    studio = Studio(tmp_path, "gl")
    monkeypatch.setattr(os, "getpid", lambda: 1)
    with pytest.raises(RuntimeError, match="fork"):
        studio.draw(wall())


def test_auto_passes_over_software_even_where_a_gpu_seems_to_be(tmp_path, monkeypatch, capfd):
    in_software = "llvmpipe" in GlRenderer(Blobs(tmp_path)).device
    monkeypatch.setattr(context, "may_have_gpu", lambda: True)
    assert open_renderer("auto", Blobs(tmp_path)).name == ("cpu" if in_software else "gl")
    assert capfd.readouterr() == ("", "")


def test_auto_loads_no_driver_without_a_gpu():
    if context.may_have_gpu():
        pytest.skip("this machine may have a GPU")
    script = """
import sys, scenes.render
assert scenes.render.open_renderer("auto", None).name == "cpu" and "moderngl" not in sys.modules
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_without_egl_gl_says_what_to_install_and_auto_takes_the_cpu(tmp_path, monkeypatch):
    monkeypatch.setenv("GLCONTEXT_LINUX_LIBEGL", "libabsent.so")
    monkeypatch.setattr(context, "may_have_gpu", lambda: True)
    with pytest.raises(RendererError, match=r"libabsent\.so not loaded.*libegl1"):
        open_renderer("gl", Blobs(tmp_path))
    assert open_renderer("auto", Blobs(tmp_path)).name == "cpu"


def test_without_moderngl_gl_names_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "moderngl", None)
    with pytest.raises(RendererError, match="package moderngl"):
        open_renderer("gl", Blobs(tmp_path))
