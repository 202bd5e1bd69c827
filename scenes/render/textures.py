"""Stored textures, decoded."""

import io

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenes.blobs import Blobs, Digest
from scenes.geometry.shapes import MAX_TEXTURE_PX
from scenes.render.srgb import BYTE_OF_WORD, WORD_OF_BYTE


def load_mip_levels(blobs: Blobs, digest: Digest) -> list[NDArray[np.uint8]]:
    """RGBA, halved down to one texel, averaging light rather than its encoding."""
    with Image.open(io.BytesIO(blobs.get(digest)), formats=["PNG", "JPEG"]) as image:
        if max(image.size) > MAX_TEXTURE_PX:
            raise ValueError(f"Texture {digest} is over {MAX_TEXTURE_PX} pixels a side.")
        rgba = np.asarray(image.convert("RGBA"))
    levels, linear = [rgba], cv2.LUT(rgba, WORD_OF_BYTE)
    while max(linear.shape[:2]) > 1:
        size = (max(linear.shape[1] // 2, 1), max(linear.shape[0] // 2, 1))
        linear = cv2.resize(linear, size, interpolation=cv2.INTER_AREA)
        levels.append(BYTE_OF_WORD.take(np.asarray(linear, np.uint16)))
    return levels
