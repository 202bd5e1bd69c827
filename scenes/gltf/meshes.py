"""glTF primitives as meshes."""

import math

import numpy as np
from numpy.typing import NDArray

from scenes.camera import Floats
from scenes.geometry import Mesh
from scenes.gltf import schema
from scenes.gltf.container import Container

TRIANGLES, STRIP = 4, 5  # of the modes; 6 is a fan


def read_mesh(file: Container, primitive: schema.Primitive, texture: schema.TextureUse | None) -> Mesh:
    """The mesh carries the one set of texture coordinates that `texture` uses, already transformed."""
    if primitive.mode < TRIANGLES:
        raise file.unsupported("points or lines")
    positions = _attribute(file, primitive, "POSITION", "VEC3")
    if positions is None:
        raise file.broken("a mesh has no POSITION")
    normals = _attribute(file, primitive, "NORMAL", "VEC3")
    colors = _attribute(file, primitive, "COLOR_0", "VEC3", "VEC4")
    uvs = _uvs(file, primitive, texture) if texture else np.zeros((len(positions), 2))
    if any(values is not None and len(values) != len(positions) for values in (normals, colors, uvs)):
        raise file.broken("a mesh's attributes differ in length")

    corners = _triangles(file, primitive, len(positions))
    if normals is None:
        # Flat shading: each triangle gets corners of its own.
        kept, triangles = corners.ravel(), np.arange(corners.size)
        a, b, c = positions[corners].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a).repeat(3, axis=0)
    else:
        # Vertices that no triangle uses would widen the object's box.
        kept, triangles = np.unique(corners, return_inverse=True)
        normals = normals[kept]
    return Mesh(
        positions=positions[kept].astype(np.float32),
        normals=(normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(min=1e-300)).astype(
            np.float32
        ),
        uvs=uvs[kept].astype(np.float32),
        triangles=triangles.reshape(-1, 3).astype(np.uint32),
        colors=None if colors is None else colors[kept, :3].astype(np.float32),
    )


def _attribute(file: Container, primitive: schema.Primitive, name: str, *types: str) -> Floats | None:
    if name not in primitive.attributes:
        return None
    values = file.array(primitive.attributes[name], *types)
    if not np.isfinite(values).all():
        raise file.broken(f"a mesh's {name} holds a number that is not finite")
    return values.astype(np.float64)


def _uvs(file: Container, primitive: schema.Primitive, texture: schema.TextureUse) -> Floats:
    transform = texture.extensions.transform
    name = f"TEXCOORD_{texture.tex_coord if transform.tex_coord is None else transform.tex_coord}"
    uvs = _attribute(file, primitive, name, "VEC2")
    if uvs is None:
        raise file.broken(f"a textured mesh has no {name}")
    cos, sin = math.cos(transform.rotation), math.sin(transform.rotation)
    moved: Floats = (uvs * transform.scale) @ np.array([[cos, -sin], [sin, cos]]) + transform.offset
    return moved


def _triangles(file: Container, primitive: schema.Primitive, vertex_count: int) -> NDArray[np.int64]:
    order = (
        np.arange(vertex_count)
        if primitive.indices is None
        else file.array(primitive.indices, "SCALAR")[:, 0]
    )
    if order.dtype.kind == "f" or order.min() < 0 or order.max() >= vertex_count:
        raise file.broken("a triangle names a vertex that its mesh lacks")
    if len(order) < 3 or (primitive.mode == TRIANGLES and len(order) % 3):
        raise file.broken(f"{len(order)} corners do not make whole triangles")
    order = order.astype(np.int64)
    if primitive.mode == TRIANGLES:
        return order.reshape(-1, 3)
    n = np.arange(len(order) - 2)
    places = [n, n + 1 + n % 2, n + 2 - n % 2] if primitive.mode == STRIP else [n + 1, n + 2, 0 * n]
    return order[np.column_stack(places)]
