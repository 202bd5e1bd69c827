"""Which target each prediction is credited with, as the scorer's mean IoU has it."""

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
    pairs = {
        int(row): int(column) for row, column in zip(*best_pairs(ious), strict=True) if ious[row, column]
    }
    for group in {room.targets[index].group for index in named}:
        rows = [row for row, i in enumerate(named) if room.targets[i].group == group and row not in pairs]
        free = [i for i, t in enumerate(room.targets) if t.group == group and i not in pairs.values()]
        nearest = best_pairs(-errors[rows][:, free])
        pairs |= {rows[row]: free[column] for row, column in zip(*nearest, strict=True)}
    return [
        Match(
            id=(entity := room.targets[named[row]].id),
            target=column,
            box=named[row] if KEEPS_OWN_BOX[scorer] else column,
            center_m=to_world(room, np.array(predictions[entity])),
            iou=float(ious[row, column]),
            error_m=float(errors[row, column]),
        )
        for row, column in sorted(pairs.items())
    ]
