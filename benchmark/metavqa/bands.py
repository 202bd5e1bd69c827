"""The bands, such as "close" and "fast", in which prompts give distances and speeds."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Band:
    name: str
    low: float
    high: float
    limits: str  # as a prompt gives them


DISTANCES = (
    Band("very close", 0, 2, "0-2 m"),
    Band("close", 2, 10, "2-10 m"),
    Band("medium", 10, 30, "10-30 m"),
    Band("far", 30, math.inf, "over 30 m"),
)
SPEEDS = (
    Band("slow", 0, 4.47, "0-10 mph"),
    Band("moderate", 4.47, 13.41, "10-30 mph"),
    Band("fast", 13.41, 22.35, "30-50 mph"),
    Band("very fast", 22.35, math.inf, "over 50 mph"),
)


def distance_band(distance_m: float) -> Band:
    return next(band for band in DISTANCES if distance_m <= band.high)


def speed_band(speed_mps: float) -> Band:
    return next(band for band in SPEEDS if speed_mps < band.high)
