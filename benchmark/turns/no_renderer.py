"""The renderer of an episode that is replayed from its turns, where no picture is needed."""

from typing import NoReturn

from scenes.blobs import Blobs, Digest
from scenes.camera import Lens, Pose
from scenes.scene import Sketch


class NoRenderer:
    name = look = device = "none"
    blobs: Blobs

    def draw(self, scene: Digest | Sketch, pose: Pose, lens: Lens) -> NoReturn:
        raise AssertionError("An environment draws only when a view is asked for.")

    object_ids = draw
