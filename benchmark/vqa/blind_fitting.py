"""Fitting the blind guesser, on frames whose pictures are neither marked nor kept."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from benchmark.splits import seed_of, task_seeds
from benchmark.vqa.asking.grounding import LABEL_COUNT
from benchmark.vqa.blind import FIT_FILE, Fit, features_of, guesses
from benchmark.vqa.frame import Question
from benchmark.vqa.generating import frame_renderer, shoot
from benchmark.vqa.graph import Node
from benchmark.vqa.kinds import TEXT_ALONE, UNSCORED
from benchmark.vqa.posing import pose_questions
from benchmark.vqa.track import VqaTrack
from scenes.blobs.in_memory import MemoryBlobs
from scenes.camera import Floats
from scenes.rooms.dice import Dice

Frames: TypeAlias = Sequence[Sequence[Question]]

FIT_SEED, FIT_FRAMES = "blind guesser", 200  # about 7,000 questions
MIN_SIGHTINGS = 5  # of a feature that gets a weight
PENALTY = 10.0  # on the squared weights
SMALLEST_WEIGHT = 0.05  # that is kept


@dataclass(frozen=True, slots=True)
class Result:
    """On the questions that need the picture."""

    questions: int
    accuracy: float
    chance: float


def unseen_frames(seed: str, frame_count: int) -> Iterator[list[Question]]:
    """The frames of a split with this seed. Only what is visible is worked out, and no mark is drawn."""
    renderer = frame_renderer(MemoryBlobs())
    for place, own_seed in enumerate(task_seeds(seed_of(seed), frame_count)):
        shot = shoot(dice := Dice(own_seed), place, renderer)
        yield unseen_questions(list(shot.nodes.values())[:LABEL_COUNT], dice)


def unseen_questions(nodes: Sequence[Node], dice: Dice) -> list[Question]:
    pictures = map(str, count())
    posed = pose_questions(nodes, "frame", "sim", dice, lambda kind, labels: next(pictures))
    return [question for question in posed if question.type != UNSCORED]


def fit(frames: Frames) -> dict[str, float]:
    """The weights that make the right options likeliest, under a softmax over each question's options."""
    questions = [question for frame in frames for question in frame]
    options = [names for frame in frames for each in features_of(frame) for names in each.values()]
    sightings = Counter(name for names in options for name in names)
    columns = {
        name: i for i, name in enumerate(sorted(n for n, k in sightings.items() if k >= MIN_SIGHTINGS))
    }
    cells = [(row, columns[name]) for row, names in enumerate(options) for name in names if name in columns]
    features = csr_array((np.ones(len(cells)), np.transpose(cells)), shape=(len(options), len(columns)))
    owner = np.repeat(range(len(questions)), [len(question.options) for question in questions])
    right = np.array([letter == question.answer for question in questions for letter in question.options])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(features @ weights)
        chances = odds / np.bincount(owner, odds)[owner]
        value = PENALTY / 2 * np.square(weights).sum() - np.log(chances[right]).sum()
        return value, PENALTY * weights + features.T @ (chances - right)

    found = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", tol=1e-6).x.tolist()
    return {name: round(found[i], 2) for name, i in columns.items() if abs(found[i]) >= SMALLEST_WEIGHT}


def trial(weights: Mapping[str, float], frames: Frames) -> Result:
    played = [
        (guess == question.answer, 1 / len(question.options))
        for frame in frames
        for question, guess in zip(frame, guesses(frame, weights), strict=True)
        if question.type not in TEXT_ALONE
    ]
    return Result(len(played), *np.mean(played, axis=0).tolist())


def _store_fit() -> None:
    from tqdm import tqdm

    frames = list(tqdm(unseen_frames(FIT_SEED, FIT_FRAMES), total=FIT_FRAMES, unit="frame"))
    one_line = msgspec.json.encode(Fit(VqaTrack.generator_version, fit(frames)))
    FIT_FILE.write_bytes(msgspec.json.format(one_line, indent=1) + b"\n")


if __name__ == "__main__":
    _store_fit()
