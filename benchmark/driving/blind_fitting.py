"""Fits the blind driver's tables by policy gradient, on many rough drives at once with no pictures."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from benchmark.driving.blind import FIT_FILE, ROWS, SIZES, STARTS, TABLES, Fit, Ints, Memory
from benchmark.driving.drive import ARRIVAL_SHARE, STEPS_PER_DECISION, Drive
from benchmark.driving.moves import LETTERS, moved
from benchmark.splits import seed_of, task_seeds
from benchmark.tracks import TRACKS
from scenes.blobs.in_memory import MemoryBlobs
from scenes.camera import Floats
from scenes.traffic.footprints import overlap
from scenes.traffic.kinds import EGO_SIZE_M
from scenes.traffic.line import Line
from scenes.traffic.scenario import Scenario

FIT_SEED, FIT_SCENARIOS = "blind driver", 1200
ROUNDS, SCENARIOS_A_ROUND, TRIES = 400, 160, 8
FIRST_WAITS_S, WAITING_BIAS = (0, 2, 4, 6), 3.0
LEARNING_RATE, PROGRESS_REWARD = 0.06, 0.15
CHECKED_STEPS = (1, 4)  # of the five in a decision
POINTS, NEAREST, WIDEST_M = 80, 24, 20  # on each route; actors that are kept; to a side


class Courses:
    """Scenarios of one length, as arrays. A route is a row of points, each with the room to its sides."""

    def __init__(self, scenarios: Sequence[Scenario]) -> None:
        [self.steps] = {scenario.steps for scenario in scenarios}
        self.starts = np.array([scenario.ego.states(self.steps)[0] for scenario in scenarios])
        routes, actors = zip(*(self._course(Drive(scenario)) for scenario in scenarios), strict=True)
        self.routes, self.actors = np.array(routes), np.array(actors)
        self.spacings_m = np.hypot(*(self.routes[:, 1, :2] - self.routes[:, 0, :2]).T)

    def _course(self, drive: Drive) -> tuple[Floats, NDArray[np.float32]]:
        line, aside_m = Line(drive.route.points_m), np.arange(0.25, WIDEST_M, 0.5)
        along_m, room_m = np.linspace(0, line.length_m, POINTS), np.full((POINTS, 2), drive.widest_m)
        if drive.asphalt:
            probes_m = line.at(along_m[::2, None, None], np.outer((-1, 1), aside_m))
            is_on = drive.asphalt.holds(probes_m[..., 0], probes_m[..., 1])
            room_m = 0.5 * np.cumprod(is_on, axis=2).sum(axis=2).repeat(2, axis=0)
        everyone = [actor.footprints(self.steps) for actor in drive.scenario.actors]
        actors = np.array([*everyone, *np.full((NEAREST, self.steps, 5), np.nan)]).swapaxes(0, 1)
        gaps_m = np.linalg.norm(actors[..., None, :2] - line.at(along_m[::8]), axis=3).min(axis=2)
        nearest = np.take_along_axis(actors, gaps_m.argsort(axis=1)[:, :NEAREST, None], axis=1)
        return np.column_stack([line.at(along_m), line.headings(along_m), room_m]), nearest.astype(np.float32)

    def locate(self, which: Ints, cars: Floats, places: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """Each car's new place on its route, counted in points, and whether it has left the road."""
        for _ in range(2):
            point = np.rint(places).astype(int).clip(0, POINTS - 1)
            x, y, heading, right_m, left_m = self.routes[which, point].T
            dx, dy, cos, sin = cars[:, 0] - x, cars[:, 1] - y, np.cos(heading), np.sin(heading)
            places = point + (dx * cos + dy * sin) / self.spacings_m[which]
        aside_m = dy * cos - dx * sin
        return places, (aside_m > left_m) | (aside_m < -right_m)

    def touches(self, which: Ints, cars: Floats, step: int) -> NDArray[np.bool_]:
        others = self.actors[which, step]
        dx, dy = (others[..., axis] - cars[:, axis, None] for axis in (0, 1))
        car, other = np.nonzero(dx * dx + dy * dy < 8**2)
        own = np.column_stack([cars[car, :3], np.tile(EGO_SIZE_M[:2], (len(car), 1))])
        return np.bincount(car[overlap(own, others[car, other])], minlength=len(cars)) > 0


