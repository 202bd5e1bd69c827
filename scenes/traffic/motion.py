"""How generated actors move. Each function gives a value for every step of a scenario."""

import numpy as np
from numpy.typing import ArrayLike

from scenes.camera import Floats
from scenes.traffic.line import Line
from scenes.traffic.scenario import STEP_S

STEPS = 221
TIMES_S = np.arange(STEPS) * STEP_S


def travelled(speeds_mps: Floats) -> Floats:
    return np.asarray((np.cumsum(speeds_mps, axis=-1) - speeds_mps) * STEP_S)


def dip(
    cruise_mps: float, *, at_s: float, to_mps: float, hold_s: float, down_mps2: float, up_mps2: float
) -> Floats:
    """Speeds that fall from a cruise, stay low, and climb back."""
    lost_mps = cruise_mps - to_mps
    times_s = np.cumsum([at_s, lost_mps / down_mps2, hold_s, lost_mps / up_mps2])
    return np.asarray(np.interp(TIMES_S, times_s, [cruise_mps, to_mps, to_mps, cruise_mps]))


def follow(line: Line, along_m: ArrayLike, left_m: ArrayLike = 0.0, *, turned_rad: float = 0.0) -> Floats:
    """The states of an actor, which is absent beyond the line's ends. `turned_rad` is for one that stands."""
    along, left = (np.broadcast_to(np.asarray(values, np.float64), STEPS) for values in (along_m, left_m))
    points = line.at(along, left)
    veer = np.arctan2(np.gradient(left), np.gradient(along))
    speeds = np.hypot(*np.gradient(points, STEP_S, axis=0).T)
    states = np.column_stack([points, line.headings(along) + veer + turned_rad, speeds])
    states[(along < 0) | (along > line.length_m)] = np.nan
    return states
