"""glTF materials, reduced to what the benchmark's look has."""

import io

import numpy as np
from PIL import Image

from scenes.geometry import MAX_TEXTURE_PX, Material, Wrap
from scenes.gltf import schema
from scenes.gltf.container import Container

WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
KTX_SIGNATURE = b"\xabKTX"


class Materials:
    def __init__(self, file: Container) -> None:
        self._file = file
        self._images: dict[int, tuple[bytes, tuple[int, ...]]] = {}

    def convert(self, source: schema.Material) -> Material:
        if source.extensions.glossiness is not None:
            raise self._file.unsupported("KHR_materials_pbrSpecularGlossiness")
        if source.emissive_texture and any(source.emissive_factor):
            raise self._file.unsupported("an emissive texture")
        pbr = source.pbr_metallic_roughness
        roughness, metallic = pbr.roughness_factor, pbr.metallic_factor
        if pbr.metallic_roughness_texture:
            _, (_, green, blue) = self._image(pbr.metallic_roughness_texture)
            roughness, metallic = roughness * green / 255, metallic * blue / 255
        texture, sampler = None, schema.Sampler()
        if pbr.base_color_factor[3] == 0:
            texture = _clear_texture()
        elif use := pbr.base_color_texture:
            texture, _ = self._image(use)
            if (index := self._file.document.textures[use.index].sampler) is not None:
                sampler = self._file.pick(self._file.document.samplers, index, "sampler")
        return Material(
            color=pbr.base_color_factor[:3],
            texture=texture,
            roughness=roughness,
            metallic=metallic,
            emission=tuple(
                np.multiply(source.emissive_factor, source.extensions.glow.emissive_strength).tolist()
            ),
            wrap=(WRAPS[sampler.wrap_s], WRAPS[sampler.wrap_t]),
            double_sided=source.double_sided,
        )

    def _image(self, use: schema.TextureUse) -> tuple[bytes, tuple[int, ...]]:
        """The image file and its mean colour. Decoding it now keeps a broken one from failing in a run."""
        file = self._file
        texture = file.pick(file.document.textures, use.index, "texture")
        if texture.source is None:
            raise file.unsupported(" and ".join(texture.extensions) or "a texture with no image")
        if texture.source not in self._images:
            image = file.pick(file.document.images, texture.source, "image")
            data = (
                file.fetch(image.uri or "data:")
                if image.buffer_view is None
                else file.view(image.buffer_view)
            )
            if bytes(data[:4]) == KTX_SIGNATURE:
                raise file.unsupported("a KTX2 texture")
            try:
                with Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]) as picture:
                    if picture.mode.startswith("I"):
                        raise file.unsupported("a 16-bit grey texture")
                    if max(picture.size) > MAX_TEXTURE_PX:
                        raise file.unsupported(f"a texture over {MAX_TEXTURE_PX} pixels a side")
                    mean = tuple(picture.convert("RGBA").convert("RGB").reduce(picture.size).tobytes())
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
                raise file.broken(f"image {texture.source} is not a readable PNG or JPEG") from error
            self._images[texture.source] = bytes(data), mean
        return self._images[texture.source]


def _clear_texture() -> bytes:
    Image.new("RGBA", (1, 1)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
