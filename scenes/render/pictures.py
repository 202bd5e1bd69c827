"""Frames as files."""

import io
import math

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

JPEG_QUALITY = 82

# Pictures are small and many are made at once, so OpenCV's own threads would only spin.
cv2.setNumThreads(0)


def to_jpeg(rgb: NDArray[np.uint8], *, size_px: int) -> bytes:
    """Shrunk to `size_px` wide, keeping its proportions."""
    return _encode(shrink(rgb, size_px=size_px), "JPEG", quality=JPEG_QUALITY)


def to_png(rgb: NDArray[np.uint8]) -> bytes:
    return _encode(rgb, "PNG")


def shrink(rgb: NDArray[np.uint8], *, size_px: int) -> NDArray[np.uint8]:
    """Like Pillow's antialiased bicubic, which is several times slower. A narrower picture is left as it is."""
    height, width = rgb.shape[:2]
    if width <= size_px:
        return rgb
    # OpenCV's bicubic does not widen as it shrinks. This blur, fitted to Pillow's results, makes up for that.
    sigma_px = 0.25 + 0.28 * math.sqrt((width / size_px) ** 2 - 1)
    taps = 2 * math.ceil(1.9 * sigma_px) + 1
    size = (size_px, max(round(height * size_px / width), 1))
    blurred = cv2.GaussianBlur(rgb, (taps, taps), sigma_px)
    return np.asarray(cv2.resize(blurred, size, interpolation=cv2.INTER_CUBIC), np.uint8)


def _encode(rgb: NDArray[np.uint8], file_format: str, **options: int) -> bytes:
    Image.fromarray(rgb).save(file := io.BytesIO(), file_format, **options)
    return file.getvalue()
