"""Where an action takes the ego car. A question gives only a class of speed, so ten speeds are rolled out."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from benchmark.metavqa.bands import SPEEDS, Band
from benchmark.metavqa.vehicle import ACTIONS, Action, roll_out
from benchmark.vqa.graph import EGO, Node
from scenes.camera import Floats
from scenes.traffic.kinds import EGO_SIZE_M
from scenes.traffic.scenario import STEP_S, Body

TURN_STEERING = 0.5  # MetaVQA's questions turn harder than its closed loop does.
MOVES = {
    "steer firmly left, accelerating": replace(ACTIONS["A"], steering=TURN_STEERING),
    "steer firmly right, accelerating": replace(ACTIONS["B"], steering=-TURN_STEERING),
    "brake gently": ACTIONS["C"],
    "brake hard": ACTIONS["D"],
    "hold our course and about our speed": ACTIONS["E"],
}
STEP_COUNTS = (5, 10, 15, 20)
SPEEDS_TRIED = 10
TOP_SPEED_MPS = 35.0  # of the class that has no upper limit
STRENGTHS = (0.75, 1.0, 1.25)  # A question does not say just how hard we brake.


@dataclass(frozen=True, slots=True)
class Manoeuvre:
    speed: Band
    action: Action
    meaning: str
    steps: int

    @property
    def seconds(self) -> float:
        return self.steps * STEP_S

    @property
    def possible_paths(self) -> Floats:
        """Footprints, (paths, steps + 1, 5). No step is longer than the car, so they leave no gap."""
        actions = (replace(self.action, throttle=each * self.action.throttle) for each in STRENGTHS)
        return np.concatenate([_rolled_out(self.speed, action)[:, : self.steps + 1] for action in actions])

    @property
    def ends(self) -> list[Node]:
        footprints = _rolled_out(self.speed, self.action)[:, self.steps]
        return [Node(EGO.kind, EGO.color, *footprint) for footprint in footprints.tolist()]

    def __str__(self) -> str:
        return (
            f"Suppose that our speed is {self.speed.name} ({self.speed.limits}), and that we do "
            f"{self.action.name} ({self.meaning}) for {self.seconds:.1f} seconds."
        )


MANOEUVRES = [
    Manoeuvre(speed, action, meaning, steps)
    for speed, (meaning, action), steps in product(SPEEDS, MOVES.items(), STEP_COUNTS)
]


@cache
def _rolled_out(speed: Band, action: Action) -> Floats:
    shares = (np.arange(SPEEDS_TRIED) + 0.5) / SPEEDS_TRIED
    speeds_mps = speed.low + shares * (min(speed.high, TOP_SPEED_MPS) - speed.low)
    starts = (Body("sedan", "white", EGO_SIZE_M, 0.0, 0.0, 0.0, speed_mps) for speed_mps in speeds_mps)
    return np.array([[car.footprint for car in roll_out(start, action, STEP_COUNTS[-1])] for start in starts])
