"""Where an episode starts."""

from collections.abc import Sequence

import numpy as np

from scenes.camera import Floats, Pose
from scenes.room import START_PITCH_DEG
from scenes.rooms.dice import Dice
from scenes.rooms.layout import RoomLayout
from scenes.rooms.plan import PARTITION_M
from scenes.rooms.walking import STEP_M

_MOST_IN_THE_OPEN = 0.5  # of the targets, with no wall between them and the start
_TRIES = 12


def choose_start(layouts: Sequence[RoomLayout], targets_m: Floats, dice: Dice) -> Pose:
    """In any space, where a person has room to look around but no view of the whole home, facing any way."""
    by_space = [places_m for layout in layouts if len(places_m := layout.starts_m())]
    tried_m = (dice.choice(dice.choice(by_space).tolist()) for _ in range(_TRIES))
    # The first that is good enough, or else the best.
    x_m, y_m, z_m = min(
        tried_m, key=lambda eye_m: max(_share_in_the_open(layouts, eye_m, targets_m), _MOST_IN_THE_OPEN)
    )
    x_m, y_m = x_m + dice.within(STEP_M / 2), y_m + dice.within(STEP_M / 2)
    return Pose(x_m, y_m, z_m, dice.within(180), START_PITCH_DEG)


def _share_in_the_open(layouts: Sequence[RoomLayout], eye_m: Sequence[float], targets_m: Floats) -> float:
    """A line of sight meets no wall if every step along it is in a space or in an opening."""
    steps = round(np.linalg.norm(targets_m - eye_m, axis=1).max() / PARTITION_M) + 2
    points_m = np.linspace(eye_m, targets_m, steps).reshape(-1, 3)
    blocks = [layout.space for layout in layouts] + [each.way_in.gap for each in layouts if each.way_in]
    is_open = np.any([block.covers(points_m) for block in blocks], axis=0)
    return float(is_open.reshape(steps, -1).all(axis=0).mean())
