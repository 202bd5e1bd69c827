import io

import numpy as np
from PIL import Image

from benchmark.uploads.limits import MAX_PICTURE_PX
from scenes.render.pictures import to_jpeg

DAMAGE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)  # what Pillow raises for bad bytes


def as_jpeg(data: bytes, *, size_px: int, verify: bool = False) -> bytes:
    """A JPEG at most `size_px` wide.

    One that fits is not encoded again, and is decoded only to `verify` it.
    """
    with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP"]) as image:
        if max(image.size) > MAX_PICTURE_PX:
            raise ValueError(f"it is larger than {MAX_PICTURE_PX:,} px a side")
        if verify:
            image.load()
        if (image.format, image.mode) == ("JPEG", "RGB") and image.width <= size_px:
            return data
        return to_jpeg(np.asarray(image.convert("RGB")), size_px=size_px)
