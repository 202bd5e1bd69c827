"""An example track: how many of X are in this picture of a room?"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from benchmark.dialogue import Json, View
from benchmark.one_question import OneQuestion
from benchmark.scores.metrics import Metric, Tally
from benchmark.track import Baseline, Budgets, Recipe, Scorer, Script, TaskSource, Track
from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest
from scenes.camera import Lens
from scenes.render import Renderer, open_renderer

PROMPTS = {"instructions": "Count the objects that you can see, whole or in part. End with the number."}
LENS = Lens(width=512, height=512, horizontal_fov_rad=1.4)
MIN_PIXELS = 300  # A kind is not asked about if one of its objects shows less, but more than nothing.
MAX_COUNT = 4


class Question(msgspec.Struct, frozen=True):
    picture: Digest
    kind: str
    count: int


def generate(seed: bytes, index: int, blobs: Blobs) -> Question:
    """Each count is as likely as any other, so no one number beats chance."""
    from scenes.render.pictures import to_jpeg  # These two are slow to load, and every start loads a track.
    from scenes.rooms import generate_room

    dice = random.Random(seed)
    count = dice.randint(1, MAX_COUNT)
    with TemporaryDirectory() as folder:  # Only the picture is kept, and not the room.
        renderer = open_renderer("cpu", Blobs(Path(folder)))
        while True:
            room = generate_room(seed=dice.randbytes(32), name="", index=index, blobs=renderer.blobs)
            for yaw_deg in dice.sample(range(0, 360, 45), 8):
                pose = msgspec.structs.replace(room.start, yaw_deg=yaw_deg)
                pixels = np.bincount(renderer.object_ids(room.scene, pose, LENS).ravel())[1:]
                seen = defaultdict(list)
                for target, area in zip(room.targets, pixels, strict=False):
                    if area:
                        seen[target.group].append(area)
                kinds = [kind for kind, areas in seen.items() if len(areas) == count]
                if clear := [kind for kind in kinds if min(seen[kind]) >= MIN_PIXELS]:
                    picture = to_jpeg(renderer.draw(room.scene, pose, LENS), size_px=LENS.width)
                    return Question(blobs.put(picture), dice.choice(clear).replace("_", " "), count)
            index += 1  # Another type of room may have more of one kind.


def tally(question: Question, answer: Json | None) -> Tally:
    """The reply's last number counts. With no answer, the episode scores the worst."""
    numbers = re.findall(r"\d+", (answer or {}).get("reply", ""))
    right = numbers[-1:] == [str(question.count)]
    return Tally(finished=bool(answer), sums={"right": float(right), "questions": 1.0})


def guess(question: Question, renderer: Renderer) -> Script:
    yield str(random.Random(question.picture).randint(1, MAX_COUNT))


class CountingTrack(Track[Question]):
    name = "counting"
    title = "Counting"
    summary = "A model gets one picture of a room, and says how many objects of one kind are in it."
    task_type = Question
    metrics = (Metric("accuracy", "Accuracy", numerator="right", denominator="questions"),)
    scorers = {"exact": Scorer(version=1, tally=tally)}
    baselines = {"random": Baseline("Random count", guess, looks=False)}
    prompts = PROMPTS
    budgets = Budgets(max_turns=1, max_pictures=1, picture_size_px=LENS.width)

    def generate_tasks(self, seeds: Sequence[bytes], blobs: Blobs, options: Json) -> TaskSource[Question]:
        recipe = Recipe(self.generator_version, options, list(seeds))
        return TaskSource.generated(
            "question", recipe, lambda seed, name, index: generate(seed, index, blobs), scorer="exact"
        )

    def environment(self, task: Question, renderer: Renderer, budgets: Budgets) -> OneQuestion:
        if budgets.picture_size_px != LENS.width:
            raise InputError(f"The counting track's pictures are always {LENS.width} px wide.")
        view = View("room", lambda: renderer.blobs.get(task.picture))
        question = f"How many objects of the kind '{task.kind}' are in this picture?"
        return OneQuestion(PROMPTS["instructions"], question, [view], budgets)
