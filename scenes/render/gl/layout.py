"""A scene and a camera as the values that the shaders read."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Digest
from scenes.camera import Lens, Pose
from scenes.render.layout import SceneLayout, ShapeOutline
from scenes.scene import Scene

WRAPS = {"repeat": 0, "clamp": 1, "mirror": 2}
MAX_LIGHTS = 512  # They fill the 16 KB that every driver allows a uniform block.

SURFACE = np.dtype(
    [
        ("to_offset", "f4", (3, 4)),  # from the mesh's axes to an offset from the camera, in the world's
        ("normals_to_world", "f4", (3, 4)),
        ("color", "f4", 3),
        ("roughness", "f4"),
        ("emission", "f4", 3),
        ("metallic", "f4"),
        ("wrap", "f4", 2),
        ("textured", "f4"),
        ("object_id", "f4"),
    ]
)


class GlLayout(SceneLayout):
    def __init__(self, scene: Scene, shapes: Mapping[Digest, ShapeOutline]) -> None:
        super().__init__(scene, shapes)
        if len(self.lighting.points) + len(self.lighting.suns) > MAX_LIGHTS:
            raise ValueError(f"The scene has over {MAX_LIGHTS} lights, which is all that gl draws.")
        self._surfaces = np.zeros(len(self.parts), SURFACE)
        self._surfaces["to_offset"] = self.transforms[:, :3]
        self._surfaces["normals_to_world"][..., :3] = self.normals_to_world
        for surface, part in zip(self._surfaces, self.parts, strict=True):
            surface["wrap"], surface["textured"] = [WRAPS[wrap] for wrap in part.wrap], bool(part.texture)
            for name in ("color", "roughness", "emission", "metallic", "object_id"):
                surface[name] = getattr(part, name)
        # Frames are drawn upside down, which turns fronts clockwise.
        self.fronts = [
            None if part.double_sided else "ccw" if mirrored else "cw"
            for part, mirrored in zip(self.parts, self.mirrored, strict=True)
        ]

    def surfaces(self, places: NDArray[np.intp], pose: Pose) -> list[bytes]:
        surfaces = self._surfaces.take(places)
        # In 64 bits, so that a scene far from the origin is as steady as one near it.
        surfaces["to_offset"][..., 3] = self.transforms[places, :3, 3] - pose.position
        packed: list[bytes] = surfaces.view(f"V{SURFACE.itemsize}").tolist()
        return packed

    def light_block(self, pose: Pose) -> bytes:
        lights = self.lights(pose)
        return np.column_stack([lights, np.zeros(len(lights))]).astype(np.float32).tobytes()

    def uniforms(self, pose: Pose, lens: Lens) -> dict[str, Any]:
        """The top row lands at y = -1, because OpenGL reads back from there. Depth does the far clipping."""
        forward, left, up = pose.rotation.T.tolist()
        across, down = -2 * lens.focal_px / lens.width, -2 * lens.focal_px / lens.height
        x, y = [across * value for value in left], [down * value for value in up]
        return {
            "to_clip": (*x, 0, *y, 0, *forward, -2 * lens.near_m, *forward, 0),
            "depth_range": (lens.near_m, 1 / math.log2(lens.far_m / lens.near_m)),
            "ambient": self.lighting.ambient,
            "light_count": len(self.lighting.points) + len(self.lighting.suns),
        }
