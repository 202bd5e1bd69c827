"""Frames as files."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

JPEG_QUALITY = 82


def to_jpeg(rgb: NDArray[np.uint8], *, size_px: int) -> bytes:
    height, width = rgb.shape[:2]
    image = Image.fromarray(rgb).resize((size_px, max(round(height * size_px / width), 1)))
    image.save(file := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return file.getvalue()


def to_png(rgb: NDArray[np.uint8]) -> bytes:
    Image.fromarray(rgb).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
