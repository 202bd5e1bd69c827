"""Renderers: a stored scene and a pose in, a picture out. Importing this loads none of them."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs, Digest
from scenes.camera import Lens, Pose
from scenes.errors import InputError

RENDERERS = ("auto", "cpu")
DEFAULT_LOOK = "scout"  # A split pins its look, and only renderers of that look may draw it.


class Renderer(Protocol):
    """One instance serves any number of scenes and threads."""

    name: str
    look: str

    def draw(self, scene: Digest, pose: Pose, lens: Lens) -> NDArray[np.uint8]:
        """(height, width, 3) RGB."""

    def object_ids(self, scene: Digest, pose: Pose, lens: Lens) -> NDArray[np.int32]:
        """(height, width); 0 is the stage or the background."""


def open_renderer(name: str, blobs: Blobs) -> Renderer:
    """Returns once the renderer is compiled, which takes some seconds the first time on a machine."""
    if name not in RENDERERS:
        raise InputError(f"There is no renderer named {name!r}. Choose from: {', '.join(RENDERERS)}.")
    from scenes.render.cpu.renderer import CpuRenderer

    return CpuRenderer(blobs)
