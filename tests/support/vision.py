"""The `vision` extra: the mark of tests that need it, and stand-ins for tests that do not."""

import cv2
import numpy as np
import pytest

from benchmark.vision.loading import is_installed
from scenes.camera import Pose
from scenes.geometry.lighting import Lighting
from scenes.room import Room, Target
from scenes.scene import store_scene
from tests.support.rooms import box

needs_the_extra = pytest.mark.skipif(not is_installed(), reason="needs `uv sync --inexact --extra vision`")
COLOURS = ("red", "green", "blue")
START = Pose(0.5, -1.0, 1.45, 70.0, -12.0)
CUBES = {  # id: group, centre, side
    "a": ("red_box", (3.0, -1.0, 0.9), 0.4),
    "b": ("red_box", (0.0, 2.0, 0.3), 0.6),
    "c": ("greenBox", (-2.0, -2.0, 1.5), 0.25),
    "d": ("blue_box", (1.0, -3.5, 0.6), 0.3),
}


def room_of_cubes(blobs, name):
    targets = tuple(
        Target(entity, group, group, tuple(c - side / 2 for c in at), tuple(c + side / 2 for c in at))
        for entity, (group, at, side) in CUBES.items()
    )
    objects = [[box(t.low_m, t.high_m, tuple(float(c in t.group) for c in COLOURS))] for t in targets]
    floor = box((-5, -5, -0.1), (5, 5, 0), (0.5, 0.5, 0.5))
    scene = store_scene(blobs, stage=[floor], objects=objects, lighting=Lighting(ambient=0.6))
    return Room(name, "generated", "test", scene, START, 3.3, targets)


class ColourDetector:
    """Finds patches of pure colour in real pictures. A name such as `red box` says which."""

    def embed(self, names):
        return [COLOURS.index(name.split()[0]) for name in names]

    def detect(self, jpeg, queries):
        rgb = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1].astype(int)
        boxes, logits = [[0.5, 0.5, 0.1, 0.1]], [[-9.0] * len(queries)]  # A real one always answers too.
        for channel in queries:
            is_pure = rgb[..., channel] > 2 * np.delete(rgb, channel, axis=2).max(axis=2) + 10
            for x, y, width, height, area in cv2.connectedComponentsWithStats(is_pure.astype("u1"))[2][1:]:
                if area > 50:
                    boxes.append(np.array([x + width / 2, y + height / 2, width, height]) / len(rgb))
                    logits.append([0.0 if other == channel else -9.0 for other in queries])
        return np.array(boxes), np.array(logits)
