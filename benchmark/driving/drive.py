"""The ego car in a scenario. Other traffic follows its log, and a collision changes nothing."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from benchmark.driving.route import Route
from benchmark.metavqa.vehicle import ACTIONS, advance
from scenes.camera import Floats
from scenes.traffic.asphalt import Asphalt
from scenes.traffic.footprints import overlap
from scenes.traffic.kinds import VEHICLES
from scenes.traffic.scenario import Body, OffRoadRule, Scenario

End: TypeAlias = Literal["arrived", "off road", "wrong way", "out of time"]
Choice: TypeAlias = str | None
"""An action's letter, or None for a reply that named none."""

STEPS_PER_DECISION = 5
DEFAULT_CHOICE = "E"
ARRIVAL_SHARE, BACKWARDS_SHARE = 0.95, -0.1
# How far to the route's side a drive ends, and as what. No generated road is as wide as the second.
STRAYING: dict[OffRoadRule, tuple[float, End]] = {"corridor": (4.0, "off road"), "road": (20.0, "wrong way")}
SPAWN_CLEARANCE_M = (8.0, 2.0)  # along the ego and across it


class Drive:
    def __init__(self, scenario: Scenario, choices: Iterable[Choice] = ()) -> None:
        """Choices past the end are ignored."""
        self.scenario, self.logged_m = scenario, scenario.ego.states(scenario.steps)[:, :2]
        self.route = Route(self.logged_m)
        self.widest_m, self._strayed = STRAYING[scenario.rule]
        self.asphalt = Asphalt(scenario.road) if scenario.rule == "road" else None
        self.cars = [scenario.ego_at(0)]  # at each step so far
        self.choices: list[Choice] = []
        self.completion = 0.0
        self.end: End | None = None
        for choice in choices:
            if self.end:
                break
            self.act(choice)

    @property
    def step(self) -> int:
        return len(self.cars) - 1

    def act(self, choice: Choice) -> None:
        self.choices.append(choice)
        for _ in range(STEPS_PER_DECISION):
            self.cars.append(car := advance(self.cars[-1], ACTIONS[choice or DEFAULT_CHOICE]))
            self.completion, left_m = self.route.locate(car.x_m, car.y_m)
            if self.route.is_trivial:
                self.end, self.completion = "arrived", 1.0
            elif self.asphalt and not self.asphalt.holds(car.x_m, car.y_m):
                self.end = "off road"
            elif abs(left_m) > self.widest_m or self.completion < BACKWARDS_SHARE:
                self.end = self._strayed
            elif self.completion > ARRIVAL_SHARE:
                self.end = "arrived"
            elif self.step >= self.scenario.steps:
                self.end = "out of time"
            if self.end:
                return

    def bodies_at(self, step: int) -> list[Body]:
        """The other actors that were present at a step that has been reached."""
        there = zip(self.scenario.actors, self.presence()[:, step], strict=True)
        return [body for actor, is_there in there if is_there and (body := actor.at(step))]

    def presence(self) -> NDArray[np.bool_]:
        """Which actors are present, as (actors, steps).

        One whose log starts on top of the ego waits until it is clear.
        """
        egos = self._ego_footprints()
        others = self._footprints[:, : len(egos)]
        dx, dy = others[..., 0] - egos[:, 0], others[..., 1] - egos[:, 1]
        cos, sin, (along_m, across_m) = np.cos(egos[:, 2]), np.sin(egos[:, 2]), SPAWN_CLEARANCE_M
        blocked = (np.abs(dx * cos + dy * sin) < along_m) & (np.abs(dy * cos - dx * sin) < across_m)
        blocked &= np.array([actor.kind in VEHICLES for actor in self.scenario.actors], np.bool_)[:, None]

        def latest(when: NDArray[np.bool_]) -> NDArray[np.int64]:
            return np.maximum.accumulate(np.where(when, np.arange(len(egos)), -1), axis=1)

        absent = np.isnan(dx)
        return latest(~absent & ~blocked) > latest(absent)

    def contacts(self) -> NDArray[np.bool_]:
        """(actors, steps so far): which the ego touched, and when."""
        egos = self._ego_footprints()
        return overlap(self._footprints[:, : len(egos)], egos) & self.presence()

    def touched(self, start: int = 0, stop: int | None = None) -> list[str]:
        """The kinds that the ego touched in a span of steps."""
        places = np.flatnonzero(self.contacts()[:, start:stop].any(axis=1)).tolist()
        return sorted({self.scenario.actors[place].kind for place in places})

    def errors_m(self) -> Floats:
        """The distance from the logged ego at each step of the log.

        After an early end the car stays where it was.
        """
        driven = np.array([(car.x_m, car.y_m) for car in self.cars[: max(self.step, 1)]])
        held = driven[np.minimum(np.arange(self.scenario.steps), len(driven) - 1)]
        return np.asarray(np.hypot(*(held - self.logged_m).T))

    def _ego_footprints(self) -> Floats:
        return np.array([car.footprint for car in self.cars[: self.scenario.steps]])

    @cached_property
    def _footprints(self) -> Floats:
        steps = self.scenario.steps
        return np.array([actor.footprints(steps) for actor in self.scenario.actors]).reshape(-1, steps, 5)
