"""What each action does in the half second that it is held."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from benchmark.driving.drive import STEPS_PER_DECISION
from benchmark.metavqa.vehicle import ACTIONS, roll_out
from scenes.camera import Floats
from scenes.traffic.kinds import EGO_SIZE_M
from scenes.traffic.scenario import Body

LETTERS = list(ACTIONS)
SPEED_STEP_MPS, FASTEST_MPS = 0.1, 25.0


def moves_at(speed_mps: float) -> Floats:
    """(actions, steps, 4): how far ahead, how far left, the turn and the speed, after each step."""
    car = Body("sedan", "white", EGO_SIZE_M, 0, 0, 0, speed_mps)
    rolled = [roll_out(car, action, STEPS_PER_DECISION)[1:] for action in ACTIONS.values()]
    return np.array([[(it.x_m, it.y_m, it.heading_rad, it.speed_mps) for it in cars] for cars in rolled])


def moved(cars: Floats, actions: NDArray[np.int64], step: int = -1) -> Floats:
    """Many cars (x, y, heading, speed) at a step of their actions. It is right to a few centimetres."""
    x, y, heading, speed = np.moveaxis(cars, -1, 0)
    row = np.rint(np.minimum(speed, FASTEST_MPS) / SPEED_STEP_MPS).astype(int)
    ahead, left, turn, later = np.moveaxis(_table()[row, actions, step], -1, 0)
    cos, sin, speed = np.cos(heading), np.sin(heading), np.maximum(later + speed - row * SPEED_STEP_MPS, 0)
    return np.stack(
        [x + ahead * cos - left * sin, y + ahead * sin + left * cos, heading + turn, speed], axis=-1
    )


@cache
def _table() -> Floats:
    return np.array(
        [moves_at(row * SPEED_STEP_MPS) for row in range(round(FASTEST_MPS / SPEED_STEP_MPS) + 1)]
    )