def fit(scenarios: Sequence[Scenario], *, rounds: int = ROUNDS) -> Floats:
    """The best of several starts that brake at first, since small steps seldom find that waiting pays."""
    courses, random = Courses(scenarios), np.random.default_rng(0)
    everyone = np.arange(len(scenarios)).repeat(TRIES)
    fits = [np.rint(_climb(courses, _waiting(wait_s), rounds, random) * 10) for wait_s in FIRST_WAITS_S]
    return np.asarray(max(fits, key=lambda weights: _try(courses, everyone, weights, random)[0].mean()))


def _waiting(wait_s: int) -> Floats:
    weights, first = np.zeros((ROWS, len(LETTERS))), STARTS[TABLES.index(("step", "speed"))]
    weights[first : first + wait_s * SIZES["speed"], LETTERS.index("D")] = WAITING_BIAS
    return weights


def _climb(courses: Courses, weights: Floats, rounds: int, random: np.random.Generator) -> Floats:
    """Adam, on each drive's reward less the mean of the other tries at its scenario."""
    mean, square = np.zeros((2, *weights.shape))
    for done in range(1, rounds + 1):
        which = random.integers(len(courses.starts), size=SCENARIOS_A_ROUND).repeat(TRIES)
        rewards, drivers, rows, surprises = _try(courses, which, weights, random)
        gains = (tries := rewards.reshape(-1, TRIES)) - tries.mean(axis=1, keepdims=True)
        pulls = (surprises * gains.ravel()[drivers, None]).repeat(rows.shape[1], axis=0)
        slope = np.column_stack([np.bincount(rows.ravel(), each, ROWS) for each in pulls.T])
        mean, square = 0.8 * mean + 0.2 * slope, 0.99 * square + 0.01 * slope**2
        weights += LEARNING_RATE * mean / (np.sqrt(square / (1 - 0.99**done)) + 0.1)
    return weights


def _try(
    courses: Courses, which: Ints, weights: Floats, random: np.random.Generator
) -> tuple[Floats, Ints, Ints, Floats]:
    """Each drive's reward. Then, for each decision: whose it was, its rows, and its action less the odds."""
    rewards, drivers, record = np.zeros(len(which)), np.arange(len(which)), []
    cars, places, memory = courses.starts[which], np.zeros(len(which)), Memory.empty(len(which))
    for decision, step in enumerate(range(0, courses.steps - STEPS_PER_DECISION, STEPS_PER_DECISION)):
        rows = memory.rows(decision, cars, courses.routes[which, -1, :2])
        odds = np.exp((scores := weights[rows].sum(axis=1)) - scores.max(axis=1, keepdims=True))
        actions = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
        memory.note(actions)
        record.append((drivers, rows, np.eye(len(LETTERS))[actions] - odds / odds.sum(axis=1, keepdims=True)))
        passing = {within: moved(cars, actions, within) for within in CHECKED_STEPS}
        cars = passing[STEPS_PER_DECISION - 1]
        places, failed = courses.locate(which, cars, places)
        for within, then in passing.items():
            failed |= courses.touches(which, then, step + within + 1)
        arrived = ~failed & (places > ARRIVAL_SHARE * (POINTS - 1))
        rewards[drivers] = arrived + PROGRESS_REWARD * (places / POINTS).clip(0, ARRIVAL_SHARE)
        going = ~failed & ~arrived
        drivers, which, cars, places, memory = (
            drivers[going],
            which[going],
            cars[going],
            places[going],
            memory.of(going),
        )
    whose, all_rows, surprises = map(np.concatenate, zip(*record, strict=True))
    return rewards, whose, all_rows, surprises


def generated(seed: str, count: int) -> list[Scenario]:
    source = TRACKS["driving"].generate_tasks(task_seeds(seed_of(seed), count), MemoryBlobs(), {})
    return [source.load(name) for name in source.names]


if __name__ == "__main__":
    fitted = fit(generated(FIT_SEED, FIT_SCENARIOS)).astype(int).tolist()
    FIT_FILE.write_bytes(msgspec.json.encode(Fit(TRACKS["driving"].generator_version, fitted)) + b"\n")
