from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from benchmark.dialogue import Json
from benchmark.mapping.survey import to_world
from benchmark.metrics import Metric, Tally
from benchmark.track import Scorer
from scenes.camera import Floats
from scenes.room import Room

THRESHOLDS = {"gt0": 0.0, "gt50": 0.5, "gt90": 0.9}
LABELS = {"mean_iou": "Mean IoU", "gt0": "IoU > 0", "gt50": "IoU > 0.5", "gt90": "IoU > 0.9"}
METRICS = (
    *(Metric(f"all_{key}", label, key, "targets") for key, label in LABELS.items()),
    *(Metric(f"submitted_{key}", f"{label}, submitted", key, "submitted") for key, label in LABELS.items()),
)
# Farther than any two points of a world, so that no match crosses groups.
OTHER_GROUP_M = 1e4


def _scorer(box_of_prediction: Callable[[Floats, list[int]], Floats]) -> Scorer[Room]:
    def tally(room: Room, answer: Json | None) -> Tally:
        predictions = answer["predictions"] if answer else {}
        # Rows follow the room's order, so the order of submission cannot change a last digit.
        named = [index for index, target in enumerate(room.targets) if target.id in predictions]
        lows, highs = np.array([(t.low_m, t.high_m) for t in room.targets]).transpose(1, 0, 2)
        groups = np.array([target.group for target in room.targets])
        points = np.array([predictions[room.targets[index].id] for index in named]).reshape(-1, 3)
        centers = to_world(room, points)[:, None]
        same_group = groups[named, None] == groups
        half_sizes = box_of_prediction(highs - lows, named) / 2
        ious = _iou(centers - half_sizes, centers + half_sizes, lows, highs) * same_group
        errors = np.where(same_group, np.linalg.norm(centers - (lows + highs) / 2, axis=2), OTHER_GROUP_M)
        sums = {
            "targets": len(room.targets),
            "submitted": len(named),
            "mean_iou": _best_total(ious),
            **{key: _best_total(ious > threshold) for key, threshold in THRESHOLDS.items()},
            "error_m": abs(_best_total(-errors)),
        }
        return Tally(finished=bool(answer and answer["finished"]), sums=sums)

    return Scorer(version=1, tally=tally)


def _iou(lows: Floats, highs: Floats, true_lows: Floats, true_highs: Floats) -> Floats:
    shared = (np.minimum(highs, true_highs) - np.maximum(lows, true_lows)).clip(min=0).prod(axis=-1)
    union = (highs - lows).prod(axis=-1) + (true_highs - true_lows).prod(axis=-1) - shared
    ious: Floats = np.divide(shared, union, out=np.zeros_like(shared), where=shared > 0)
    return ious


def _best_total(gains: Floats | NDArray[np.bool_]) -> float:
    """Pairs across groups gain nothing, so one assignment over the room equals one for each group."""
    from scipy.optimize import linear_sum_assignment  # slow to load, and most processes never score

    return float(gains[linear_sum_assignment(gains, maximize=True)].sum())


SCORERS = {
    "official": _scorer(lambda sizes, named: sizes[named, None]),  # the box of the id that was submitted
    "interchangeable": _scorer(lambda sizes, named: sizes[None]),  # the box of the target that it meets
}
