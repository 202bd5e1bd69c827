"""Wavefront OBJ, as the libraries write it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import mapbox_earcut
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from scenes.camera import Floats
from scenes.geometry.shapes import Material, Mesh, Surface

_COSINE_OF_CREASE = 0.77
_LEAST_OPACITY = 0.45  # Nothing is drawn translucent, and clearer glass would hide what is behind it.
_UNNAMED = Material((0.6, 0.6, 0.6), roughness=0.7, double_sided=True)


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
    points, uvs = _rows(obj, "v", 3), _rows(obj, "vt", 2)
    sections = f"\n{obj}".split("\nusemtl ")
    faces = [re.findall(r"\nf[ \t]+(.*)", section) for section in sections]
    paints = [numbers.get(section.partition("\n")[0].strip(), 0) for section in sections]
    corners, owners = _triangles([face for section in faces for face in section], points)
    return Wavefront(
        points=points,
        uvs=uvs * (1, -1) + (0, 1),
        corners=corners,
        paints=np.repeat(paints, [len(section) for section in faces])[owners],
        materials=[_UNNAMED, *named.values()],
    )


def _rows(obj: str, keyword: str, columns: int) -> Floats:
    """The first numbers of each line that starts with `keyword`, after a row of zeros."""
    lines = re.findall(rf"\n{keyword}((?:[ \t]+\S+){{{columns}}})", f"\n{obj}")
    return np.array(["0"] * columns + "".join(lines).split(), np.float64).reshape(-1, columns)


def _triangles(faces: list[str], points: Floats) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The triangles' corners, and the face of each. A corner is written as 1, 1/2, 1//3 or 1/2/3."""
    if not faces:
        raise ValueError("it has no faces")
    indices = np.array(" ".join(faces).replace("//", "/0/").replace("/", " ").split(), np.int64)
    sides, slashes = (
        np.array([len(face.split()) for face in faces]),
        np.array([face.count("/") for face in faces]),
    )
    strides = np.repeat(1 + slashes // sides, sides)
    starts = np.cumsum(strides) - strides
    corners = np.column_stack([indices[starts], indices[starts + (strides > 1)] * (strides > 1)])
    firsts = np.cumsum(sides) - sides
    order = [firsts[(sides == 3) | (sides == 4), None] + (0, 1, 2), firsts[sides == 4, None] + (0, 2, 3)]
    for first, count in zip(firsts[sides > 4], sides[sides > 4], strict=True):
        order.append(first + _triangulated(points[corners[first : first + count, 0]]))
    triangles = np.concatenate(order)
    return corners[triangles], np.repeat(np.arange(len(faces)), sides)[triangles[:, 0]]


def _triangulated(points: Floats) -> NDArray[np.int64]:
    """Triangles that fill a polygon, though it be concave, and that face the way it does."""
    normal = np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0)
    flat = np.delete(points, np.abs(normal).argmax(), axis=1)
    triangles = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    a, b, c = points[triangles].transpose(1, 0, 2)
    backwards = np.cross(b - a, c - a) @ normal < 0
    return np.where(backwards[:, None], triangles[:, ::-1], triangles).astype(np.int64)


def _material_fields(mtl: str) -> dict[str, dict[str, list[str]]]:
    materials: dict[str, dict[str, list[str]]] = {}
    fields: dict[str, list[str]] = {}
    for keyword, *words in filter(None, map(str.split, mtl.splitlines())):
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
