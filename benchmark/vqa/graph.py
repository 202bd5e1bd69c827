"""A frame's scene graph. The ego car is at the origin, with +x ahead and +y to its left.

A class is None where the case lies too near a boundary to be judged from a picture.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from benchmark.metavqa.bands import DISTANCES, distance_band
from scenes.camera import Floats
from scenes.traffic.kinds import EGO_SIZE_M, KINDS, WITHOUT_HEADING
from scenes.traffic.scenario import Body

BANDS = {band.name: band for band in DISTANCES}
BAND_MARGINS_M = {2: 0.4, 10: 1.0, 30: 3.0}  # by limit
SECTORS = {
    (1, 1): "left-front",
    (1, 0): "front",
    (1, -1): "right-front",
    (0, 1): "left",
    (0, 0): "next-to",
    (0, -1): "right",
    (-1, 1): "left-back",
    (-1, 0): "back",
    (-1, -1): "right-back",
}
ALONG_MARGIN_M, ACROSS_MARGIN_M = 1.0, 0.5
# Clockwise from the ego's own heading, 45 degrees apart. The even ones span 30 degrees, and the odd ones 60.
HEADINGS = ("front", "right-front", "right", "right-back", "back", "left-back", "left", "left-front")
HEADING_MARGIN_DEG = 7.0
# How far off a careful viewer may judge a heading, in degrees, and the range from which that grows in step.
HEADING_ERRORS = {
    "pedestrian": (20.0, 10.0),
    "bike": (5.0, 25.0),
    "motorcycle": (5.0, 25.0),
    "ego": (0.0, 1.0),
}
HEADING_ERROR_OF_A_CAR = (3.0, 30.0)
DEPTH_ERROR = 0.08  # of the range: how well two depths can be told apart in a picture
# The kinds in photographs that nobody would take for one another. Only these are asked for, or offered.
PHOTO_KINDS = ("car", "truck", "bus", "motorcycle", "bike", "pedestrian", "traffic cone", "traffic barrier")
FACELESS = (*WITHOUT_HEADING, "trailer", "traffic object")


@dataclass(frozen=True, slots=True)
class Node:
    kind: str
    color: str  # empty in a photograph, whose annotations give none
    x_m: float
    y_m: float
    yaw_rad: float
    length_m: float
    width_m: float

    @classmethod
    def of(cls, body: Body, ego: Body) -> Self:
        place, yaw_rad = ego.offset_to(body.x_m, body.y_m), body.heading_rad - ego.heading_rad
        return cls(body.kind, body.color, *place, yaw_rad, *body.size_m[:2])

    @property
    def footprint(self) -> Floats:
        return np.array([self.x_m, self.y_m, self.yaw_rad, self.length_m, self.width_m])

    @property
    def range_m(self) -> float:
        return math.hypot(self.x_m, self.y_m)

    @property
    def has_heading(self) -> bool:
        return self.kind not in FACELESS

    @property
    def kinds(self) -> tuple[str, ...]:
        """The words that a question on its kind may offer. Drawn cars are sedans, SUVs and so on."""
        return KINDS if self.color else PHOTO_KINDS

    @property
    def heading_error_deg(self) -> float:
        error_deg, up_to_m = HEADING_ERRORS.get(self.kind, HEADING_ERROR_OF_A_CAR)
        return error_deg * max(1.0, self.range_m / up_to_m)

    @property
    def reach_m(self) -> tuple[float, float]:
        """How far its corners lie from its centre, along x and along y."""
        cos, sin = abs(math.cos(self.yaw_rad)), abs(math.sin(self.yaw_rad))
        return (self.length_m * cos + self.width_m * sin) / 2, (self.length_m * sin + self.width_m * cos) / 2

    def distance_m(self, other: "Node") -> float:
        return math.hypot(self.x_m - other.x_m, self.y_m - other.y_m)


EGO = Node("ego", "", 0.0, 0.0, 0.0, *EGO_SIZE_M[:2])


def band_of(distance_m: float) -> str:
    return distance_band(distance_m).name


def clear_band(distance_m: float) -> str | None:
    near_a_limit = any(abs(distance_m - limit) < margin for limit, margin in BAND_MARGINS_M.items())
    return None if near_a_limit else band_of(distance_m)


def possible_bands(distance_m: float) -> set[str]:
    """The distance bands that a careful viewer might give."""
    near = {limit for limit, margin in BAND_MARGINS_M.items() if abs(distance_m - limit) < margin}
    return {band_of(distance_m)} | {band.name for band in DISTANCES if near & {band.low, band.high}}


def band_in_words(name: str) -> str:
    return f"{name} ({BANDS[name].limits})"


def sector_of(target: Node, anchor: Node, *, slack: float = 0.0) -> str:
    """Boxes are compared on the ego's axes. A `slack` of 1 demands a margin's gap, and -1 forgives one."""
    (target_x, target_y), (own_x, own_y) = target.reach_m, anchor.reach_m
    along = _side(target.x_m - anchor.x_m, target_x + own_x + slack * ALONG_MARGIN_M)
    across = _side(target.y_m - anchor.y_m, target_y + own_y + slack * ACROSS_MARGIN_M)
    return SECTORS[along, across]


def possible_sectors(target: Node, anchor: Node) -> set[str]:
    places = {name: place for place, name in SECTORS.items()}
    strict, lax = (places[sector_of(target, anchor, slack=slack)] for slack in (1, -1))
    return {SECTORS[first[0], second[1]] for first in (strict, lax) for second in (strict, lax)}


def clear_sector(target: Node, anchor: Node) -> str | None:
    sectors = possible_sectors(target, anchor)
    return sectors.pop() if len(sectors) == 1 else None


def heading_of(node: Node, *, margin_deg: float = 0.0) -> str | None:
    for step, name in enumerate(HEADINGS):
        if turn_deg(node.yaw_rad, math.radians(-45 * step)) <= (30 if step % 2 else 15) - margin_deg:
            return name
    return None


def clear_heading(node: Node) -> str | None:
    """An object off to one side shows us another face than it would straight ahead.

    Its class must be the nearest of those 90 degrees apart whether or not the viewer allows for that.
    """
    if not node.has_heading or not (name := heading_of(node, margin_deg=HEADING_MARGIN_DEG)):
        return None
    centre_rad, as_seen_rad = (
        math.radians(-45 * HEADINGS.index(name)),
        node.yaw_rad - math.atan2(node.y_m, node.x_m),
    )
    off_deg = max(turn_deg(node.yaw_rad, centre_rad), turn_deg(as_seen_rad, centre_rad))
    return name if off_deg + node.heading_error_deg <= 45 - HEADING_MARGIN_DEG else None


def turn_deg(first_rad: float, second_rad: float) -> float:
    """The smaller angle between two headings."""
    return abs(math.degrees(math.remainder(first_rad - second_rad, math.tau)))


def _side(offset_m: float, apart_m: float) -> int:
    return 0 if abs(offset_m) < apart_m else 1 if offset_m > 0 else -1
