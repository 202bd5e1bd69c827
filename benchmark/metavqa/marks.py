"""Set-of-Mark: a box, mask or contour on each chosen object, and a number that covers no other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmark.metavqa.marking import DEFAULT_MARKING, Marking
from scenes.traffic.scenario import Body

Ids: TypeAlias = NDArray[np.int32]
Rgb: TypeAlias = tuple[int, int, int]
Rectangle: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels. The last two lie just outside it."""

MAX_DISTANCE_M, MIN_PIXELS = 75.0, 1200  # of a visible object
ROOMY_DEPTH_PX = (
    30  # A label nearer than this to its object's edge would hide much of it, so it goes outside.
)
FONT, STROKE_PX, PADDING_PX, MARGIN_PX = cv2.FONT_HERSHEY_SIMPLEX, 2, 3, 4
MASK_OPACITY = 0.4
SHADE_ON_WHITE = 0.45  # The palette is too bright to read on white, so a number there is this much as bright.
GRID_PX = 4  # between the places that a label may take
WHITE: Rgb = (255, 255, 255)
# Bright on black, and unlike their neighbours in this list.
PALETTE: tuple[Rgb, ...] = (
    (255, 64, 255),
    (0, 255, 255),
    (255, 255, 0),
    (64, 255, 64),
    (255, 96, 96),
    (255, 168, 32),
    (176, 144, 255),
    (160, 255, 200),
    (255, 176, 208),
    (80, 176, 255),
    (200, 255, 96),
)


@dataclass(frozen=True, slots=True)
class Region:
    """What shows of one object."""

    box: Rectangle
    pixels: int
    girth: float = 1.0  # the share of its width that the object fills, where only a 3D box of it is known


@dataclass(frozen=True, slots=True)
class Mark:
    object_id: int
    label: int
    boxed: bool = True
    color: Rgb | None = None  # by default, one that goes with the label


def find_regions(ids: Ids) -> dict[int, Region]:
    """By object id, for each object that shows at all."""
    # Runs of one id along a row are a hundred times fewer than pixels.
    width, flat = ids.shape[1], ids.ravel()
    begins = np.empty(flat.size, np.bool_)
    np.not_equal(flat[1:], flat[:-1], out=begins[1:])
    begins[::width] = True
    starts = np.flatnonzero(begins)
    owners, lengths, (rows, lefts) = flat[starts], np.diff(starts, append=flat.size), np.divmod(starts, width)
    regions = {}
    for object_id in np.unique(owners[owners > 0]).tolist():
        own = owners == object_id
        left, row, length = lefts[own], rows[own], lengths[own]
        box = int(left.min()), int(row[0]), int((left + length).max()), int(row[-1]) + 1
        regions[object_id] = Region(box, int(length.sum()))
    return regions


def visible_ids(regions: Mapping[int, Region], bodies: Sequence[Body], ego: Body) -> list[int]:
    """The ids of objects that are near and large enough to be marked. `bodies[i]` has the id i + 1."""
    return [
        object_id
        for object_id, region in regions.items()
        if region.pixels > MIN_PIXELS and ego.distance_to(bodies[object_id - 1]) <= MAX_DISTANCE_M
    ]


def draw_marks(
    rgb: NDArray[np.uint8],
    ids: Ids,
    regions: Mapping[int, Region],
    marks: Sequence[Mark],
    marking: Marking = DEFAULT_MARKING,
) -> NDArray[np.uint8]:
    """A marked copy of the picture."""
    picture = rgb.copy()
    colors = {mark: mark.color or PALETTE[mark.label % len(PALETTE)] for mark in marks}
    for mark in marks:
        if mark.boxed:
            STYLES[marking.mark_style](
                picture, ids, mark.object_id, regions[mark.object_id].box, colors[mark]
            )
    on_white = marking.label_background == "white"
    for mark, (left, top, right, bottom) in place_labels(ids, regions, marks, marking.label_size).items():
        (plate := picture[top:bottom, left:right])[:] = 255 if on_white else 0
        ink = [round(part * SHADE_ON_WHITE) for part in colors[mark]] if on_white else colors[mark]
        corner, size = (PADDING_PX, bottom - top - PADDING_PX - 1), marking.label_size
        cv2.putText(plate, str(mark.label), corner, FONT, size, ink, _pen_px(size), cv2.LINE_AA)
    return picture


def _box(picture: NDArray[np.uint8], ids: Ids, object_id: int, box: Rectangle, color: Rgb) -> None:
    left, top, right, bottom = box
    for out in range(STROKE_PX):
        cv2.rectangle(picture, (left - out, top - out), (right - 1 + out, bottom - 1 + out), color)


