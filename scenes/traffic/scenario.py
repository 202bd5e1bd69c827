"""A road, and everything on it over time. The ground is level at z = 0; headings turn left from +x."""

import math
from typing import Literal, Self, TypeAlias

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from scenes.camera import Floats, Vector
from scenes.traffic.kinds import Color, Kind

STEP_S = 0.1
MAX_STEPS, MAX_ACTORS = 250, 2_000
STATE_BYTES, POINT_BYTES = 16, 8

FeatureKind: TypeAlias = Literal[
    # Lines.
    "lane",
    "kerb",
    "white_solid",
    "white_broken",
    "yellow_solid",
    "yellow_broken",
    "yellow_double",
    # Polygons.
    "asphalt",
    "pavement",
    "crossing",
    "building",
    # Points.
    "trees",
]
OffRoadRule: TypeAlias = Literal["corridor", "road"]
"""Where a car must stay: near the logged path, as in MetaVQA, or on the map's asphalt."""


class Feature(msgspec.Struct, frozen=True, array_like=True):
    kind: FeatureKind
    packed: bytes
    height_m: float = 0.0

    @classmethod
    def of(cls, kind: FeatureKind, points_m: ArrayLike, height_m: float = 0.0) -> Self:
        return cls(kind, _pack(points_m), round(height_m, 2))

    @property
    def points_m(self) -> Floats:
        """(n, 2)."""
        return _unpack(self.packed, columns=2)


class Road(msgspec.Struct, frozen=True, cache_hash=True):
    features: tuple[Feature, ...] = ()


class Body(msgspec.Struct, frozen=True):
    """An actor at one moment."""

    kind: Kind
    color: Color
    size_m: Vector  # length, width, height
    x_m: float  # of its centre
    y_m: float
    heading_rad: float
    speed_mps: float = 0.0

    @property
    def footprint(self) -> Floats:
        return np.array([self.x_m, self.y_m, self.heading_rad, *self.size_m[:2]])

    def offset_to(self, x_m: float, y_m: float) -> tuple[float, float]:
        """How far a point is ahead of its centre, and how far to the left."""
        dx, dy = x_m - self.x_m, y_m - self.y_m
        cos, sin = math.cos(self.heading_rad), math.sin(self.heading_rad)
        return dx * cos + dy * sin, dy * cos - dx * sin

    def distance_to(self, other: "Body") -> float:
        return math.hypot(other.x_m - self.x_m, other.y_m - self.y_m)


class Actor(msgspec.Struct, frozen=True):
    kind: Kind
    color: Color
    size_m: Vector
    first_step: int
    packed: bytes

    @classmethod
    def of(cls, kind: Kind, color: Color, size_m: Vector, states: Floats) -> Self:
        """`states` has a row (x, y, heading, speed) for each step from 0, of NaN where it is absent."""
        present = np.flatnonzero(~np.isnan(states[:, 0]))
        return cls(kind, color, size_m, int(present[0]), _pack(states[present[0] : present[-1] + 1]))

    def states(self, steps: int) -> Floats:
        """The actor's states, in the form that `of` takes."""
        states, own = np.full((steps, 4), np.nan), _unpack(self.packed, columns=4)
        states[self.first_step : self.first_step + len(own)] = own
        return states

    def footprints(self, steps: int) -> Floats:
        return np.column_stack([self.states(steps)[:, :3], np.tile(self.size_m[:2], (steps, 1))])

    def at(self, step: int) -> Body | None:
        start = STATE_BYTES * (step - self.first_step)
        if not 0 <= start < len(self.packed):
            return None
        x, y, heading, speed = _unpack(self.packed[start : start + STATE_BYTES], columns=4)[0].tolist()
        return None if math.isnan(x) else Body(self.kind, self.color, self.size_m, x, y, heading, speed)


class Scenario(msgspec.Struct, frozen=True):
    steps: int
    ego: Actor  # as logged; it is present at every step
    actors: tuple[Actor, ...]
    road: Road
    safety_critical: bool
    layout: str = ""  # of a generated road
    hazard: str = ""  # that the generator staged
    off_road: OffRoadRule | msgspec.UnsetType = msgspec.UNSET  # left out for the corridor, to keep old hashes
    format: int = 1

    def __post_init__(self) -> None:
        """Checks the scenario, since a run folder holds a copy that anyone may have edited."""
        if not 2 <= self.steps <= MAX_STEPS or len(self.actors) > MAX_ACTORS:
            raise ValueError(f"A scenario has from 2 to {MAX_STEPS} steps, and at most {MAX_ACTORS:,} actors")
        for actor in (self.ego, *self.actors):
            count, rest = divmod(len(actor.packed), STATE_BYTES)
            if rest or not 0 <= actor.first_step <= self.steps - count:
                raise ValueError("An actor's states do not fit the scenario's steps")
        if not np.isfinite(self.ego.states(self.steps)).all():
            raise ValueError("The ego must be present at every step")
        sizes = [len(feature.packed) for feature in self.road.features if feature.kind == "asphalt"]
        if self.rule == "road" and (not sizes or any(size % POINT_BYTES for size in sizes)):
            raise ValueError("A scenario that is judged by its road needs the map's asphalt")

    @property
    def rule(self) -> OffRoadRule:
        return self.off_road or "corridor"

    def ego_at(self, step: int) -> Body:
        if (body := self.ego.at(step)) is None:
            raise IndexError(f"The scenario has no step {step}.")
        return body

    def bodies_at(self, step: int) -> list[Body]:
        """Everything but the ego."""
        return [body for actor in self.actors if (body := actor.at(step))]


def _pack(values: ArrayLike) -> bytes:
    """Packs the values rounded, so that the last bits of a machine's sines do not change a task's hash."""
    return (np.round(np.asarray(values, np.float64), 3) + 0.0).astype("<f4").tobytes()


def _unpack(packed: bytes, *, columns: int) -> Floats:
    return np.frombuffer(packed, "<f4").reshape(-1, columns).astype(np.float64)
