"""A scene as the tables that the compiled passes read."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Digest
from scenes.camera import Lens, Pose
from scenes.render.cpu.records import CLAMP, LIGHT, MESH, MIRROR, REPEAT, SURFACE, VIEW, Records
from scenes.render.layout import Layout, Outline, axes_to_screen, world_to_screen
from scenes.scene import Scene

WRAPS = {"repeat": REPEAT, "clamp": CLAMP, "mirror": MIRROR}


class CpuLayout(Layout):
    def __init__(self, scene: Scene, shapes: Mapping[Digest, Outline]) -> None:
        super().__init__(scene, shapes)
        self._object_ids = np.array([0, *(part.object_id for part in self.parts)], np.int32)
        self._surfaces = np.zeros(len(self.parts), SURFACE)
        self._surfaces["first_triangle"] = np.cumsum([0, *self.triangle_counts])[:-1]
        for surface, part in zip(self._surfaces, self.parts, strict=True):
            surface["mesh"] = part.mesh * MESH.itemsize  # Each frame adds the shape's address.
            surface["wrap_u"], surface["wrap_v"] = (WRAPS[wrap] for wrap in part.wrap)
            for name in ("color", "emission", "roughness", "metallic", "double_sided"):
                surface[name] = getattr(part, name)
        self._surfaces["normals_to_world"], self._surfaces["mirrored"] = self.normals_to_world, self.mirrored

    def surfaces_in_view(self, pose: Pose, lens: Lens) -> tuple[list[int], Records]:
        """The places in `parts` of those whose boxes may show, and their records, still without addresses."""
        places = self.places_in_view(pose, lens)
        surfaces = self._surfaces.take(places)
        surfaces["to_screen"] = world_to_screen(pose, lens) @ self.transforms[places]
        return places.tolist(), surfaces

    def view(self, pose: Pose, lens: Lens) -> Records:
        rays = np.linalg.inv(axes_to_screen(pose, lens))
        return np.array(
            [(lens.width, lens.height, rays, 1 / lens.near_m, 1 / lens.far_m, self.lighting.ambient)], VIEW
        )

    def light_records(self, pose: Pose) -> Records:
        return self.lights(pose).astype(np.float32).reshape(-1).view(LIGHT)

    def object_ids(self, triangle_numbers: NDArray[np.int32]) -> NDArray[np.int32]:
        return self._object_ids[np.searchsorted(self._surfaces["first_triangle"], triangle_numbers, "right")]
