from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from benchmark.dialogue import Json
from benchmark.mapping.survey import to_world
from benchmark.scores.metrics import Metric, Tally
from benchmark.track import Scorer
from scenes.camera import Floats
from scenes.room import Room, Target

THRESHOLDS = {"gt0": 0.0, "gt50": 0.5, "gt90": 0.9}
LABELS = {"mean_iou": "Mean IoU", "gt0": "IoU > 0", "gt50": "IoU > 0.5", "gt90": "IoU > 0.9"}
METRICS = (
    *(Metric(f"all_{key}", label, key, "targets", group="All targets") for key, label in LABELS.items()),
    *(
        Metric(f"submitted_{key}", f"{label}, submitted", key, "submitted", group="Submitted targets only")
        for key, label in LABELS.items()
    ),
)
# A thin thing gets little IoU even from a very good guess, so nearness is counted too.
NEAR_M = {"within_5cm": 0.05, "within_10cm": 0.1, "within_20cm": 0.2}
MEASURES = (
    Metric("coverage", "Coverage", "submitted", "targets", pooling="micro"),
    Metric(
        "center_error_m",
        "Centre error",
        "error_m",
        "submitted",
        unit="m",
        higher_is_better=False,
        pooling="micro",
        in_centimetres=True,
    ),
    *(
        Metric(key, f"Within {100 * near_m:.0f} cm", key, "targets", pooling="micro", on_board=False)
        for key, near_m in NEAR_M.items()
    ),
)
# Farther than any two points of a world, so that no match crosses groups.
OTHER_GROUP_M = 1e4
# By scorer: whether a prediction gets the box of the id that was submitted, or of the target that it meets.
KEEPS_OWN_BOX = {"official": True, "interchangeable": False}
CHANGE = "Runs now show their share of targets within 5, 10 and 20 cm. No score or rank has changed."
ROOMS_KEPT = 512  # A re-scoring goes round the rooms of its split once for each run.


@dataclass(frozen=True, slots=True)
class _Truth:
    """A room's targets as arrays."""

    lows: Floats
    highs: Floats
    centers: Floats
    half_sizes: Floats
    same_group: NDArray[np.bool_]


@lru_cache(maxsize=ROOMS_KEPT)
def _truth_of(targets: tuple[Target, ...]) -> _Truth:
    lows, highs = np.array([t.low_m for t in targets], float), np.array([t.high_m for t in targets], float)
    groups = np.array([target.group for target in targets])
    return _Truth(lows, highs, (lows + highs) / 2, (highs - lows) / 2, groups[:, None] == groups)


def pair_up(room: Room, predictions: Json, scorer: str) -> tuple[list[int], Floats, Floats]:
    """Returns the predicted ids' indices, and each one's IoU with and distance from every target."""
    # Rows follow the room's order, so the order of submission cannot change a last digit.
    named = [index for index, target in enumerate(room.targets) if target.id in predictions]
    truth, places = _truth_of(room.targets), np.array(named, dtype=np.intp)
    points = np.array([predictions[room.targets[index].id] for index in named]).reshape(-1, 3)
    # Only pairs within a group are worked out, and they are few.
    rows, columns = pairs = truth.same_group[places].nonzero()
    centers = to_world(room, points).take(rows, axis=0)
    half_sizes = truth.half_sizes.take(places[rows] if KEEPS_OWN_BOX[scorer] else columns, axis=0)
    lows, highs, true_centers = (
        each.take(columns, axis=0) for each in (truth.lows, truth.highs, truth.centers)
    )
    shape = len(named), len(room.targets)
    ious, errors = np.zeros(shape), np.full(shape, OTHER_GROUP_M)
    ious[pairs] = box_iou(centers - half_sizes, centers + half_sizes, lows, highs)
    errors[pairs] = np.linalg.norm(centers - true_centers, axis=1)
    return named, ious, errors


def _scorer(name: str) -> Scorer[Room]:
    def tally(room: Room, answer: Json | None) -> Tally:
        named, ious, errors = pair_up(room, answer["predictions"] if answer else {}, name)
        sums = {
            "targets": len(room.targets),
            "submitted": len(named),
            "mean_iou": best_total(ious),
            **{key: best_total(ious > threshold) for key, threshold in THRESHOLDS.items()},
            "error_m": abs(best_total(-errors)),
            **{key: best_total(errors <= near_m) for key, near_m in NEAR_M.items()},
        }
        return Tally(finished=bool(answer and answer["finished"]), sums=sums)

    return Scorer(version=2, tally=tally, change=CHANGE)


def box_iou(lows: Floats, highs: Floats, true_lows: Floats, true_highs: Floats) -> Floats:
    shared = (np.minimum(highs, true_highs) - np.maximum(lows, true_lows)).clip(min=0).prod(axis=-1)
    union = (highs - lows).prod(axis=-1) + (true_highs - true_lows).prod(axis=-1) - shared
    ious: Floats = np.divide(shared, union, out=np.zeros_like(shared), where=shared > 0)
    return ious


def best_pairs(gains: Floats | NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs across groups gain nothing, so one assignment over the room equals one for each group."""
    from scipy.optimize import linear_sum_assignment  # slow to load, and most processes never score

    return linear_sum_assignment(gains, maximize=True)


def best_total(gains: Floats | NDArray[np.bool_]) -> float:
    return float(gains[best_pairs(gains)].sum())


SCORERS = {name: _scorer(name) for name in KEEPS_OWN_BOX}
