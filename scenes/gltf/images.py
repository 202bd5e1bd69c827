"""A document's images. Decoding them at import keeps a broken one from failing in a run."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from PIL import Image

from scenes.base.errors import InputError
from scenes.geometry.shapes import MAX_TEXTURE_PX
from scenes.gltf.container import Container
from scenes.gltf.limits import MAX_TEXELS

if TYPE_CHECKING:
    import opengl_basisu

BASIS_SIGNATURES = (b"\xabKTX", b"sB")
PLAIN_SIGNATURES = (b"\x89PNG", b"\xff\xd8")  # what the renderers read
ROWS_RUN_UP = b"KTXorientation\0ru"


class Images:
    def __init__(self, file: Container, used: Iterable[int]) -> None:
        """Sizes are checked from the headers, so that too many texels are refused before any is decoded."""
        self._file, texels = file, 0
        self._data: dict[int, bytes] = {}
        for index in sorted(used):
            image = file.pick(file.document.images, index, "image")
            view = image.buffer_view
            self._data[index] = file.fetch(image.uri or "data:") if view is None else bytes(file.view(view))
            file.spend(len(self._data[index]))
            with self._opened(index) as header:
                if max(header.width, header.height) > MAX_TEXTURE_PX:
                    raise file.unsupported(f"a texture over {MAX_TEXTURE_PX} pixels a side")
                if (texels := texels + header.width * header.height) > MAX_TEXELS:
                    raise file.too_large(f"{MAX_TEXELS:,} texels")
        self._stored: dict[int, bytes] = {}
        self._means: dict[int, bytes] = {}

    def stored(self, index: int) -> bytes:
        """An image as a PNG or JPEG file: its own bytes if it is one, else a PNG of its decoded texels."""
        if index not in self._stored:
            picture, data = self.picture(index), self._data[index]
            self._stored[index] = data if data.startswith(PLAIN_SIGNATURES) else _png(picture)
        return self._stored[index]

    def mean(self, index: int) -> bytes:
        """The image's mean red, green and blue."""
        if index not in self._means:
            picture = self.picture(index)
            self._means[index] = picture.convert("RGB").reduce(picture.size).tobytes()
        return self._means[index]

    def picture(self, index: int) -> Image.Image:
        """RGBA."""
        with self._opened(index) as image:
            if isinstance(image, Image.Image):
                if image.mode.startswith("I"):
                    raise self._file.unsupported("a 16-bit grey texture")
                return image.convert("RGBA")
            picture = Image.fromarray(image.transcode("rgba8").data)
            upside_down = image.y_flipped or ROWS_RUN_UP in self._data[index]
            return picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if upside_down else picture

    @contextmanager
    def _opened(self, index: int) -> Iterator["Image.Image | opengl_basisu.Texture"]:
        data = self._data[index]
        try:
            if data.startswith(BASIS_SIGNATURES):
                import opengl_basisu  # It has no wheel for Linux on ARM.

                yield opengl_basisu.open(data)
            else:
                with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP"]) as picture:
                    yield picture
        except ImportError as error:
            raise InputError(f"{self._file.path} uses KTX2 or Basis: install opengl-basisu.") from error
        except Image.DecompressionBombError as error:
            raise self._file.too_large("the texels that one image may have") from error
        except (OSError, ValueError, SyntaxError, IndexError) as error:
            reason = f" ({error})" if data.startswith(BASIS_SIGNATURES) else ""
            raise self._file.broken(
                f"image {index} is not a readable PNG, JPEG, WebP, or Basis texture{reason}"
            ) from error


@cache
def clear_texture() -> bytes:
    Image.new("RGBA", (1, 1)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _png(rgba: Image.Image) -> bytes:
    opaque = rgba.getchannel("A").getextrema() == (255, 255)
    (rgba.convert("RGB") if opaque else rgba).save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()
