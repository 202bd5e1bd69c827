"""Grey patterns that cover one square metre and repeat. Materials tint them, so all rooms share each file."""

import io
from functools import cache

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from scenes.camera import Floats

_SIZE_PX = 256
_DOWN, _ACROSS = np.mgrid[:_SIZE_PX, :_SIZE_PX] / _SIZE_PX


def encode(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.convert("RGB").save(file, "PNG", compress_level=3)
    return file.getvalue()


def _grey(brightness: Floats) -> bytes:
    return encode(Image.fromarray((brightness.clip(0, 1) * 255).astype(np.uint8)))


def _noise(down_px: float, across_px: float) -> Floats:
    white = np.random.default_rng(0).standard_normal((_SIZE_PX, _SIZE_PX))
    blurred: Floats = gaussian_filter(white, (down_px, across_px), mode="wrap")
    return blurred / float(blurred.std())


def _grain() -> Floats:
    return 0.9 + 0.03 * _noise(0.6, 14) + 0.025 * _noise(3, 40)


def _courses(rows: int, columns: int, stagger: float, unevenness: float, joint: float) -> Floats:
    """Brightness of blocks laid in rows, each row shifted by `stagger` of a block."""
    row, down = np.divmod(_DOWN * rows, 1)
    column, across = np.divmod(_ACROSS * columns + row * stagger, 1)
    tones = 1 - unevenness * np.random.default_rng(1).random((rows, columns))
    in_joint = (down < rows / _SIZE_PX) | (across < columns / _SIZE_PX)
    return np.where(in_joint, joint, tones[row.astype(int), column.astype(int) % columns])


@cache
def wood() -> bytes:
    return _grey(_grain())


@cache
def planks() -> bytes:
    return _grey(_grain() * _courses(8, 1, 0.375, 0.16, 0.55))


@cache
def tiles(per_m: int) -> bytes:
    return _grey(_courses(per_m, per_m, 0, 0.06, 0.68) * (0.96 + 0.012 * _noise(5, 5)))


@cache
def bricks() -> bytes:
    return _grey(_courses(10, 4, 0.5, 0.1, 0.7) * (0.96 + 0.012 * _noise(1, 1)))


@cache
def plaster() -> bytes:
    return _grey(0.95 + 0.006 * _noise(7, 7) + 0.008 * _noise(1, 1))


@cache
def stone() -> bytes:
    veins = np.exp(-((_noise(14, 20) + 0.15 * _noise(2, 2)) ** 2) * 40)
    return _grey(0.94 - 0.13 * veins + 0.02 * _noise(0.7, 0.7))


@cache
def granite() -> bytes:
    return _grey(0.88 + 0.06 * _noise(0.7, 0.7) + 0.02 * _noise(5, 5))


@cache
def weave() -> bytes:
    return _grey(0.9 + 0.025 * _noise(0.4, 1.5) + 0.025 * _noise(1.5, 0.4))


@cache
def stripes(per_m: int, contrast: float) -> bytes:
    return _grey(0.96 - contrast * (_ACROSS * per_m % 1 < 0.5) + 0.01 * _noise(0.6, 0.6))


@cache
def checks(per_m: int) -> bytes:
    return _grey(1 - 0.16 * (_ACROSS * per_m % 1 < 0.5) - 0.16 * (_DOWN * per_m % 1 < 0.5))


@cache
def wicker() -> bytes:
    return _grey(_courses(32, 16, 0.5, 0.15, 0.5) * (0.75 + 0.25 * np.sin(_DOWN * 32 % 1 * np.pi)))
