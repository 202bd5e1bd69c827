"""Targets' sizes beside those of the official scenes."""

from collections.abc import Sequence

import numpy as np

from benchmark.findings import Finding
from scenes.room import Room

PERCENTILES = (10, 25, 50, 75, 90)
REAL_M = {
    "longest": ((0.14, 0.24, 0.51, 0.87, 1.37), (0.15, 0.18, 0.34, 0.86, 1.79)),  # THOR, ReplicaCAD
    "shortest": ((0.02, 0.05, 0.15, 0.33, 0.54),),  # THOR
}
TOLERANCE = 0.25


def check_sizes(rooms: Sequence[Room]) -> Finding:
    sides_m = np.array([target.size_m for room in rooms for target in room.targets])
    figures, faults = {}, []
    for side, lengths_m in (("longest", sides_m.max(axis=1)), ("shortest", sides_m.min(axis=1))):
        found_m = np.percentile(lengths_m, PERCENTILES)
        figures[f"{side}_m"] = dict(zip(map(str, PERCENTILES), found_m.tolist(), strict=True))
        for percentile, length_m, *real_m in zip(PERCENTILES, found_m, *REAL_M[side], strict=True):
            least_m, most_m = (1 - TOLERANCE) * min(real_m), (1 + TOLERANCE) * max(real_m)
            if not least_m <= length_m <= most_m:
                faults.append(
                    f"the {side} side at percentile {percentile} is {length_m:.3f} m, "
                    f"outside {least_m:.3f} to {most_m:.3f}"
                )
    longest, shortest = (" / ".join(f"{m:.3f}" for m in row.values()) for row in figures.values())
    summary = f"Percentiles 10 / 25 / 50 / 75 / 90 in metres: longest side {longest}, shortest {shortest}."
    return Finding("sizes", not faults, summary, faults, figures)
