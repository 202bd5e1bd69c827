"""The peer for re-scoring: one episode, a group at a time, as anyone would write it with NumPy and SciPy."""

from collections import defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment


def plain_sums(room, predictions, *, keeps_own_box):
    groups = defaultdict(list)
    for target in room.targets:
        groups[target.group].append(target)
    position, rotation = room.start.position, room.start.rotation
    near_m = {f"within_{cm}cm": cm / 100 for cm in (5, 10, 20)}
    sums = dict.fromkeys(["submitted", "mean_iou", "gt0", "gt50", "gt90", "error_m", *near_m], 0.0)
    for targets in groups.values():
        named = [index for index, target in enumerate(targets) if target.id in predictions]
        if not named:
            continue
        lows, highs = np.array([t.low_m for t in targets]), np.array([t.high_m for t in targets])
        centers = (position + np.array([predictions[targets[i].id] for i in named]) @ rotation.T)[:, None]
        true_sizes = highs - lows
        sizes = true_sizes[named, None] if keeps_own_box else true_sizes[None]
        overlaps = np.minimum(centers + sizes / 2, highs) - np.maximum(centers - sizes / 2, lows)
        shared = np.maximum(overlaps, 0).prod(axis=2)
        ious = shared / (sizes.prod(axis=2) + true_sizes.prod(axis=1) - shared)
        for key, gains in (("mean_iou", ious), ("gt0", ious > 0), ("gt50", ious > 0.5), ("gt90", ious > 0.9)):
            sums[key] += gains[linear_sum_assignment(gains, maximize=True)].sum()
        errors = np.linalg.norm(centers - (lows + highs) / 2, axis=2)
        sums["error_m"] += errors[linear_sum_assignment(errors)].sum()
        for key, most_m in near_m.items():
            sums[key] += (errors[linear_sum_assignment(errors <= most_m, maximize=True)] <= most_m).sum()
        sums["submitted"] += len(named)
    return sums | {"targets": len(room.targets)}