def _mask(picture: NDArray[np.uint8], ids: Ids, object_id: int, box: Rectangle, color: Rgb) -> None:
    window = np.s_[box[1] : box[3], box[0] : box[2]]
    own, part = ids[window] == object_id, picture[window]
    part[own] = np.rint(part[own] * (1 - MASK_OPACITY) + np.multiply(color, MASK_OPACITY))


def _contour(picture: NDArray[np.uint8], ids: Ids, object_id: int, box: Rectangle, color: Rgb) -> None:
    """Just outside the object, so that a thin one still shows."""
    window = np.s_[
        max(box[1] - STROKE_PX, 0) : box[3] + STROKE_PX, max(box[0] - STROKE_PX, 0) : box[2] + STROKE_PX
    ]
    own = ids[window] == object_id
    grown = cv2.dilate(own.view(np.uint8), np.ones((2 * STROKE_PX + 1,) * 2, np.uint8))
    picture[window][(grown > 0) & ~own] = color


STYLES = {"box": _box, "mask": _mask, "contour": _contour}


def _pen_px(label_size: float) -> int:
    return round(STROKE_PX * label_size)


def place_labels(
    ids: Ids, regions: Mapping[int, Region], marks: Sequence[Mark], size: float = 1.0
) -> dict[Mark, Rectangle]:
    """Small objects choose first. Raises ValueError if the picture has no space for every label."""
    height, width = ids.shape
    coarse = np.ascontiguousarray(ids[::GRID_PX, ::GRID_PX])
    xs, ys = (np.arange(0, side, GRID_PX, dtype=np.float32) for side in (width, height))
    marked = np.isin(coarse, [mark.object_id for mark in marks]).astype(np.float32)
    placed: dict[Mark, Rectangle] = {}
    for mark in sorted(marks, key=lambda mark: (regions[mark.object_id].pixels, mark.label)):
        (text_width, text_height), _ = cv2.getTextSize(str(mark.label), FONT, size, _pen_px(size))
        half_x, half_y = (text_width + 1) // 2 + PADDING_PX, (text_height + 1) // 2 + PADDING_PX + 1
        left, top, right, bottom = regions[mark.object_id].box
        # The cost of centring it at each place: its gap from the box, and how far it is from the top middle.
        off_x, off_y = np.abs(xs - (left + right) / 2), np.abs(ys - (top + bottom) / 2)
        gap_x = np.maximum(off_x - (right - left) / 2 - half_x, 0)
        gap_y = np.maximum(off_y - (bottom - top) / 2 - half_y, 0)
        cost = np.add.outer(4 * gap_y + 0.2 * np.abs(ys - top + half_y), 4 * gap_x + 0.5 * off_x)
        # Covering its own object is bad, and covering another is worse.
        own = coarse == mark.object_id
        plate = 2 * half_x // GRID_PX + 1, 2 * half_y // GRID_PX + 1
        cost += cv2.blur(np.where(own, np.float32(50), 200 * marked), plate)
        window = _cells(left, top, right, bottom)
        depth = cv2.distanceTransform(np.pad(own[window], 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
        # A label without a box is tied to its object only by where it is.
        roomy = depth * GRID_PX * regions[mark.object_id].girth > (ROOMY_DEPTH_PX * size if mark.boxed else 0)
        cost[window] = np.where(roomy, -depth, cost[window])
        cost[:, (xs < half_x + MARGIN_PX) | (xs > width - half_x - MARGIN_PX)] = np.inf
        cost[(ys < half_y + MARGIN_PX) | (ys > height - half_y - MARGIN_PX)] = np.inf
        reach_x, reach_y = half_x + MARGIN_PX, half_y + MARGIN_PX
        for other in placed.values():
            cost[_cells(other[0] - reach_x, other[1] - reach_y, other[2] + reach_x, other[3] + reach_y)] = (
                np.inf
            )
        row, column = divmod(int(cost.argmin()), len(xs))
        if np.isinf(cost[row, column]):
            raise ValueError(f"A picture of {width} by {height} has no room for {len(marks)} labels.")
        x, y = column * GRID_PX, row * GRID_PX
        placed[mark] = x - half_x, y - half_y, x + half_x, y + half_y
    return placed


def _cells(left: int, top: int, right: int, bottom: int) -> tuple[slice, slice]:
    """The places of the grid that lie in a rectangle."""
    first_x, first_y, end_x, end_y = (max(-(-edge // GRID_PX), 0) for edge in (left, top, right, bottom))
    return slice(first_y, end_y), slice(first_x, end_x)
