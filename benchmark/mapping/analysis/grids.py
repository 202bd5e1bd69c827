"""Whether a model's marks fit the true centres better when read in another grid than the protocol's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from benchmark.dialogue import Json
from benchmark.mapping.ablations import GRID_1000
from benchmark.mapping.prompts import GRID_PX
from benchmark.mapping.survey import LENS
from benchmark.mapping.timeline import Timeline
from benchmark.track import Budgets
from scenes.room import Room

NORMALISED_GRID = 1000
NEAR_PX = 40.0
MIN_VOTES = 20
MIN_SHARE_OF_MARKS = 0.25
MIN_LEAD = 3  # Another grid needs this many times the votes of the protocol's grid.


def votes(room: Room, timeline: Timeline, budgets: Budgets) -> Counter[int | None]:
    """Each mark votes for the grid that puts it nearest to a centre of its group, or for None if not near."""
    if GRID_1000 in budgets.ablations:
        return Counter()
    sides = np.array([GRID_PX, budgets.picture_size_px, NORMALISED_GRID])
    centers = np.array([target.center_m for target in room.targets])
    groups = {a.id: [b.group == a.group for b in room.targets] for a in room.targets}
    # A centre behind the camera is near to nothing.
    seen = {
        name: np.nan_to_num(LENS.project((centers - pose.position) @ pose.rotation), nan=np.inf)
        for name, pose in timeline.frames.items()
    }
    # Refused calls count: a grid of 1000 gets most of them refused.
    marks = {(f.id, mark) for step in timeline.steps for f in step.triangulations for mark in f.marks}
    counted: Counter[int | None] = Counter()
    for entity, mark in marks:
        if entity in groups and mark.frame in seen:
            readings = np.outer(GRID_PX / sides, mark.pixel_xy)[:, None]
            misses_px = np.linalg.norm(readings - seen[mark.frame][groups[entity]], axis=2).min(axis=1)
            counted[int(sides[misses_px.argmin()]) if misses_px.min() < NEAR_PX else None] += 1
    return counted


def hint(episodes: Sequence[Counter[int | None]]) -> Json | None:
    counted = sum(episodes, Counter[int | None]())
    needed = max(MIN_VOTES, MIN_SHARE_OF_MARKS * counted.total(), MIN_LEAD * counted[GRID_PX])
    for grid, count in counted.most_common():
        if grid not in (None, GRID_PX) and count >= needed:
            return {"grid": grid, "marks": counted.total(), "fitting": count, "fitting_512": counted[GRID_PX]}
    return None
