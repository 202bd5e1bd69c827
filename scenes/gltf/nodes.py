"""Where a document's default scene puts its meshes."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from scenes.camera import Floats
from scenes.geometry.transforms import quaternion_turn, scaling, translation
from scenes.gltf import schema
from scenes.gltf.container import Container
from scenes.gltf.limits import MAX_NODES, MAX_PARTS, MAX_TRIANGLES


class Placement(NamedTuple):
    mesh: int
    transform: Floats
    weights: tuple[float, ...]  # of its morph targets


def placed_meshes(file: Container) -> list[Placement]:
    document, seen, placed = file.document, set(), []
    if len(document.nodes) > MAX_NODES:
        raise file.too_large(f"{MAX_NODES:,} nodes")
    roots = file.pick(document.scenes, document.scene, "scene").nodes if document.scenes else []
    waiting = [(index, np.eye(4)) for index in roots[::-1]]
    while waiting:
        index, parent = waiting.pop()
        if index in seen:
            raise file.broken(f"node {index} is in its scene twice")
        seen.add(index)
        node = file.pick(document.nodes, index, "node")
        transform = parent @ _local_transform(file, node)
        if not np.abs(transform).max() < 1e30:
            raise file.broken(f"the transform of node {index} overflows")
        waiting += [(child, transform) for child in node.children[::-1]]
        if node.mesh is None:
            continue
        mesh = file.pick(document.meshes, node.mesh, "mesh")
        if node.skin is not None:
            raise file.unsupported("a skinned mesh")
        if "EXT_mesh_gpu_instancing" in node.extensions:
            raise file.unsupported("EXT_mesh_gpu_instancing")
        if mesh.primitives:
            placed.append(Placement(node.mesh, transform, node.weights or mesh.weights))
    if not placed:
        raise file.broken("its scene has no meshes")
    _check_size(file, Counter(placement.mesh for placement in placed))
    return placed


def _local_transform(file: Container, node: schema.GltfNode) -> Floats:
    if node.matrix:
        return np.array(node.matrix).reshape(4, 4).T
    if not np.linalg.norm(node.rotation):
        raise file.broken("a node's rotation is all zeros")
    x, y, z, w = node.rotation
    return translation(node.translation) @ quaternion_turn(w=w, x=x, y=y, z=z) @ scaling(*node.scale)


def _check_size(file: Container, uses: Counter[int]) -> None:
    """Checks the counts that the document declares, before anything is decoded."""
    parts = triangles = 0
    for mesh, times in uses.items():
        for primitive in file.document.meshes[mesh].primitives:
            if "POSITION" not in primitive.attributes:
                raise file.broken("a mesh has no POSITION")
            corners = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
            count = file.pick(file.document.accessors, corners, "accessor").count
            parts += times
            triangles += times * (count // 3 if primitive.mode == schema.TRIANGLES else count)
    if parts > MAX_PARTS:
        raise file.too_large(f"{MAX_PARTS:,} parts")
    if triangles > MAX_TRIANGLES:
        raise file.too_large(f"{MAX_TRIANGLES:,} triangles")
