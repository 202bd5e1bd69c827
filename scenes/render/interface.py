"""What every renderer offers, and the checks that apply to any of them."""

import os
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest
from scenes.camera import Lens, Pose
from scenes.scene import Sketch

# A look is a style of picture. Each split names one, and only renderers of that look may draw it.
DEFAULT_LOOK = "scout"

RgbAndIds: TypeAlias = tuple[NDArray[np.uint8], NDArray[np.int32]]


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


def draw_with_ids(renderer: Renderer, scene: Digest | Sketch, pose: Pose, lens: Lens) -> RgbAndIds:
    """A picture and its object ids. A renderer with a method of this name makes both in one pass."""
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
