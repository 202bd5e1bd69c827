"""Where a scene's parts and lights are, and which parts a camera may see."""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs, Digest
from scenes.camera import Floats, Lens, Pose
from scenes.geometry.shapes import Mesh
from scenes.scene import Scene, load_shape


class ShapeOutline:
    """All that a layout needs to know of a shape's meshes."""

    def __init__(self, blobs: Blobs, digest: Digest) -> None:
        meshes = load_shape(blobs, digest)
        self.triangle_counts = [len(mesh.triangles) for mesh in meshes]
        self.corners = {place: _box_corners(mesh) for place, mesh in enumerate(meshes) if mesh.triangles.size}
        self.nbytes = 512 * (len(meshes) + 1)


class SceneLayout:
    """Holds no mesh or texture, so that those can be shared and dropped on their own."""

    def __init__(self, scene: Scene, shapes: Mapping[Digest, ShapeOutline]) -> None:
        self.parts = parts = [part for part in scene.parts if part.mesh in shapes[part.shape].corners]
        self.lighting = scene.lighting
        self.triangle_counts = [shapes[part.shape].triangle_counts[part.mesh] for part in parts]
        self.transforms = np.array([(*part.transform, 0, 0, 0, 1) for part in parts]).reshape(-1, 4, 4)
        self.normals_to_world, self.mirrored = _orientations(self.transforms)
        boxes = np.array([shapes[part.shape].corners[part.mesh] for part in parts])
        corners = self.transforms @ boxes.reshape(-1, 4, 8)
        self._corners = corners.transpose(1, 2, 0).reshape(4, -1)
        points = [(*point.position_m, 1, *point.color) for point in self.lighting.points]
        suns = [(*np.divide(s.direction, -math.hypot(*s.direction)), 0, *s.color) for s in self.lighting.suns]
        self._lights: Floats = np.array([*points, *suns], np.float64).reshape(-1, 7)
        self.nbytes = 2048 * (len(parts) + 1)  # measured roughly, with the parts' Python objects

    def places_in_view(self, pose: Pose, lens: Lens) -> NDArray[np.intp]:
        """The indices in `parts` of the parts whose boxes may be in view."""
        if min(lens.width, lens.height) < 1:
            raise ValueError(f"A picture cannot be {lens.width} by {lens.height} pixels.")
        x, y, w = (world_to_screen(pose, lens) @ self._corners).reshape(3, 8, -1)
        beyond = [x < -w, x > lens.width * w, y < -w, y > lens.height * w, w < lens.near_m, w > lens.far_m]
        return np.flatnonzero(~np.array(beyond).all(axis=1).any(axis=0))

    def lights(self, pose: Pose) -> Floats:
        """Rows of (offset from the camera, 1, colour) for points, and (way to it, 0, colour) for suns."""
        lights = self._lights.copy()
        lights[: len(self.lighting.points), :3] -= pose.position
        return lights


@lru_cache(maxsize=16)  # A frame asks several times.
def axes_to_screen(pose: Pose, lens: Lens) -> Floats:
    """Maps an offset from the camera, in world axes, to the screen. Pixel centres fall on whole numbers."""
    focal_px = lens.focal_px
    pinhole: Floats = np.array(
        [[(lens.width - 1) / 2, -focal_px, 0], [(lens.height - 1) / 2, 0, -focal_px], [1, 0, 0]]
    )
    return pinhole @ pose.rotation.T


@lru_cache(maxsize=16)
def world_to_screen(pose: Pose, lens: Lens) -> Floats:
    """(3, 4). The point (x, y, w) lies w metres ahead, on the centre of pixel (x / w, y / w)."""
    matrix: Floats = axes_to_screen(pose, lens) @ np.column_stack([np.eye(3), -pose.position])
    return matrix


def _box_corners(mesh: Mesh) -> Floats:
    """(4, 8), homogeneous."""
    extents = zip(mesh.positions.min(axis=0), mesh.positions.max(axis=0), strict=True)
    return np.array(list(product(*extents, [1.0]))).T


def _orientations(transforms: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """How each transform turns normals, and whether it mirrors. Cofactors exist even for a flattening one."""
    rows = transforms[:, :3, :3]
    cofactors = np.cross(rows[:, [1, 2, 0]], rows[:, [2, 0, 1]])
    mirrored = np.linalg.det(rows) < 0
    sizes = np.abs(cofactors).max(axis=(1, 2)).clip(min=1e-300)
    return cofactors / np.where(mirrored, -sizes, sizes)[:, None, None], mirrored
