"""Loading glTF 2.0. What the renderers could not draw is refused by name."""

from functools import cache
from pathlib import Path

from scenes.datasets.paths import Folder
from scenes.geometry.shapes import Surface
from scenes.gltf import schema
from scenes.gltf.container import Container
from scenes.gltf.glow import split_by_glow
from scenes.gltf.limits import MAX_TRIANGLES
from scenes.gltf.materials import Materials
from scenes.gltf.meshes import Geometry
from scenes.gltf.nodes import placed_meshes

EXTENSIONS = {
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "GOOGLE_texture_basis",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",  # A scene's lights are its dataset's, never a model's.
    "KHR_materials_emissive_strength",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
}


def load_gltf(path: Path, *, folder: Folder | None = None) -> list[Surface]:
    """The default scene, in the file's own axes. Files that it names must lie in `folder`, or its own."""
    file = Container(path, folder or Folder(path.parent))
    if unknown := sorted(set(file.document.extensions_required) - EXTENSIONS):
        raise file.unsupported(" and ".join(unknown))
    placed, meshes = placed_meshes(file), file.document.meshes
    materials = Materials(
        file, {primitive.material for p in placed for primitive in meshes[p.mesh].primitives}
    )

    @cache
    def surfaces_of(mesh: int, weights: tuple[float, ...]) -> list[Surface]:
        return [s for part in meshes[mesh].primitives for s in _surfaces(file, materials, part, weights)]

    surfaces, triangles = [], 0
    for placement in placed:
        for surface in surfaces_of(placement.mesh, placement.weights):
            surfaces.append(surface.moved(placement.transform))
            # Counted again: Draco need not hold what its accessors declare, and glow adds triangles.
            if (triangles := triangles + len(surface.mesh.triangles)) > MAX_TRIANGLES:
                raise file.too_large(f"{MAX_TRIANGLES:,} triangles")
    return surfaces


def _surfaces(
    file: Container, materials: Materials, primitive: schema.Primitive, weights: tuple[float, ...]
) -> list[Surface]:
    source, geometry = materials.source(primitive.material), Geometry(file, primitive)
    mesh = geometry.mesh(source.pbr_metallic_roughness.base_color_texture, weights)
    surface = Surface(mesh, materials.convert(source))
    if glow := materials.glow(source):
        pieces = split_by_glow(surface, geometry.uvs(source.emissive_texture), glow)
        file.spend(sum(3 * piece.mesh.positions.nbytes for piece in pieces))  # with normals and uvs
        return pieces
    return [surface]
