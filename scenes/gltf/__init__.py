"""Loading glTF 2.0. What the renderers could not draw is refused by name."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from scenes.camera import Floats
from scenes.geometry import Surface
from scenes.gltf import schema
from scenes.gltf.container import Container
from scenes.gltf.materials import Materials
from scenes.gltf.meshes import read_mesh
from scenes.transforms import quaternion_turn, scaling, translation

EXTENSIONS = {"KHR_materials_emissive_strength", "KHR_mesh_quantization", "KHR_texture_transform"}


def load_gltf(path: Path, *, root: Path | None = None) -> list[Surface]:
    """The default scene, in the file's own axes. Files that it names must lie under `root`, or its folder."""
    file = Container(path, root or path.parent)
    if unknown := sorted(set(file.document.extensions_required) - EXTENSIONS):
        raise file.unsupported(" and ".join(unknown))
    materials = Materials(file)

    @cache
    def surfaces_of(mesh: int) -> list[Surface]:
        return [_surface(file, materials, primitive) for primitive in file.document.meshes[mesh].primitives]

    surfaces = [s.moved(transform) for mesh, transform in _placed_meshes(file) for s in surfaces_of(mesh)]
    if not surfaces:
        raise file.broken("its scene has no meshes")
    return surfaces


def _surface(file: Container, materials: Materials, primitive: schema.Primitive) -> Surface:
    index = primitive.material
    source = schema.Material() if index is None else file.pick(file.document.materials, index, "material")
    material = materials.convert(source)
    return Surface(read_mesh(file, primitive, source.pbr_metallic_roughness.base_color_texture), material)


def _placed_meshes(file: Container) -> Iterator[tuple[int, Floats]]:
    document, seen = file.document, set()
    waiting = [
        (index, np.eye(4)) for index in file.pick(document.scenes, document.scene, "scene").nodes[::-1]
    ]
    while waiting:
        index, parent = waiting.pop()
        if index in seen:
            raise file.broken(f"node {index} is in its scene twice")
        seen.add(index)
        node = file.pick(document.nodes, index, "node")
        transform = parent @ _local_transform(file, node)
        waiting += [(child, transform) for child in node.children[::-1]]
        if node.mesh is None:
            continue
        mesh = file.pick(document.meshes, node.mesh, "mesh")
        if node.skin is not None:
            raise file.unsupported("a skinned mesh")
        if any(node.weights or mesh.weights):
            raise file.unsupported("morph targets")
        if "EXT_mesh_gpu_instancing" in node.extensions:
            raise file.unsupported("EXT_mesh_gpu_instancing")
        yield node.mesh, transform


def _local_transform(file: Container, node: schema.Node) -> Floats:
    if node.matrix:
        return np.array(node.matrix).reshape(4, 4).T
    if not np.linalg.norm(node.rotation):
        raise file.broken("a node's rotation is all zeros")
    x, y, z, w = node.rotation
    return translation(node.translation) @ quaternion_turn(w=w, x=x, y=y, z=z) @ scaling(*node.scale)
