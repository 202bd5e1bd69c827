"""Whether words alone answer the questions that are meant to need the picture."""

import msgspec
import pytest

from benchmark.vqa.blind import stored_fit
from benchmark.vqa.blind_fitting import FIT_FRAMES, fit, trial, unseen_frames
from benchmark.vqa.frame import Question
from tests.support.first_release import lines_printed

pytestmark = [pytest.mark.speed, pytest.mark.timeout(1800)]

TRIAL_FRAMES = 200
FIRST_RELEASES = f"""
import pathlib, msgspec
from benchmark.splits import seed_of, task_seeds
from benchmark.vqa import generating
from scenes.blobs import Blobs

# The marks stand in for the picture, which still tells one picture from another.
generating.draw_marks = lambda rgb, ids, regions, marks: marks
generating.to_jpeg = lambda marks, size_px: repr(marks).encode()
renderer = generating.frame_renderer(Blobs(pathlib.Path("blobs")))
for seed in task_seeds(seed_of("refitted"), {FIT_FRAMES + TRIAL_FRAMES}):
    questions = generating.generate_frame(seed, "frame", renderer).questions
    print(msgspec.json.encode([question for question in questions if question.options]).decode())
"""


def report(figures, what, result, **target):
    figures.add(f"{what}, of {result.questions:,} questions", 100 * result.accuracy, "%")
    figures.add(f"{what}, above chance", 100 * (result.accuracy - result.chance), "points", **target)


def test_a_guesser_with_memory_stays_near_chance(figures):
    frames = list(unseen_frames("refitted", FIT_FRAMES + TRIAL_FRAMES))
    fresh = frames[FIT_FRAMES:]
    refitted, shipped = trial(fit(frames[:FIT_FRAMES]), fresh), trial(stored_fit().weights, fresh)
    report(figures, "Blind answers, refitted", refitted, limit=3)
    report(figures, "Blind answers, as shipped", shipped, limit=3)
    assert max(abs(result.accuracy - result.chance) for result in (refitted, shipped)) <= 0.03


def test_the_same_fitter_finds_the_tells_of_the_released_generator(figures, tmp_path):
    lines = lines_printed(FIRST_RELEASES, tmp_path)
    frames = [msgspec.json.decode(line, type=list[Question]) for line in lines]
    result = trial(fit(frames[:FIT_FRAMES]), frames[FIT_FRAMES:])
    report(figures, "Blind answers on 0.2.0's generator", result)
    assert result.accuracy >= 0.36
