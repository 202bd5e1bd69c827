"""Renderers: a scene and a pose in, a picture out. Importing this loads none of them."""

import logging
import os
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest
from scenes.camera import Lens, Pose
from scenes.scene import Sketch

SIMULATORS = ("habitat", "ai2thor")  # Each has a look of its own, of the same name.
RENDERERS = ("auto", "cpu", "gl", *SIMULATORS)
DEFAULT_LOOK = "scout"  # A split pins its look, and only renderers of that look may draw it.

RgbAndIds: TypeAlias = tuple[NDArray[np.uint8], NDArray[np.int32]]

logger = logging.getLogger(__name__)


class RendererError(InputError):
    """This renderer cannot be used on this machine, and starting it again will not help."""


class Renderer(Protocol):
    """One instance serves any number of scenes and threads."""

    name: str
    look: str
    device: str  # what does the drawing, for people to read
    blobs: Blobs  # the store that it draws from

    def draw(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.uint8]:
        """(height, width, 3) RGB."""

    def object_ids(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NDArray[np.int32]:
        """(height, width); 0 is the stage or the background."""


def open_renderer(name: str, blobs: Blobs) -> Renderer:
    """`auto` is `gl` on a real GPU, and else `cpu`, which compiles for some seconds the first time."""
    if name not in RENDERERS:
        raise RendererError(f"There is no renderer named {name!r}. Choose from: {', '.join(RENDERERS)}.")
    if name == "habitat":
        from scenes.simulators.habitat.renderer import HabitatRenderer

        return HabitatRenderer(blobs)
    if name == "ai2thor":
        from scenes.simulators.thor.renderer import ThorRenderer

        return ThorRenderer(blobs)
    from scenes.render.gl.context import may_have_gpu

    if name == "gl" or (name == "auto" and may_have_gpu()):
        from scenes.render.gl.renderer import GlRenderer

        try:
            return GlRenderer(blobs, gpu_only=name == "auto")
        except Exception as error:  # A driver can fail in any way, such as by refusing a shader.
            if name == "gl":
                raise
            logger.debug("Drawing on the CPU. %s", error)
    from scenes.render.cpu.renderer import CpuRenderer

    return CpuRenderer(blobs)


def draw_with_ids(renderer: Renderer, scene: Digest | Sketch, pose: Pose, lens: Lens) -> RgbAndIds:
    """A renderer with a method of this name finds both in one go."""
    if at_once := getattr(renderer, "draw_with_ids", None):
        both: RgbAndIds = at_once(scene, pose, lens)
        return both
    return renderer.draw(scene, pose, lens), renderer.object_ids(scene, pose, lens)


def require_look(renderer: Renderer, look: str) -> None:
    if renderer.look != look:
        right = "auto, cpu or gl" if look == DEFAULT_LOOK else look
        raise InputError(
            f"This split is pinned to the {look} look, which the {renderer.name} renderer does not have. "
            f"Use --renderer {right}."
        )


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
