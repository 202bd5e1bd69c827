"""Boxes and ids drawn over the targets in a picture, for the `boxed_targets` ablation."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import find_objects

from scenes.room import Target

MIN_VISIBLE_PX = 12  # A box round less would give away what nobody could see.
TEXT_PX = 11
COLOURS = ("#ffe119", "#42f4f4", "#7dff5a", "#ff9be0", "#ffb066", "#ffffff")

Box = tuple[float, float, float, float]


def boxed(rgb: NDArray[np.uint8], ids: NDArray[np.int32], targets: Sequence[Target]) -> NDArray[np.uint8]:
    """`rgb` is at the size that is sent, so that the ids can be read. `ids` may be larger."""
    picture, scale = Image.fromarray(rgb), rgb.shape[1] / ids.shape[1]
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(TEXT_PX)
    areas_px, boxes = np.bincount(ids.ravel()), dict[int, Box]()
    for index, found in enumerate(find_objects(ids, len(targets))):
        if found and areas_px[index + 1] >= MIN_VISIBLE_PX:
            rows, columns = found
            boxes[index] = columns.start * scale, rows.start * scale, columns.stop * scale, rows.stop * scale
            draw.rectangle(boxes[index], outline=COLOURS[index % len(COLOURS)])
    # A label keeps off other labels, and off the targets that it could hide.
    taken = [box for box in boxes.values() if _overlap(box, box) < (4 * TEXT_PX) ** 2]
    for index, box in sorted(boxes.items(), key=lambda pair: areas_px[pair[0] + 1]):
        places = _places(box, draw.textlength(targets[index].id, font) + 2, TEXT_PX + 2, rgb.shape[1])
        taken.append(plate := min(places, key=lambda place: sum(_overlap(place, t) for t in taken)))
        draw.rectangle(plate, fill=COLOURS[index % len(COLOURS)])
        draw.text((plate[0] + 1, plate[1]), targets[index].id, "black", font)
    return np.asarray(picture)


def _places(box: Box, width: float, height: float, side: int) -> list[Box]:
    """Where a label may touch its box, inside the picture."""
    left, top, right, bottom = box
    corners = [(x, y) for y in (top - height, bottom) for x in (left, right - width)]
    corners += [(x, y) for x in (right, left - width) for y in (top, bottom - height)]
    inside = [(max(min(x, side - width), 0), max(min(y, side - height), 0)) for x, y in corners]
    return [(x, y, x + width, y + height) for x, y in inside]


def _overlap(a: Box, b: Box) -> float:
    return max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
