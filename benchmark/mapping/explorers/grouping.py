"""Works out which of a detector's boxes show the same object."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from benchmark.mapping.explorers.camera import lengths
from benchmark.mapping.explorers.shapes import Noise, Shape, Sightings, fit
from scenes.camera import Floats

NOISE = Noise(rad=0.004, share=0.025, hidden_odds=2.0)
MIN_LIKENESS, MIN_MERIT, REFITS = 0.6, 0.12, 2


@dataclass(frozen=True)
class Candidate:
    """A shape, and the boxes that it explains: at most one from each picture."""

    shape: Shape
    sightings: Sightings
    logits: Floats  # by box and group


def candidates(sightings: Sightings, logits: Floats) -> Iterator[Candidate]:
    """Each grows from its *seed*: the surest box that no earlier one explains."""
    looks = np.sqrt(softmax(logits, axis=1))  # Two boxes that fit the same names have a product near 1.
    weights, pictures = sightings["weight"], sightings["picture"]
    sureness = expit(logits.max(axis=1)) * 0.3 ** sightings["is_cut"].sum(axis=1)
    is_free = np.ones(len(sightings), bool)
    for seed in np.argsort(-sureness, kind="stable"):
        if not is_free[seed]:
            continue
        likeness = looks @ looks[seed]
        is_alike = (likeness > MIN_LIKENESS) & (weights > 0.3 * weights[seed])
        alike = np.flatnonzero(is_free & is_alike & (pictures != pictures[seed]))
        center_m, agreeing = _best_range(sightings[seed], sightings[alike], likeness[alike])
        members = np.r_[seed, alike[agreeing]]
        shape = fit(sightings[members], NOISE, center_m)
        for _ in range(REFITS if len(members) > 1 else 0):
            look = weights[members] @ looks[members]
            near = np.flatnonzero(is_free & _may_show(sightings, shape))
            merits = _agreement(shape, sightings[near]) * weights[near] ** 0.3
            merits *= 0.3 + looks[near] @ look / lengths(look)
            found = near[_best_of_each_picture(sightings[near], merits * (merits > MIN_MERIT))]
            if not len(found) or set(found) == set(members):
                break
            members, shape = found, fit(sightings[found], NOISE, shape.center_m)
        is_free[members] = is_free[seed] = False
        yield Candidate(shape, sightings[members], logits[members])


def _best_range(seed: Sightings, others: Sightings, likeness: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The point on the seed's ray that most other boxes agree on, in direction and size; and those boxes."""
    origin_m, direction = seed["origin_m"], seed["direction"]
    slack = 1 + others["is_cut"].sum(axis=1) + seed["is_cut"].sum() / 2

    def agreement(ranges_m: Floats) -> Floats:
        offsets_m = origin_m + ranges_m[..., None] * direction - others["origin_m"]
        distances_m = lengths(offsets_m)
        sizes_rad = seed["size_rad"] * ranges_m / distances_m
        misses = lengths(offsets_m / distances_m[..., None] - others["direction"]) / (0.2 * sizes_rad + 0.005)
        size_errors = np.log(others["size_rad"] / sizes_rad) / 0.3
        agree: Floats = np.exp(-(misses**2 + size_errors**2) / slack**2 / 2)
        return agree * _range_agreement(others, distances_m)

    apart_m, cosines = others["origin_m"] - origin_m, others["direction"] @ direction
    along_others_m = (apart_m * others["direction"]).sum(axis=1)
    crossings_m = ((apart_m @ direction - cosines * along_others_m) / (1.001 - cosines**2)).clip(min=0.25)
    guess_m = np.nan_to_num(_center_ranges_m(seed), nan=2.0)
    ranges_m = np.r_[guess_m, crossings_m[agreement(crossings_m) > 0.15]]
    votes = agreement(ranges_m[:, None]) * likeness
    best = ((votes @ others["weight"] + 0.15) * _range_agreement(seed, ranges_m)).argmax()
    agreeing = _best_of_each_picture(others, votes[best] * others["weight"] * (votes[best] > 0.15))
    return origin_m + ranges_m[best] * direction, agreeing


def _center_ranges_m(sightings: Sightings) -> Floats:
    return np.asarray(sightings["range_m"] * (1 + 0.25 * sightings["size_rad"]))


def _range_agreement(sightings: Sightings, distances_m: Floats) -> Floats:
    """With the ranges from stereo, which are too often wrong to rule anything out."""
    spreads_m = 0.15 + distances_m * (0.06 + 0.3 * sightings["size_rad"])
    errors = (_center_ranges_m(sightings) - distances_m) / spreads_m
    return np.asarray(np.nan_to_num(0.15 + 0.85 * np.exp(-(errors**2) / 2), nan=0.6))


def _may_show(sightings: Sightings, shape: Shape) -> NDArray[np.bool_]:
    offsets_m = shape.center_m - sightings["origin_m"]
    off_ray_m = lengths(offsets_m - lengths(offsets_m)[:, None] * sightings["direction"])
    return off_ray_m < lengths(shape.half_extents_m) + 0.03


def _agreement(shape: Shape, sightings: Sightings) -> Floats:
    """1 for a whole box whose sides all touch the shape."""
    distances_m = lengths(shape.center_m - sightings["origin_m"])
    spreads_m = distances_m * (0.13 * sightings["size_rad"] + 0.005)
    overhangs = shape.overhangs_m(sightings) / spreads_m[:, None]
    fits: Floats = 1 / (1 + np.where(overhangs > 0, 0.3, 0.5) * overhangs**2).prod(axis=1)
    fits *= 0.7 ** sightings["is_cut"].sum(axis=1) * np.sqrt(_range_agreement(sightings, distances_m))
    return fits


def _best_of_each_picture(sightings: Sightings, merits: Floats) -> NDArray[np.intp]:
    ranked = np.argsort(-merits, kind="stable")[: np.count_nonzero(merits)]
    return ranked[np.unique(sightings["picture"][ranked], return_index=True)[1]]
