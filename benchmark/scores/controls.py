"""Whether a run did too well on a hidden split, beside control tasks that nobody could have seen before."""

import math
from collections.abc import Sequence
from statistics import fmean

FLAG_ABOVE = 3.0


def excess(hidden: Sequence[float], control: Sequence[float]) -> float:
    """How far the hidden mean lies above the control mean, in pooled standard errors."""
    gap = fmean(hidden) - fmean(control)
    spread = math.sqrt((_squares(hidden) + _squares(control)) / max(len(hidden) + len(control) - 2, 1))
    if not spread:
        return math.copysign(math.inf, gap) if gap else 0.0
    return gap / (spread * math.sqrt(1 / len(hidden) + 1 / len(control)))


def _squares(values: Sequence[float]) -> float:
    mean = fmean(values)
    return math.fsum((value - mean) ** 2 for value in values)
