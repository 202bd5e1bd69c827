"""glTF materials, reduced to what the benchmark's look has."""

from collections.abc import Iterable

import numpy as np

from scenes.geometry.shapes import Material, Wrap
from scenes.gltf import schema
from scenes.gltf.container import Container
from scenes.gltf.glow import Glow
from scenes.gltf.images import Images, clear_texture

WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
IMAGE_EXTENSIONS = ("KHR_texture_basisu", "GOOGLE_texture_basis", "EXT_texture_webp")


class Materials:
    def __init__(self, file: Container, used: Iterable[int | None]) -> None:
        self._file = file
        textures = [use for index in used for use in _drawn_textures(self.source(index)) if use]
        self._images = Images(file, {self._image_of(use) for use in textures})
        self._glows: dict[tuple[int, tuple[Wrap, Wrap]], Glow] = {}

    def source(self, index: int | None) -> schema.GltfMaterial:
        file = self._file
        return (
            schema.GltfMaterial() if index is None else file.pick(file.document.materials, index, "material")
        )

    def convert(self, source: schema.GltfMaterial) -> Material:
        """The material's emission is still to be multiplied by its `glow`, if it has one."""
        if source.extensions.glossiness is not None:
            raise self._file.unsupported("KHR_materials_pbrSpecularGlossiness")
        pbr, (paint, finish, _) = source.pbr_metallic_roughness, _drawn_textures(source)
        roughness, metallic = pbr.roughness_factor, pbr.metallic_factor
        if finish:
            _, green, blue = self._images.mean(self._image_of(finish))
            roughness, metallic = roughness * green / 255, metallic * blue / 255
        untextured = None if pbr.base_color_factor[3] else clear_texture()
        return Material(
            color=pbr.base_color_factor[:3],
            texture=self._images.stored(self._image_of(paint)) if paint else untextured,
            roughness=roughness,
            metallic=metallic,
            emission=tuple(
                np.multiply(source.emissive_factor, source.extensions.glow.emissive_strength).tolist()
            ),
            wrap=self._wrap(paint),
            double_sided=source.double_sided,
        )

    def glow(self, source: schema.GltfMaterial) -> Glow | None:
        if (use := _drawn_textures(source)[2]) is None:
            return None
        image, wrap = key = self._image_of(use), self._wrap(use)
        if key not in self._glows:
            self._glows[key] = Glow(self._images.picture(image), wrap)
        return self._glows[key]

    def _wrap(self, use: schema.TextureUse | None) -> tuple[Wrap, Wrap]:
        document, sampler = self._file.document, schema.Sampler()
        if use and (index := document.textures[use.index].sampler) is not None:
            sampler = self._file.pick(document.samplers, index, "sampler")
        return WRAPS[sampler.wrap_s], WRAPS[sampler.wrap_t]

    def _image_of(self, use: schema.TextureUse) -> int:
        """A compressed image is the author's first choice: a plain one beside it may be a placeholder."""
        texture = self._file.pick(self._file.document.textures, use.index, "texture")
        choices = [texture.extensions[name].source for name in IMAGE_EXTENSIONS if name in texture.extensions]
        for index in [*choices, texture.source]:
            if index is not None:
                return index
        raise self._file.unsupported(" and ".join(texture.extensions) or "a texture with no image")


def _drawn_textures(source: schema.GltfMaterial) -> list[schema.TextureUse | None]:
    """Base colour, metallic-roughness and emissive, each where it can show."""
    pbr = source.pbr_metallic_roughness
    return [
        pbr.base_color_texture if pbr.base_color_factor[3] else None,
        pbr.metallic_roughness_texture,
        source.emissive_texture if any(source.emissive_factor) else None,
    ]
