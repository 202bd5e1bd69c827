"""A driver that never looks. It adds up tables on what the text tells, the step, and its own past actions.

The baseline's tables are stored, so that it starts at once and plays the same everywhere. `python -m
benchmark.driving.blind_fitting` fits them again.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from benchmark.driving.drive import STEPS_PER_DECISION, Drive
from benchmark.driving.moves import LETTERS, moved
from benchmark.driving.prompts import AHEAD_DEG
from benchmark.metavqa.bands import DISTANCES
from scenes.base.files import read_json
from scenes.camera import Floats
from scenes.traffic.scenario import MAX_STEPS

Ints: TypeAlias = NDArray[np.int64]

FIT_FILE = Path(__file__).with_name("blind.json")
SIZES = {
    "step": MAX_STEPS // STEPS_PER_DECISION // 2,  # in seconds
    "speed": 15,
    "distance": len(DISTANCES),
    "direction": 5,
    "first direction": 5,
    "held": 6,  # for how long the direction has been what it is
    "turned": 9,  # since the start, as it reckons from its own actions
    "last action": len(LETTERS),
}
TABLES = (
    ("direction",),
    ("speed",),
    ("step", "speed"),
    ("step", "direction"),
    ("step", "first direction"),
    ("distance", "direction", "held"),
    ("first direction", "direction", "turned"),
    ("last action", "direction"),
)
STARTS = np.cumsum([0, *(np.prod([SIZES[name] for name in table]) for table in TABLES)])
ROWS = int(STARTS[-1])


class Fit(msgspec.Struct, frozen=True):
    generator_version: int
    weights: list[list[int]]  # for each row of the tables, each action's


@dataclass
class Memory:
    """What each of many blind drivers has been told and has done. Each field has an entry for each driver."""

    first_direction: Ints
    direction: Ints
    held: Ints
    turned_rad: Floats
    speed_mps: Floats
    last_action: Ints

    @classmethod
    def empty(cls, count: int) -> "Memory":
        none, zero = np.full(count, -1), np.zeros(count)
        return cls(none, none, none, zero, zero, np.full(count, LETTERS.index("E")))

    def rows(self, decision: int, cars: Floats, destinations_m: Floats) -> Ints:
        """Hears the prompts of these cars (x, y, heading, speed), and gives each one's row of each table."""
        dx, dy = (destinations_m - cars[:, :2]).T
        bearing_deg = (np.degrees(np.arctan2(dy, dx) - cars[:, 2]) + 180) % 360 - 180
        direction = np.digitize(bearing_deg, [-90, -AHEAD_DEG, AHEAD_DEG, 90])
        self.held = np.where(direction == self.direction, self.held + 1, 0)
        self.first_direction = self.first_direction if decision else direction
        self.direction, self.speed_mps = direction, np.rint(cars[:, 3])
        facts = {
            "step": np.full(len(cars), decision // 2),
            "speed": self.speed_mps,
            "distance": np.digitize(np.hypot(dx, dy), [band.low for band in DISTANCES[1:]]),
            "direction": direction,
            "first direction": self.first_direction,
            "held": self.held // 2,
            "turned": np.rint(np.degrees(self.turned_rad) / 20) + SIZES["turned"] // 2,
            "last action": self.last_action,
        }
        places = [
            np.ravel_multi_index(
                [facts[name].astype(int) for name in table], [SIZES[n] for n in table], "clip"
            )
            for table in TABLES
        ]
        return np.asarray(np.column_stack(places) + STARTS[:-1])

    def note(self, actions: Ints) -> None:
        at_origin = np.outer(self.speed_mps, (0, 0, 0, 1))
        self.last_action, self.turned_rad = actions, self.turned_rad + moved(at_origin, actions)[:, 2]

    def of(self, drivers: NDArray[np.bool_]) -> "Memory":
        return Memory(*(field[drivers] for field in vars(self).values()))


def drive_blind(drive: Drive, weights: Floats) -> Iterator[str]:
    memory = Memory.empty(1)
    while not drive.end:
        car = drive.cars[-1]
        state = np.array([(car.x_m, car.y_m, car.heading_rad, car.speed_mps)])
        actions = (
            weights[memory.rows(len(drive.choices), state, drive.logged_m[-1:])].sum(axis=1).argmax(axis=1)
        )
        memory.note(actions)
        drive.act(letter := LETTERS[actions[0]])
        yield letter


@cache
def stored_weights() -> Floats:
    return np.array(read_json(FIT_FILE, Fit).weights, np.float64)
