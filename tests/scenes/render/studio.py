"""Small scenes, and a renderer to draw them."""

from ctypes.util import find_library

import numpy as np
import pytest
from msgspec import structs

from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.geometry.lighting import Lighting, PointLight
from scenes.geometry.shapes import Material, Mesh, Surface
from scenes.geometry.transforms import translation
from scenes.official import open_dataset
from scenes.render.cpu import renderer as cpu
from scenes.render.gl.renderer import GlRenderer
from scenes.rooms import generate_room
from scenes.scene import store_scene
from tests.scenes.gltf_files import png
from tests.shared_data import shared

ORIGIN = Pose(0, 0, 0, 0, 0)
SMALL = Lens(64, 64, horizontal_fov_rad=np.pi / 2)
FLAT = Lighting(ambient=1.0)
RED, GREEN, BLUE, WHITE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [0, 0, 0]


def mesh_of(positions, triangles, uvs=None):
    positions = np.float32(positions)
    normals = np.tile(np.float32([-1, 0, 0]), (len(positions), 1))
    return Mesh(
        positions, normals, np.float32(positions[:, :2] if uvs is None else uvs), np.uint32(triangles)
    )


def wall(distance_m=1.0, repeats=1, **material):
    """Faces the origin, and just fills the SMALL lens."""
    corners = np.array([[1, 1, 1], [1, 1, -1], [1, -1, -1], [1, -1, 1]]) * distance_m
    uvs = np.array([[0, 0], [0, 1], [1, 1], [1, 0]]) * repeats
    return Surface(mesh_of(corners, [[0, 1, 2], [0, 2, 3]], uvs), Material(**material))


def need_gl():
    pytest.importorskip("moderngl", reason="the gl renderer is installed only on x86-64 Linux")
    if not find_library("EGL"):
        pytest.skip("the gl renderer needs libegl1, libgl1 and libgl1-mesa-dri")


class Studio:
    def __init__(self, folder, name, **options):
        if name == "gl":
            need_gl()
        self.blobs = Blobs(folder)
        self.renderer = {"cpu": cpu.CpuRenderer, "gl": GlRenderer}[name](self.blobs, **options)

    def store(self, *surfaces, lighting=FLAT):
        return store_scene(self.blobs, stage=[], objects=[[s] for s in surfaces], lighting=lighting)

    def draw(self, *surfaces, lighting=FLAT, pose=ORIGIN, lens=SMALL):
        return self.renderer.draw(self.store(*surfaces, lighting=lighting), pose, lens)

    def ids(self, *surfaces, pose=ORIGIN, lens=SMALL):
        return self.renderer.object_ids(self.store(*surfaces), pose, lens)


def noisy_scenes(studio, count):
    lamp = Lighting(points=(PointLight((0, 0, 1), (2, 2, 2)),))
    textures = [png(np.random.default_rng(seed).integers(0, 256, (64, 64, 3))) for seed in range(count)]
    return [studio.store(wall(texture=t).moved(translation((1, 0, 0))), lighting=lamp) for t in textures]


def real_rooms(source, blobs, *, count):
    """Of "generated" or "sample". Each comes with its start, and three other ways to look from there."""
    if source == "generated":
        seeds = [bytes([index + 1] * 32) for index in range(count)]
        rooms = [generate_room(seed=s, name=f"room_{i}", index=i, blobs=blobs) for i, s in enumerate(seeds)]
    else:
        dataset = open_dataset(shared("data/official-sample"))
        rooms = [dataset.load_room(name, blobs) for name in dataset.names[:count]]
    turns = [(0, -12), (90, -35), (180, 5), (270, -12)]
    return [
        (room, [structs.replace(room.start, yaw_deg=room.start.yaw_deg + y, pitch_deg=p) for y, p in turns])
        for room in rooms
    ]


def differences(first, second, views):
    """For each (scene, pose): the mean difference of colours, of 255, and the share of ids that differ."""
    colors = [np.abs(first.draw(*v, Lens()).astype(int) - second.draw(*v, Lens())).mean() for v in views]
    ids = [(first.object_ids(*v, Lens()) != second.object_ids(*v, Lens())).mean() for v in views]
    return np.array(colors), np.array(ids)
