"""Recall against the IoU threshold, and mean IoU against the turn."""

from collections.abc import Sequence

import numpy as np

from benchmark.dialogue import Json
from benchmark.mapping.analysis.notes import THRESHOLDS, MappingNote
from scenes.camera import Floats


def recall(notes: Sequence[MappingNote]) -> Json:
    return {"thresholds": list(THRESHOLDS), **_pooled(notes, np.array([note.hits for note in notes]))}


def score_by_turn(notes: Sequence[MappingNote], *, min_rooms: int) -> Json | None:
    """An episode that has ended keeps its score. None if any prediction was made at an unknown turn."""
    histories = [note.conduct.iou_sums if note.conduct else () for note in notes]
    if not any(histories) or any(note.errors_m and not note.conduct for note in notes):
        return None
    sums = np.zeros((len(notes), max(map(len, histories)) + 1))  # from turn 0, before any reply
    for row, history in zip(sums, histories, strict=True):
        for turn, total in enumerate(history, start=1):
            row[turn:] = total
    turns = _checkpoints(sums, min_rooms)
    return {"turns": turns, **_pooled(notes, sums[:, turns])}


def _checkpoints(sums: Floats, min_rooms: int) -> list[int]:
    """The first turn, the last, and those between at which no room or enough rooms changed the score."""

    def blends(before: int, after: int) -> bool:
        return not 0 < np.count_nonzero(sums[:, before] != sums[:, after]) < min_rooms

    turns, last = [0], sums.shape[1] - 1
    for turn in range(1, last):
        if blends(turns[-1], turn) and blends(turn, last):
            turns.append(turn)
    return [*turns, last]


def _pooled(notes: Sequence[MappingNote], sums: Floats) -> Json:
    targets = np.array([len(note.ious) for note in notes])
    return {
        "macro": (sums / targets[:, None]).mean(axis=0).tolist(),
        "micro": (sums.sum(axis=0) / targets.sum()).tolist(),
    }
