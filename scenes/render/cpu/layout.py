"""A scene as the tables that the compiled passes read."""

from collections.abc import Mapping

import numpy as np

from scenes.blobs import Digest
from scenes.camera import Lens, Pose
from scenes.render.cpu.clusters import CLUSTER_TRIANGLES
from scenes.render.cpu.records import (
    BAND_PX,
    CLAMP,
    LANES,
    LIGHT,
    MESH,
    MIRROR,
    REPEAT,
    SURFACE,
    VIEW,
    WIDE,
    Records,
)
from scenes.render.layout import SceneLayout, ShapeOutline, axes_to_screen, world_to_screen
from scenes.scene import Scene

WRAPS = {"repeat": REPEAT, "clamp": CLAMP, "mirror": MIRROR}


def band_rows(lens: Lens) -> int:
    return max(BAND_PX // lens.width, 1)


def band_pitch(lens: Lens) -> int:
    """Not a power of two at the usual widths, which would send a column of pixels to one set of the cache."""
    return lens.width // LANES * LANES + WIDE


class CpuLayout(SceneLayout):
    def __init__(self, scene: Scene, shapes: Mapping[Digest, ShapeOutline]) -> None:
        super().__init__(scene, shapes)
        self.cluster_count = sum(-(-count // CLUSTER_TRIANGLES) for count in self.triangle_counts)
        self._surfaces = np.zeros(len(self.parts), SURFACE)
        self._surfaces["end_triangle"] = np.cumsum(self.triangle_counts)
        self._surfaces["first_triangle"][1:] = self._surfaces["end_triangle"][:-1]
        if parts := self.parts:
            for name in ("object_id", "color", "emission", "roughness", "metallic", "double_sided"):
                self._surfaces[name] = [getattr(part, name) for part in parts]
        self._surfaces["mesh"] = [
            part.mesh * MESH.itemsize for part in parts
        ]  # Frames add the shape's address.
        self._surfaces["wrap_u"] = [WRAPS[part.wrap[0]] for part in parts]
        self._surfaces["wrap_v"] = [WRAPS[part.wrap[1]] for part in parts]
        self._surfaces["normals_to_world"], self._surfaces["mirrored"] = self.normals_to_world, self.mirrored

    def surfaces_in_view(self, pose: Pose, lens: Lens) -> tuple[list[int], Records]:
        """The indices in `parts` of the surfaces that may be in view, and their records without addresses."""
        places = self.places_in_view(pose, lens)
        surfaces = self._surfaces.take(places)
        surfaces["to_screen"] = world_to_screen(pose, lens) @ self.transforms[places]
        return places.tolist(), surfaces

    def view(self, pose: Pose, lens: Lens) -> Records:
        rays = np.linalg.inv(axes_to_screen(pose, lens))
        depths, band = (1 / lens.near_m, 1 / lens.far_m), (band_rows(lens), band_pitch(lens))
        return np.array([(lens.width, lens.height, rays, *depths, self.lighting.ambient, *band)], VIEW)

    def light_records(self, pose: Pose) -> Records:
        return self.lights(pose).astype(np.float32).reshape(-1).view(LIGHT)
