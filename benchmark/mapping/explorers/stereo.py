"""Distances from two pictures that were taken one above the other."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmark.mapping.explorers.camera import FOCAL, STEREO_STEP_M, lengths
from scenes.camera import Floats

SIZE_PX, MOST_SHIFT_PX = 256, 80  # Nothing nearer than 0.4 m is matched.
MIN_CONTRAST = 3.0  # Sobel's response, which is 8 for each grey level a pixel


@cache
def pixel_centers() -> Floats:
    """(row, column, 2), in shares of the picture."""
    steps = (np.arange(SIZE_PX) + 0.5) / SIZE_PX
    return np.stack(np.meshgrid(steps, steps), axis=-1)


def grey(jpeg: bytes) -> NDArray[np.uint8]:
    whole = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))
    return np.asarray(cv2.resize(whole, (SIZE_PX, SIZE_PX), interpolation=cv2.INTER_AREA), np.uint8)


def ranges_m(lower_jpeg: bytes, upper_jpeg: bytes) -> Floats:
    """How far each pixel of the lower picture is. It is NaN where there is nothing to match."""
    lower, upper = (_sideways(jpeg) for jpeg in (lower_jpeg, upper_jpeg))
    matcher = cv2.StereoSGBM.create(
        numDisparities=MOST_SHIFT_PX,
        blockSize=5,
        P1=100,
        P2=1200,
        disp12MaxDiff=1,
        preFilterCap=31,
        uniquenessRatio=15,
        speckleWindowSize=120,
        speckleRange=1,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    shifts_px = matcher.compute(lower, upper)[:, MOST_SHIFT_PX:] / 16
    contrast = cv2.blur(abs(cv2.Sobel(lower, cv2.CV_32F, 1, 0)), (5, 5))[:, MOST_SHIFT_PX:]
    is_matched = (contrast > MIN_CONTRAST) & (shifts_px > 1) & (shifts_px < np.arange(SIZE_PX) - 2)
    slant = lengths(np.insert(pixel_centers() - 0.5, 0, FOCAL, axis=-1))
    return STEREO_STEP_M * SIZE_PX * slant / np.where(is_matched, shifts_px, np.nan).T[::-1]


def _sideways(jpeg: bytes) -> cv2.typing.MatLike:
    """OpenCV matches along rows, and gives nothing for the first columns, so those are padding."""
    return cv2.copyMakeBorder(
        cv2.rotate(grey(jpeg), cv2.ROTATE_90_CLOCKWISE), 0, 0, MOST_SHIFT_PX, 0, cv2.BORDER_REPLICATE
    )
