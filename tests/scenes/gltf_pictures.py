import math

import numpy as np

from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.geometry.lighting import Lighting
from scenes.geometry.shapes import bounds
from scenes.render import open_renderer
from scenes.scene import store_scene


def front_view(surfaces, folder, side_px=128):
    """From +z with +y up, in plain colours. The larger of the model's width and height fills the picture."""
    low, high = np.array(bounds(surfaces))
    distance = (high - low)[:2].max() / 2 / math.tan(0.5)
    pose, blobs = Pose(*(low + high)[:2] / 2, high[2] + distance, 90, -90), Blobs(folder / "blobs")
    scene = store_scene(blobs, stage=surfaces, objects=[], lighting=Lighting(ambient=1))
    return open_renderer("cpu", blobs).draw(scene, pose, Lens(side_px, side_px))
