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
    """A JPEG, shrunk to `size_px` wide and keeping its proportions."""
    bgr = cv2.cvtColor(shrink(rgb, size_px=size_px), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def to_png(rgb: NDArray[np.uint8]) -> bytes:
    Image.fromarray(rgb).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def shrink(rgb: NDArray[np.uint8], *, size_px: int) -> NDArray[np.uint8]:
    """Antialiased bicubic. A picture that is narrow enough already is left as it is."""
    height, width = rgb.shape[:2]
    if width <= size_px:
        return rgb
    size, factor = (size_px, max(round(height * size_px / width), 1)), width / size_px
    if factor > 1.5:
        return np.asarray(Image.fromarray(rgb).resize(size, Image.Resampling.BICUBIC))
    # OpenCV's bicubic is several times faster but does not antialias. For a slight shrink, a blur fitted to
    # Pillow's results makes up for that.
    blurred = cv2.GaussianBlur(rgb, (3, 3), 0.25 + 0.28 * math.sqrt(factor**2 - 1))
    return np.asarray(cv2.resize(blurred, size, interpolation=cv2.INTER_CUBIC), np.uint8)
