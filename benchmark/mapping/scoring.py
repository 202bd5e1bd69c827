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
    *(Metric(f"all_{key}", label, key, "targets", group="All targets") for key, label in LABELS.items()),
    *(
        Metric(f"submitted_{key}", f"{label}, submitted", key, "submitted", group="Submitted targets only")
        for key, label in LABELS.items()
    ),
)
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
)
# Farther than any two points of a world, so that no match crosses groups.
OTHER_GROUP_M = 1e4
# By scorer: whether a prediction gets the box of the id that was submitted, or of the target that it meets.
KEEPS_OWN_BOX = {"official": True, "interchangeable": False}


def pair_up(room: Room, predictions: Json, scorer: str) -> tuple[list[int], Floats, Floats]:
    """The predicted ids' places in the room, then each one's IoU with, and distance from, every target."""
    # Rows follow the room's order, so the order of submission cannot change a last digit.
    named = [index for index, target in enumerate(room.targets) if target.id in predictions]
    lows, highs = np.array([(t.low_m, t.high_m) for t in room.targets]).transpose(1, 0, 2)
    groups = np.array([target.group for target in room.targets])
    points = np.array([predictions[room.targets[index].id] for index in named]).reshape(-1, 3)
    centers = to_world(room, points)[:, None]
    same_group = groups[named, None] == groups
    sizes = highs - lows
    half_sizes = (sizes[named, None] if KEEPS_OWN_BOX[scorer] else sizes[None]) / 2
    ious = box_iou(centers - half_sizes, centers + half_sizes, lows, highs) * same_group
    errors = np.where(same_group, np.linalg.norm(centers - (lows + highs) / 2, axis=2), OTHER_GROUP_M)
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
        }
        return Tally(finished=bool(answer and answer["finished"]), sums=sums)

    return Scorer(version=1, tally=tally)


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
