"""Rooms of plain boxes, small enough to work scores out on paper."""

import math

import numpy as np

from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from scenes.camera import Pose
from scenes.geometry.lighting import Lighting, Sun
from scenes.geometry.shapes import Material, Mesh, Surface
from scenes.room import Room, Target
from scenes.scene import store_scene

# The start is level and looks along +x, so the task frame is the world less the start's position.
START = Pose(0.0, 0.0, 1.0, 0.0, 0.0)
BOXES = {  # id: centre in the task frame, size
    "sofa-0": ((3.0, 0.0, -0.5), (1.0, 2.0, 1.0)),
    "chair-1": ((2.0, 1.5, -0.75), (0.5, 0.5, 0.5)),
    "chair-2": ((2.0, -1.5, -0.5), (1.0, 1.0, 1.0)),
    "lamp-3": ((-2.0, 0.0, 0.0), (0.25, 0.25, 2.0)),
}


def box(low, high, color=(0.8, 0.3, 0.2)):
    positions, normals, triangles = [], [], []
    for axis in range(3):
        for sign in (-1, 1):
            first = len(positions)
            for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))[::sign]:
                corner = np.roll([sign > 0, u, v], axis)
                positions.append(np.where(corner, high, low))
                normals.append(np.roll([sign, 0, 0], axis))
            triangles += [(first, first + 1, first + 2), (first, first + 2, first + 3)]
    arrays = (np.array(values, dtype=np.float32) for values in (positions, normals, np.zeros((24, 2))))
    return Surface(Mesh(*arrays, np.array(triangles, dtype=np.uint32)), Material(color))


def box_room(name, blobs, *, walled_in=(), shade=None):
    targets = []
    for entity, (center, size) in BOXES.items():
        low, high = (
            tuple((START.position + center + sign * np.array(size) / 2).tolist()) for sign in (-1, 1)
        )
        category = entity.partition("-")[0]
        targets.append(Target(entity, category, category, low, high))
    shade = sum(name.encode()) % 100 / 100 if shade is None else shade
    walls = [box(np.array(t.low_m) - 0.05, np.array(t.high_m) + 0.05) for t in targets if t.id in walled_in]
    scene = store_scene(
        blobs,
        stage=[box((-5, -5, -0.1), (5, 5, 0), (shade, 0.5, 0.5)), *walls],
        objects=[[box(target.low_m, target.high_m)] for target in targets],
        lighting=Lighting(suns=(Sun((1, 0.5, -1), (1, 1, 1)),)),
    )
    radius = max(math.hypot(*center) for center, _ in BOXES.values())
    return Room(name, "generated", "test", scene, START, radius, tuple(targets))


def add_box_split(split_store, slug, *, count, hidden=False, **options):
    names = [f"{'hidden' if hidden else 'box'}_room_{index}" for index in range(count)]

    def source(blobs):
        return TaskSource(names, lambda name: box_room(name, blobs), scorer="official", **options)

    return split_store.add(slug, TRACKS["mapping"], source, hidden=hidden)
