"""Fits a solid to the boxes that an object has in several pictures.

Each side of a box is a plane through the camera that touches the object. The solid is an upright box with
rounded edges: the sum of a box, a level disc and a ball. How far that reaches towards a plane is linear in
their sizes, so for each heading the fit is weighted least squares.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from benchmark.mapping.explorers.camera import FOCAL, lengths, rays, unit
from scenes.camera import Floats, Pose

SIGHTING = np.dtype(
    [
        ("picture", int),  # its place among the pictures that were looked at
        ("origin_m", float, 3),
        ("direction", float, 3),  # through the middle of the box
        ("sides", float, (4, 3)),  # the planes' outward normals: left, top, right, bottom
        ("is_cut", bool, 4),  # by the picture's edge
        ("size_rad", float),
        ("range_m", float),  # of the surface there, roughly; NaN if unknown
        ("weight", float),
    ]
)
Sightings: TypeAlias = NDArray[Any]

HEADINGS_RAD = np.radians(np.arange(0, 90, 6))
USUAL_RANGE_M = 2.5
DOWN = np.array([[0.0, 0.0, -1.0]])


@dataclass(frozen=True)
class Noise:
    """How far off the side of a box usually is."""

    rad: float
    share: float  # of the box's size
    hidden_odds: float  # how much likelier it is to fall short of the object than to overshoot it


@dataclass(frozen=True)
class Shape:
    center_m: Floats
    sizes_m: Floats  # half the box's length, width and height, and the radii of the disc and the ball
    heading_rad: float

    @property
    def half_extents_m(self) -> Floats:
        length, width, height, disc, ball = self.sizes_m.tolist()
        return np.array([length + disc + ball, width + disc + ball, height + ball])

    def overhangs_m(self, sightings: Sightings) -> Floats:
        """How far it sticks out past each side of each box. Past a side that is cut, it may."""
        sides = sightings["sides"]
        overhangs_m: Floats = np.einsum("nsi,ni->ns", sides, self.center_m - sightings["origin_m"])
        overhangs_m += _reach(sides, np.array(self.heading_rad)) @ self.sizes_m
        overhangs_m[sightings["is_cut"] & (overhangs_m > 0)] = 0
        return overhangs_m


def sightings_of(boxes: Floats, pose: Pose, *, picture: int, edge: float) -> Sightings:
    """Boxes are (left, top, right, bottom) in shares of the picture. A side within `edge` of its is cut."""
    found = np.zeros(len(boxes), SIGHTING)
    normals = np.zeros((len(boxes), 4, 3))
    normals[..., 0], normals[:, range(4), [1, 2, 1, 2]] = boxes - 0.5, FOCAL
    found["sides"] = unit(normals * np.array([1, 1, -1, -1])[:, None]) @ pose.rotation.T
    found["picture"], found["origin_m"], found["weight"] = picture, pose.position, 1
    found["direction"] = rays(pose, (boxes[:, :2] + boxes[:, 2:]) / 2)
    found["is_cut"] = abs(boxes - 0.5) > 0.5 - edge
    diagonals = lengths(rays(pose, boxes[:, :2]) - rays(pose, boxes[:, 2:]))
    found["size_rad"] = diagonals / np.sqrt(2)
    return found


def fit(sightings: Sightings, noise: Noise, near_m: Floats | None = None) -> Shape:
    """`near_m` is a first guess at the centre."""
    near_m = _crossing(sightings) if near_m is None else near_m
    origins_m, directions = sightings["origin_m"] - near_m, sightings["direction"]
    distances_m, weights = lengths(origins_m), sightings["weight"]
    whole = weights * 0.05 ** sightings["is_cut"].sum(axis=1)
    size_m = float(np.average(sightings["size_rad"] * distances_m, weights=whole))
    ranges_m = np.nan_to_num(sightings["range_m"], nan=USUAL_RANGE_M)

    # A row for each side, then one for each range, and one for the floor.
    sides = sightings["sides"].reshape(-1, 3)
    normals = np.vstack([sides, -directions, DOWN])
    reach = _reach(normals, HEADINGS_RAD[:, None])
    reach[:, len(sides) : -1] *= 0.6  # The surface in the middle of a box is seldom the nearest.
    rows = np.concatenate([np.broadcast_to(normals, (len(reach), *normals.shape)), reach], axis=-1)
    wanted_m = np.r_[
        (sides * origins_m.repeat(4, axis=0)).sum(axis=1),
        -(directions * origins_m).sum(axis=1) - ranges_m,
        near_m[2],
    ]
    errors_m = np.r_[
        np.hypot(noise.rad * distances_m, noise.share * size_m).repeat(4),
        np.where(np.isnan(sightings["range_m"]), 10, 0.1 + 0.3 * size_m + 0.05 * ranges_m),
        0.004 + 0.02 * size_m,
    ]
    trust = np.r_[weights.repeat(4), weights / len(weights) ** 0.5, 1.0]
    is_cut = np.r_[sightings["is_cut"].ravel(), np.zeros(len(weights) + 1, bool)]
    # Where the solid sticks out past a side, that part may be hidden. Most things do not touch the floor.
    if_over = np.r_[np.full(len(sides), 1 / noise.hidden_odds), np.ones(len(weights)), 3.0] * ~is_cut
    if_short = np.r_[np.ones(len(errors_m) - 1), 0.3]

    usual_m = size_m * np.array([0, 0, 0, 0.25, 0.25, 0.35, 0.1, 0.05])
    firmness = 1 / (size_m * np.array([30, 30, 30, 0.4, 0.4, 0.4, 0.2, 0.15])) ** 2
    pulls = np.tile(trust * ~is_cut / errors_m**2, (len(rows), 1))
    pulls[:, -1] = 0
    is_negative = np.zeros((len(rows), 8), bool)
    for tolerance in (8, 4, 3, 2, 2, 2):
        pulled = rows.transpose(0, 2, 1) * pulls[:, None]
        matrices = pulled @ rows + np.eye(8) * (firmness * (1 + 1e5 * is_negative))[:, None]
        solutions = np.linalg.solve(matrices, (pulled @ wanted_m + firmness * usual_m)[..., None])[..., 0]
        is_negative[:, 3:] |= solutions[:, 3:] < 0
        misses = ((rows @ solutions[..., None])[..., 0] - wanted_m) / errors_m
        counts = trust * np.where(misses > 0, if_over, if_short)
        pulls = counts / (1 + (misses / tolerance) ** 2) / errors_m**2
    costs = (counts * 2 * np.log1p((misses / 2) ** 2)).sum(axis=1) + (solutions - usual_m) ** 2 @ firmness / 2
    best = costs.argmin()
    center_m = near_m + np.average(solutions[:, :3], axis=0, weights=np.exp(costs[best] - costs))
    return Shape(center_m, solutions[best, 3:].clip(min=0.001), float(HEADINGS_RAD[best]))


def _reach(normals: Floats, headings_rad: Floats) -> Floats:
    """How far each of the five sizes carries the solid along each normal, for a metre."""
    x, y, z = normals[..., 0], normals[..., 1], normals[..., 2]
    cos, sin = np.cos(headings_rad), np.sin(headings_rad)
    along = abs(x * cos + y * sin)
    reach = np.ones((*along.shape, 5))
    reach[..., 0], reach[..., 1], reach[..., 2], reach[..., 3] = (
        along,
        abs(y * cos - x * sin),
        abs(z),
        np.hypot(x, y),
    )
    return reach


def _crossing(sightings: Sightings) -> Floats:
    """Where the rays through the middles of the boxes come nearest to each other and to their ranges."""
    directions, ranges_m = sightings["direction"], sightings["range_m"]
    along = np.where(np.isnan(ranges_m), 1e-4, 0.02)[:, None, None]
    pulls = np.eye(3) - (1 - along) * directions[:, :, None] * directions[:, None]
    pulls *= (sightings["weight"] * 0.3 ** sightings["is_cut"].sum(axis=1))[:, None, None]
    points_m = sightings["origin_m"] + directions * np.nan_to_num(ranges_m, nan=USUAL_RANGE_M)[:, None]
    crossing_m: Floats = np.linalg.solve(pulls.sum(axis=0), np.einsum("nij,nj->i", pulls, points_m))
    return crossing_m
