"""A scene as tables, and what a camera makes of them."""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs, Digest
from scenes.camera import Floats, Lens, Pose
from scenes.geometry import Mesh
from scenes.render.cpu.records import CLAMP, LIGHT, MESH, MIRROR, REPEAT, SURFACE, VIEW, Records
from scenes.scene import load_scene, load_shape

WRAPS = {"repeat": REPEAT, "clamp": CLAMP, "mirror": MIRROR}


class Layout:
    """Holds no mesh or texture, so that those can be shared and dropped on their own."""

    def __init__(self, blobs: Blobs, digest: Digest) -> None:
        scene = load_scene(blobs, digest)
        shapes = {shape: load_shape(blobs, shape) for shape in {part.shape for part in scene.parts}}
        self.parts = parts = [part for part in scene.parts if shapes[part.shape][part.mesh].triangles.size]
        meshes = [shapes[part.shape][part.mesh] for part in parts]
        self.lighting = scene.lighting
        self.max_vertices = max((len(mesh.positions) for mesh in meshes), default=0)
        self._object_ids = np.array([0, *(part.object_id for part in parts)], np.int32)
        self._transforms = np.array([(*part.transform, 0, 0, 0, 1) for part in parts]).reshape(-1, 4, 4)
        self._corners = self._transforms @ np.array([_box_corners(mesh) for mesh in meshes]).reshape(-1, 4, 8)

        self._surfaces = np.zeros(len(parts), SURFACE)
        self._surfaces["first_triangle"] = np.cumsum([0, *(len(mesh.triangles) for mesh in meshes)])[:-1]
        for surface, part in zip(self._surfaces, parts, strict=True):
            surface["mesh"] = part.mesh * MESH.itemsize  # Each frame adds the shape's address.
            surface["wrap_u"], surface["wrap_v"] = (WRAPS[wrap] for wrap in part.wrap)
            for name in ("color", "emission", "roughness", "metallic", "double_sided"):
                surface[name] = getattr(part, name)
        self._surfaces["normals_to_world"], self._surfaces["mirrored"] = _orientations(self._transforms)
        self.nbytes = 2048 * (len(parts) + 1)  # measured roughly, with the parts' Python objects

    def surfaces_in_view(self, pose: Pose, lens: Lens) -> tuple[list[int], Records]:
        """The places in `parts` of those whose boxes may show, and their records, still without addresses."""
        to_screen = _axes_to_screen(pose, lens) @ np.column_stack([np.eye(3), -pose.position])
        x, y, w = (to_screen @ self._corners).transpose(1, 0, 2)
        beyond = [x < -w, x > lens.width * w, y < -w, y > lens.height * w, w < lens.near_m, w > lens.far_m]
        places = np.flatnonzero(~np.array(beyond).all(axis=2).any(axis=0))
        surfaces = self._surfaces.take(places)
        surfaces["to_screen"] = to_screen @ self._transforms[places]
        return places.tolist(), surfaces

    def view(self, pose: Pose, lens: Lens) -> Records:
        rays = np.linalg.inv(_axes_to_screen(pose, lens))
        return np.array(
            [(lens.width, lens.height, rays, 1 / lens.near_m, 1 / lens.far_m, self.lighting.ambient)], VIEW
        )

    def lights(self, pose: Pose) -> Records:
        points = [(point.position_m - pose.position, 1, point.color) for point in self.lighting.points]
        suns = [(np.divide(s.direction, -math.hypot(*s.direction)), 0, s.color) for s in self.lighting.suns]
        return np.array([*points, *suns], LIGHT)

    def object_ids(self, triangle_numbers: NDArray[np.int32]) -> NDArray[np.int32]:
        return self._object_ids[np.searchsorted(self._surfaces["first_triangle"], triangle_numbers, "right")]


def _axes_to_screen(pose: Pose, lens: Lens) -> Floats:
    """From an offset from the camera, in world axes. Pixel centres fall on whole numbers."""
    focal_px = lens.focal_px
    pinhole: Floats = np.array(
        [[(lens.width - 1) / 2, -focal_px, 0], [(lens.height - 1) / 2, 0, -focal_px], [1, 0, 0]]
    )
    return pinhole @ pose.rotation.T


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
