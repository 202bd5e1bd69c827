"""Wavefront OBJ, as the libraries write it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import mapbox_earcut
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from scenes.camera import Floats
from scenes.geometry import Material, Mesh, Surface

_COSINE_OF_CREASE = 0.77
_LEAST_OPACITY = 0.45  # Nothing is drawn translucent, and clearer glass would hide what is behind it.
_UNNAMED = Material((0.6, 0.6, 0.6), roughness=0.7, double_sided=True)
_FANS = {3: [0, 1, 2], 4: [0, 1, 2, 0, 2, 3]}


@dataclass(frozen=True, eq=False)
class Wavefront:
    points: Floats
    uvs: Floats
    corners: NDArray[np.int64]  # (triangles, 3, 2): an index into `points` and one into `uvs`
    paints: NDArray[np.int64]  # for each triangle, an index into `materials`
    materials: list[Material | None]  # None is clear glass

    def surfaces(self) -> Iterator[Surface]:
        """Shaded smooth except across creases. Most files have no normals, so none are read."""
        a, b, c = self.points[self.corners[..., 0]].transpose(1, 0, 2)
        areas = np.cross(b - a, c - a)
        drawn = np.linalg.norm(areas, axis=1) > 1e-12
        for paint in np.unique(self.paints[drawn]):
            if material := self.materials[paint]:
                chosen = drawn & (self.paints == paint)
                yield Surface(self._mesh(self.corners[chosen].reshape(-1, 2), areas[chosen]), material)

    def _mesh(self, corners: NDArray[np.int64], areas: Floats) -> Mesh:
        normals = _corner_normals(corners[:, 0], areas)
        # Corners that agree in point, texture and normal share a vertex.
        keys = np.column_stack([corners, ((normals + 1) * 63).round().astype(np.int64)])
        packed = np.ravel_multi_index(keys.T, (len(self.points), len(self.uvs), 127, 127, 127))
        _, firsts, triangles = np.unique(packed, return_index=True, return_inverse=True)
        return Mesh(
            self.points[corners[firsts, 0]].astype(np.float32),
            normals[firsts].astype(np.float32),
            self.uvs[corners[firsts, 1]].astype(np.float32),
            triangles.reshape(-1, 3).astype(np.uint32),
        )


def parse(obj: str, mtl: str, picture: Callable[[str], bytes | None]) -> Wavefront:
    """`picture` gives the file that a material names, if there is one."""
    named = {name: _material(fields, picture) for name, fields in _material_fields(mtl).items()}
    numbers = {name: number for number, name in enumerate(named, start=1)}
    # OBJ counts from 1, which leaves 0 for a corner with no texture and a face with no material.
    points, uvs, paint = [["0"] * 3], [["0"] * 2], 0
    corners: list[list[str]] = []
    paints: list[int] = []
    for keyword, words in _statements(obj):
        if keyword == "v":
            points.append(words[:3])
        elif keyword == "vt":
            uvs.append(words[:2])
        elif keyword == "usemtl":
            paint = numbers.get(" ".join(words), 0)
        elif keyword == "f":
            face = [f"{word}/".split("/", 2) for word in words]
            order = _FANS.get(len(face)) or _triangulated([points[int(corner[0])] for corner in face])
            corners += [face[index] for index in order]
            paints += [paint] * (len(order) // 3)
    return Wavefront(
        points=np.array(points, np.float64),
        uvs=np.array(uvs, np.float64) * (1, -1) + (0, 1),
        corners=np.array([(int(corner[0]), int(corner[1] or 0)) for corner in corners]).reshape(-1, 3, 2),
        paints=np.array(paints),
        materials=[_UNNAMED, *named.values()],
    )


def _statements(text: str) -> Iterator[tuple[str, list[str]]]:
    return ((words[0], words[1:]) for line in text.splitlines() if (words := line.split()))


def _triangulated(polygon: list[list[str]]) -> list[int]:
    """The corners of triangles that fill it, though it be concave, and that face the way it does."""
    points = np.array(polygon, np.float64)
    normal = np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0)
    flat = np.delete(points, np.abs(normal).argmax(), axis=1)
    triangles = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    a, b, c = points[triangles].transpose(1, 0, 2)
    backwards = np.cross(b - a, c - a) @ normal < 0
    return list(np.where(backwards[:, None], triangles[:, ::-1], triangles).ravel())


def _material_fields(mtl: str) -> dict[str, dict[str, list[str]]]:
    materials: dict[str, dict[str, list[str]]] = {}
    fields: dict[str, list[str]] = {}
    for keyword, words in _statements(mtl):
        if keyword == "newmtl":
            materials[" ".join(words)] = fields = {}
        fields[keyword] = words
    return materials


def _material(fields: dict[str, list[str]], picture: Callable[[str], bytes | None]) -> Material | None:
    if float(fields.get("d", ["1"])[-1]) < _LEAST_OPACITY:
        return None
    if texture := picture(" ".join(fields.get("map_Kd", []))):
        return replace(_UNNAMED, color=(1.0, 1.0, 1.0), texture=texture)
    red, green, blue = (min(float(channel), 1) ** 2.2 for channel in fields.get("Kd", ["0.8"] * 3))
    return replace(_UNNAMED, color=(red, green, blue))


def _corner_normals(vertices: NDArray[np.int64], areas: Floats) -> Floats:
    weights = np.repeat(areas, 3, axis=0)
    facing = weights / np.linalg.norm(weights, axis=1, keepdims=True)
    at_vertex = csr_array((np.ones(len(vertices)), (np.arange(len(vertices)), vertices)))
    neighbours = (at_vertex @ at_vertex.T).tocoo()
    neighbours.data *= (
        np.einsum("ij,ij->i", facing[neighbours.row], facing[neighbours.col]) > _COSINE_OF_CREASE
    )
    sums = np.asarray(neighbours @ weights)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))
