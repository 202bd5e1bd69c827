import io

import numpy as np
import pytest
from PIL import Image

from scenes.render.pictures import shrink, to_jpeg, to_png
from tests.shared_data import shared


def tiles(height, width):
    """Hard edges every 8 pixels: far busier than a room."""
    colors = np.random.default_rng(0).integers(0, 256, (height // 8, width // 8, 3), np.uint8)
    return colors.repeat(8, axis=0).repeat(8, axis=1)


def distance_from_pillow(rgb, size_px):
    ours = shrink(rgb, size_px=size_px)
    return np.abs(ours.astype(int) - Image.fromarray(rgb).resize(ours.shape[1::-1], Image.BICUBIC)).mean()


def test_a_png_is_lossless():
    assert np.array_equal(Image.open(io.BytesIO(to_png(tiles(16, 24)))), tiles(16, 24))


def test_a_jpeg_keeps_its_colors_and_proportions_at_quality_82():
    picture = Image.open(io.BytesIO(to_jpeg(np.full((90, 160, 3), (200, 90, 30), np.uint8), size_px=80)))
    Image.new("RGB", (8, 8)).save(model := io.BytesIO(), "JPEG", quality=82)
    assert (picture.size, picture.quantization) == ((80, 45), Image.open(model).quantization)
    assert picture.getpixel((9, 9)) == pytest.approx((200, 90, 30), abs=2)


def test_a_narrow_picture_is_not_enlarged():
    assert Image.open(io.BytesIO(to_jpeg(tiles(16, 24), size_px=384))).size == (24, 16)


@pytest.mark.parametrize("size_px", [480, 384, 342, 100])
def test_shrinking_looks_like_pillows_bicubic(size_px):
    assert distance_from_pillow(tiles(512, 512), size_px) < 3


def test_shrinking_real_frames_looks_like_pillows_bicubic():
    frames = [np.asarray(Image.open(p).convert("RGB")) for p in shared("data/sapien-frames").glob("*/*.png")]
    assert max(distance_from_pillow(frame, 384) for frame in frames) < 0.3
