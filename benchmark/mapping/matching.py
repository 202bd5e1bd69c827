"""Which target each prediction is credited with, as the scorer's mean IoU has it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchmark.dialogue import Json
from benchmark.mapping.scoring import KEEPS_OWN_BOX, best_pairs, pair_up
from benchmark.mapping.survey import to_world
from scenes.camera import Floats
from scenes.room import Room


@dataclass(frozen=True, slots=True)
class Match:
    """Objects are given by their places in `room.targets`."""

    id: str  # as submitted
    target: int
    box: int  # the object whose box the scorer moves to the prediction
    center_m: Floats  # the prediction, in the world
    iou: float
    error_m: float


def match(room: Room, predictions: Json, scorer: str) -> list[Match]:
    """A match for each prediction.

    Those that overlap nothing take the nearest free targets of their groups.
    """
    named, ious, errors = pair_up(room, predictions, scorer)
    pairs = {row: column for row, column in np.column_stack(best_pairs(ious)).tolist() if ious[row, column]}
    unpaired = defaultdict[str, list[int]](list)
    for row, index in enumerate(named):
        if row not in pairs:
            unpaired[room.targets[index].group].append(row)
    taken = set(pairs.values())
    for group, rows in unpaired.items():
        free = [i for i, t in enumerate(room.targets) if t.group == group and i not in taken]
        nearest = best_pairs(-errors[rows][:, free])
        pairs |= {rows[row]: free[column] for row, column in zip(*nearest, strict=True)}
    ids = [room.targets[index].id for index in named]
    centers = to_world(room, np.array([predictions[entity] for entity in ids]).reshape(-1, 3))
    return [
        Match(
            id=ids[row],
            target=column,
            box=named[row] if KEEPS_OWN_BOX[scorer] else column,
            center_m=centers[row],
            iou=float(ious[row, column]),
            error_m=float(errors[row, column]),
        )
        for row, column in sorted(pairs.items())
    ]
