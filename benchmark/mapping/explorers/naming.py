"""Gives each listed id to the candidate that is likeliest to be that object."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import expit, softmax

from benchmark.mapping.explorers.camera import START, lengths
from benchmark.mapping.explorers.explorer import Explorer
from benchmark.mapping.explorers.grouping import Candidate
from benchmark.mapping.explorers.planner import Planner, Thing, precision
from scenes.camera import Floats

EVEN_ODDS = 0.02  # the evidence at which a candidate is as likely as not to be a target
MOST_RIVALS = 15


class Names(NamedTuple):
    things: dict[str, Thing]  # by id
    rivals: list[Thing]  # They have no id, but a close-up might win them one.


def give_names(candidates: Iterable[Candidate], explorer: Explorer, *, is_final: bool) -> Names:
    """The final names favour what is placed well. Until then, a close-up can still mend a place."""
    found = [each for each in candidates if _may_be_a_target(each, explorer.radius_m)]
    if not found:
        return Names({}, [])
    groups = list(explorer.ids)
    evidence = np.array([_evidence(each, explorer.planner) for each in found])
    evidence[_are_copies(found, evidence)] *= 0.1
    if is_final:
        evidence *= [[precision(each.sightings)] for each in found]

    def thing(row: int, column: int, doubt: float = 1.0) -> Thing:
        belief = doubt * evidence[row, column] / (evidence[row, column] + EVEN_ODDS)
        return Thing(groups[column], found[row].shape, found[row].sightings, belief)

    # The root lets a name that the detector hardly knows outbid a slightly better fit of a familiar one.
    entities = [entity for group in groups for entity in explorer.ids[group]]
    columns = np.repeat(range(len(groups)), [len(explorer.ids[group]) for group in groups])
    rows, slots = linear_sum_assignment(evidence[:, columns] ** 0.25, maximize=True)
    to_beat = np.full(len(groups), np.inf)
    np.minimum.at(to_beat, columns[slots], evidence[rows, columns[slots]])
    shares = evidence / (evidence + to_beat)
    shares[rows] = 0
    rivals = [row for row in np.argsort(-shares.max(axis=1))[:MOST_RIVALS] if shares[row].any()]
    return Names(
        {entities[slot]: thing(int(row), columns[slot]) for row, slot in zip(rows, slots, strict=True)},
        [thing(row, shares[row].argmax(), shares[row].max()) for row in rivals],
    )


def _may_be_a_target(candidate: Candidate, radius_m: float) -> bool:
    center_m = candidate.shape.center_m
    return bool(center_m[2] > -0.1 and lengths(center_m - START.position) < radius_m + 0.3)


def _evidence(candidate: Candidate, planner: Planner) -> Floats:
    """For each group, about the mean score over the pictures that should have shown the candidate."""
    chances = planner.chances(candidate.shape)
    chances[candidate.sightings["picture"]] = 1
    # A box counts for less if it fits another name better.
    scores: Floats = expit(candidate.logits) * softmax(candidate.logits, axis=1) ** 0.7
    return np.asarray(scores.sum(axis=0) / (2 + chances.sum()))


def _are_copies(found: Sequence[Candidate], evidence: Floats) -> NDArray[np.bool_]:
    """By candidate and group, whether a stronger candidate is the same object, or its whole or its part."""
    centers_m = np.array([each.shape.center_m for each in found])
    radii_m = lengths(np.array([each.shape.half_extents_m for each in found]))
    apart_m, strengths = lengths(centers_m - centers_m[:, None]), evidence.max(axis=1)
    smaller_m, larger_m = np.minimum.outer(radii_m, radii_m), np.maximum.outer(radii_m, radii_m)
    is_same = (apart_m < 0.45 * smaller_m) & (larger_m < 1.5 * smaller_m)
    is_copy = (is_same & (strengths > strengths[:, None])).any(axis=1)
    # A book on a shelf is an object of its own, so a part gives way only under the same name.
    is_part = (apart_m < 0.6 * larger_m)[..., None] & (evidence > evidence[:, None])
    return np.asarray(is_copy[:, None] | is_part.any(axis=1))
