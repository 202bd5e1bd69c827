"""A guesser that never looks: it puts each object where its kind scored best in other rooms.

The baseline's fit is stored, so that it starts at once and plays the same everywhere. `python -m
benchmark.mapping.blind` fits it again.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import msgspec
import numpy as np

from benchmark.dialogue import Call
from benchmark.mapping.scoring import box_iou
from benchmark.mapping.survey import to_task_frame
from benchmark.splits import seed_of, task_seeds
from benchmark.track import Script
from scenes.base.files import read_json
from scenes.camera import Vector
from scenes.room import Room, Target

FIT_FILE = Path(__file__).with_name("blind.json")
FIT_SEED = "blind guesser"
FIT_ROOMS = 200
ANY_GROUP = "*"
_GUESSES_PER_GROUP = 4
_MOST_EXAMPLES = 600

Guesses: TypeAlias = dict[str, list[Vector]]
"""For each group, points in the task frame, best first."""


class Fit(msgspec.Struct, frozen=True):
    generator_version: int
    guesses: Guesses


def fit(rooms: Sequence[Room]) -> Guesses:
    examples: defaultdict[str, list[tuple[Room, Target]]] = defaultdict(list)
    for room in rooms:
        for target in room.targets:
            examples[target.group].append((room, target))
            examples[ANY_GROUP].append((room, target))
    return {group: _best_points(examples[group][:_MOST_EXAMPLES]) for group in sorted(examples)}


def _best_points(examples: Sequence[tuple[Room, Target]]) -> list[Vector]:
    """Tries each example's centre on all the others, and greedily keeps those that add the most IoU."""
    points_m = np.array([to_task_frame(room, target.center_m) for room, target in examples])
    rotations = np.array([room.start.rotation for room, _ in examples])
    halves_m = np.array([target.size_m for _, target in examples]) / 2
    misses_m = np.einsum("eij,pej->pei", rotations, points_m[:, None] - points_m)
    ious = box_iou(misses_m - halves_m, misses_m + halves_m, -halves_m, halves_m)
    np.fill_diagonal(ious, 0)
    chosen: list[int] = []
    for _ in range(min(_GUESSES_PER_GROUP, len(examples))):
        gains = ious.sum(axis=1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        ious = (ious - ious[chosen[-1]]).clip(min=0)
    return [(x, y, z) for x, y, z in points_m[chosen].round(2).tolist()]


def guess(guesses: Guesses) -> Script:
    """The guesser is not given the scene, so all that it knows is the list of objects."""
    listing = (yield [Call("list_entities", {})]).results[0].value
    predictions, placed = [], Counter[str]()
    for entity in listing["entities"]:
        if points := guesses.get(entity["group"]) or guesses.get(ANY_GROUP):
            predictions.append({"id": entity["id"], "xyz_m": points[placed[entity["group"]] % len(points)]})
            placed[entity["group"]] += 1
    yield [Call("submit_positions", {"predictions": predictions}), Call("finish_mapping", {})]


@cache
def stored_fit() -> Fit:
    return read_json(FIT_FILE, Fit)


def _store_fit() -> None:
    from tqdm import tqdm

    from scenes.blobs import Blobs
    from scenes.rooms import GENERATOR_VERSION, generate_room

    with TemporaryDirectory() as folder:
        rooms = [
            generate_room(seed=seed, name="", index=index, blobs=Blobs(Path(folder)))
            for index, seed in enumerate(tqdm(task_seeds(seed_of(FIT_SEED), FIT_ROOMS), unit="room"))
        ]
    one_line = msgspec.json.encode(Fit(GENERATOR_VERSION, fit(rooms)))
    FIT_FILE.write_bytes(one_line.replace(b']],"', b']],\n"') + b"\n")


if __name__ == "__main__":
    _store_fit()
