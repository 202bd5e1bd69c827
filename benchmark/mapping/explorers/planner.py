"""Chooses the next views: those that add most to what the pictures so far have shown.

A view is worth something for each object that it would place better, for each piece of furniture that it
would show more closely, and for each stretch of floor that no picture has shown yet. The last is what draws
the camera through doorways.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter, uniform_filter
from scipy.sparse import csr_array

from benchmark.mapping.explorers.camera import START, fits_in_frame, lengths, unit
from benchmark.mapping.explorers.shapes import Shape, Sightings
from benchmark.mapping.explorers.space import Space
from scenes.camera import Floats, Pose

SURVEY_PITCH_DEG, SURVEY_HEIGHT_M = -16, 1.2  # A stereo pair must see over the furniture to the walls.
AIMS = [
    Pose(0, 0, 0, yaw_deg, pitch_deg)
    for pitch_deg in (SURVEY_PITCH_DEG, 6, -12, -30, -50)
    for yaw_deg in range(0, 360, 15)
]
ROTATIONS = np.array([aim.rotation for aim in AIMS])
IS_SURVEY = np.array([aim.pitch_deg == SURVEY_PITCH_DEG for aim in AIMS])
PAIR_COST = 1.55  # in single pictures; under 2, since its second needs no detector and no reply

SPOT_STEP_M, SPOT_HEIGHTS_M, SPOT_RANGE_M = 0.4, (0.25, 0.85, 1.45), 3.0
# The worth of a first good look at a spot, in objects placed, while all the objects are still missing.
UNKNOWN_WORTH, FURNITURE_WORTH, WALL_WORTH, FLOOR_WORTH = 0.09, 0.2, 0.03, 0.02
ROAMING_PLACES, CLOSE_PLACES = 50, 70


class Purpose(Enum):
    LOOK_ROUND = auto()
    EXPLORE = auto()
    SEARCH = auto()
    CLOSE_UP = auto()


@dataclass(frozen=True)
class Thing:
    """An object that has been seen."""

    group: str
    shape: Shape
    sightings: Sightings
    belief: float = 1.0  # the chance that it is a target


@dataclass(frozen=True)
class View:
    pose: Pose
    purpose: Purpose
    is_pair: bool
    worth: float = math.inf
    subject: Thing | None = None


def look_round() -> list[View]:
    """With the first picture, these make a full turn."""
    return [
        View(Pose(0, 0, START.z, yaw_deg, SURVEY_PITCH_DEG), Purpose.LOOK_ROUND, is_pair=True)
        for yaw_deg in range(60, 360, 60)
    ]


class Planner:
    def __init__(self, space: Space, radius_m: float) -> None:
        self._space, self._random = space, np.random.default_rng(0)
        steps_m = np.arange(space.cells_m.min(), space.cells_m.max(), SPOT_STEP_M)
        spots_m = np.stack(np.meshgrid(steps_m, steps_m, SPOT_HEIGHTS_M), axis=-1).reshape(-1, 3)
        self._spots_m = spots_m[lengths(spots_m - START.position) < radius_m + SPOT_STEP_M / 2]
        self._looks = np.zeros(len(self._spots_m))  # how well each has been seen
        self._tries = np.zeros(len(self._spots_m))  # how often each should have been in a picture
        self.poses: list[Pose] = []

    def note(self, pose: Pose) -> None:
        """A picture has been looked at."""
        self.poses.append(pose)
        offsets_m = self._spots_m - pose.position
        framing = fits_in_frame(pose.rotation[None], unit(offsets_m))[:, 0]
        seen = np.flatnonzero(framing * (lengths(offsets_m) < 2 * SPOT_RANGE_M))
        clearness = self._space.clearness(pose.position, self._spots_m[seen], SPOT_STEP_M * 0.7)
        self._tries[seen] += framing[seen] * clearness
        self._looks[seen] += framing[seen] * clearness * _closeness(lengths(offsets_m[seen]))

    def chances(self, shape: Shape) -> Floats:
        """For each picture so far, how well it should have shown this shape, from 0 to 1."""
        origins_m = np.array([pose.position for pose in self.poses])
        offsets_m, radius_m = shape.center_m - origins_m, _radius_m(shape)
        local = np.einsum("ni,nij->nj", unit(offsets_m), [pose.rotation for pose in self.poses])
        radii_rad = radius_m / lengths(offsets_m)
        chances: Floats = fits_in_frame(np.eye(3)[None], local, radii_rad / 2)[:, 0] * (
            radii_rad / 0.06
        ).clip(max=1)
        seen = np.flatnonzero(chances)
        chances[seen] *= self._space.clearness(
            origins_m[seen], shape.center_m[None].repeat(len(seen), 0), radius_m + 0.2
        )
        return chances

    def views(self, things: Sequence[Thing], *, missing: float, pairs: bool) -> Iterator[View]:
        """From the best down, each allowing for those before. `missing` is the share of targets not found."""
        places_m = self._places_m(things)
        worths, is_unknown = self._spot_worths()
        worths *= np.exp(-1.5 * np.where(is_unknown, self._tries, self._looks)) * math.sqrt(missing)
        wanted = worths > 0.002
        worths, is_unknown = worths[wanted], is_unknown[wanted]
        spots = _Lines(self._space, places_m, self._spots_m[wanted], 0.0, SPOT_RANGE_M)
        spot_looks = spots.clearness * np.where(is_unknown[spots.end], 1, _closeness(spots.lengths_m))
        spots.framing[np.ix_(is_unknown[spots.end], ~IS_SURVEY)] = 0
        close_ups = _CloseUps(self, self._space, things, places_m)
        may_pair = pairs & (places_m[:, 2:] >= SURVEY_HEIGHT_M)
        costs = np.where(IS_SURVEY, np.where(may_pair, PAIR_COST, np.inf), 1)
        while True:
            spot_gains, thing_gains = spot_looks * worths[spots.end], close_ups.gains()
            gains = (spots.total(spot_gains) + close_ups.lines.total(thing_gains)) / costs
            place, aim = divmod(int(gains.argmax()), len(AIMS))
            of_spots, of_things = spots.shown(place, aim), close_ups.lines.shown(place, aim)
            spot_gains, thing_gains = spot_gains * of_spots, thing_gains * of_things
            purpose, subject = Purpose.EXPLORE if IS_SURVEY[aim] else Purpose.SEARCH, None
            if not IS_SURVEY[aim] and thing_gains.sum() > spot_gains.sum():
                purpose, subject = Purpose.CLOSE_UP, things[close_ups.lines.end[thing_gains.argmax()]]
            x, y, z = places_m[place].tolist()
            pose = Pose(x, y, z, AIMS[aim].yaw_deg, AIMS[aim].pitch_deg)
            yield View(pose, purpose, bool(IS_SURVEY[aim]), float(gains[place, aim]), subject)
            worths *= np.exp(-2.5 * np.bincount(spots.end, spot_looks * of_spots, len(worths)))
            close_ups.expect(of_things)
            costs[place] *= 1.4  # The place may prove to be a bad one, such as inside a wardrobe.

    def _places_m(self, things: Sequence[Thing]) -> Floats:
        """Some anywhere over open floor, and some near the things that are placed worst."""
        random, floor_m = self._random, self._space.cells_m[self._space.open]
        tries = 6 * ROAMING_PLACES
        roaming_m = np.c_[random.choice(floor_m, tries), random.choice([0.8, 1.5, 1.5, 1.8], tries)]
        roaming_m = roaming_m[self._space.has_room(roaming_m)]
        places_m = [START.position[None], _spread_out(roaming_m, ROAMING_PLACES)]
        if things:
            needs = np.array([thing.belief * (1.05 - precision(thing.sightings)) ** 2 for thing in things])
            chosen = random.choice(len(things), tries := 6 * CLOSE_PLACES, p=needs / needs.sum())
            centers_m = np.array([thing.shape.center_m for thing in things])[chosen]
            radii_m = np.array([_radius_m(thing.shape) for thing in things])[chosen]
            ways = unit(np.c_[unit(random.normal(size=(tries, 2))), random.uniform(0, 1, tries)])
            close_m = centers_m + ways * ((0.4 + 2.2 * radii_m) * random.uniform(1, 1.6, tries))[:, None]
            close_m[:, 2] = close_m[:, 2].clip(0.4, 2.1)
            is_clear = self._space.clearness(close_m, centers_m, radii_m + 0.15) > 0.3
            places_m.append(close_m[self._space.has_room(close_m) & is_clear][:CLOSE_PLACES])
        return np.vstack(places_m)

    def _spot_worths(self) -> tuple[Floats, NDArray[np.bool_]]:
        space = self._space
        x, y, z = space.index(self._spots_m)
        by_wall = maximum_filter(space.wall, 3)
        furniture = uniform_filter((space.solid & ~by_wall[..., None]).astype(np.float32), (5, 5, 7))
        is_unknown = ~maximum_filter(space.open | space.wall, 2)[x, y]
        bare = np.where(by_wall[x, y], WALL_WORTH, FLOOR_WORTH * (z < 5))
        known = np.maximum(bare, FURNITURE_WORTH * (furniture[x, y, z] / 0.08).clip(0, 1))
        return np.where(is_unknown, UNKNOWN_WORTH, known), is_unknown


class _Lines:
    """The lines of sight from places to ends that are in range and may be clear."""

    def __init__(
        self, space: Space, places_m: Floats, ends_m: Floats, radii_m: Floats | float, range_m: float
    ) -> None:
        radii_m = np.broadcast_to(radii_m, len(ends_m))
        apart_m = lengths(ends_m - places_m[:, None])
        place, end = np.nonzero((apart_m < range_m + 3 * radii_m) & (apart_m > 0.35 + radii_m))
        clearness = space.clearness(places_m[place], ends_m[end], radii_m[end] + 0.2)
        kept = clearness > 0.1
        self.place, self.end, self.clearness = place[kept], end[kept], clearness[kept]
        self.lengths_m = apart_m[self.place, self.end]
        self.directions = unit(ends_m[self.end] - places_m[self.place])
        self.radii_rad = radii_m[self.end] / self.lengths_m
        self.framing = fits_in_frame(*(a.astype("f4") for a in (ROTATIONS, self.directions, self.radii_rad)))
        self._starts = np.searchsorted(self.place, np.arange(len(places_m) + 1))

    def total(self, gains: Floats) -> Floats:
        """By place and aim, the sum over the lines that are in the picture."""
        by_place = csr_array(
            (gains.astype("f4"), np.arange(len(gains)), self._starts), (len(self._starts) - 1, len(gains))
        )
        return np.asarray(by_place @ self.framing)

    def shown(self, place: int, aim: int) -> Floats:
        return np.where(self.place == place, self.framing[:, aim], 0.0)


class _CloseUps:
    """What each line of sight would add to the precision of the thing at its end."""

    def __init__(self, planner: Planner, space: Space, things: Sequence[Thing], places_m: Floats) -> None:
        centers_m = np.array([thing.shape.center_m for thing in things]).reshape(-1, 3)
        radii_m = np.array([_radius_m(thing.shape) for thing in things])
        self.lines = lines = _Lines(space, places_m, centers_m, radii_m, 2.5)
        self._known = np.array([_information(thing.sightings) for thing in things]).reshape(-1, 3, 3)
        self._added = _across(lines.directions) * _sharpness(1.4 * lines.radii_rad)[:, None, None]
        self._odds = lines.clearness.copy()
        origins_m = np.array([pose.position for pose in planner.poses])
        for index, thing in enumerate(things):
            its = lines.end == index
            # A side from which it was seen is likely to show it again, and one from which it was not is not.
            likeness = (lines.directions[its] @ thing.sightings["direction"].T).max(axis=1)
            misses = planner.chances(thing.shape)
            misses[thing.sightings["picture"]] = 0
            nearness = (lines.directions[its] @ unit(thing.shape.center_m - origins_m).T).clip(0, 1) ** 8
            self._odds[its] *= thing.belief * (0.65 + 0.35 * likeness) * np.exp(-(0.25 + nearness) @ misses)

    def gains(self) -> Floats:
        known = self._known[self.lines.end]
        return self._odds * (_precision(known + self._added) - _precision(self._known)[self.lines.end])

    def expect(self, shown: Floats) -> None:
        np.add.at(self._known, self.lines.end, self._added * (shown * self.lines.clearness)[:, None, None])


def precision(sightings: Sightings) -> float:
    """Roughly the IoU that they should give. It needs close views from different sides."""
    return float(_precision(_information(sightings)))


def _information(sightings: Sightings) -> Floats:
    """The inverse of the covariance of the centre, whose unit is the object's size."""
    weights = _sharpness(sightings["size_rad"]) * 0.25 ** sightings["is_cut"].sum(axis=1)
    information: Floats = np.eye(3) * 2 + np.tensordot(weights, _across(sightings["direction"]), 1)
    return information


def _precision(information: Floats) -> Floats:
    variances = np.linalg.inv(information).trace(axis1=-2, axis2=-1)
    shares: Floats = np.exp(-3 * np.sqrt(variances))
    return shares


def _sharpness(sizes_rad: Floats) -> Floats:
    return 1 / (0.05**2 + (0.012 / sizes_rad) ** 2)


def _across(directions: Floats) -> Floats:
    return np.eye(3) - directions[:, :, None] * directions[:, None]


def _closeness(distances_m: Floats) -> Floats:
    return 1 / (1 + (distances_m / 1.8) ** 3)


def _radius_m(shape: Shape) -> float:
    return 0.85 * float(lengths(shape.half_extents_m))


def _spread_out(points_m: Floats, count: int) -> Floats:
    """Each is the farthest from those before, so that the sliver of floor past a doorway gets some."""
    chosen, apart_m = [], np.full(len(points_m), np.inf)
    for _ in range(min(count, len(points_m))):
        chosen.append(apart_m.argmax())
        apart_m = np.minimum(apart_m, lengths(points_m - points_m[chosen[-1]]))
    return points_m[chosen]
