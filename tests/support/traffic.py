"""Small scenarios whose drives can be worked out by hand, and a driver for the mock endpoint."""

from functools import partial

import numpy as np

from benchmark.splits import seed_of, task_seeds
from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from scenes.traffic.kinds import EGO_SIZE_M, SIZES_M
from scenes.traffic.scenario import Actor, Road, Scenario
from tests.support.wire import Say

STEPS = 41


def moving(kind, x, y=0.0, *, speed=0.0, steps=slice(None), color="red"):
    """Along +x."""
    states = np.full((STEPS, 4), np.nan)
    states[steps] = np.array([(x + speed * step / 10, y, 0, speed) for step in range(STEPS)])[steps]
    return Actor.of(kind, color, SIZES_M.get(kind, EGO_SIZE_M), states)


def straight_road(*actors, speed=10.0, critical=False):
    """The logged ego covers 4 s at a steady speed."""
    ego = Actor.of("sedan", "white", EGO_SIZE_M, moving("sedan", 0, speed=speed).states(STEPS))
    return Scenario(STEPS, ego, actors, Road(), critical)


def add_driving_split(split_store, slug, *, count, hidden=False):
    seeds = task_seeds(seed_of(slug), count)
    track = TRACKS["driving"]
    return split_store.add(slug, track, partial(track.generate_tasks, seeds, options={}), hidden=hidden)


def always(text):
    return lambda request: Say(text=text)


def add_short_split(split_store, slug, *, hidden=False):
    """A clear road, and one with a parked bus that a car which keeps straight runs into."""
    tasks = {
        "clear_road": straight_road(),
        "blocked_road": straight_road(moving("bus", 30, 1.5), critical=True),
    }
    source = TaskSource(list(tasks), tasks.__getitem__, "light-vehicle")
    return split_store.add(slug, TRACKS["driving"], lambda blobs: source, hidden=hidden)
