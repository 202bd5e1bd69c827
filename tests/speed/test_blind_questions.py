"""Whether words alone answer the questions that are meant to need the picture."""

import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from benchmark.vqa.blind import stored_fit
from benchmark.vqa.blind_fitting import FIT_FRAMES, fit, trial, unseen_frames
from benchmark.vqa.frame import Question

pytestmark = [pytest.mark.speed, pytest.mark.timeout(1800)]

RELEASE = "99b91e2"  # 0.2.0, whose questions have tells
TRIAL_FRAMES = 200
HERE = Path(__file__).parent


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
    command = ["git", "archive", RELEASE, "benchmark", "scenes"]
    if (archive := subprocess.run(command, cwd=HERE.parents[1], capture_output=True, check=False)).returncode:
        pytest.skip(f"This copy lacks the commit {RELEASE}.")
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive.stdout, check=True)
    lines = subprocess.check_output(
        [sys.executable, HERE / "released_questions.py", "refitted", str(FIT_FRAMES + TRIAL_FRAMES)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    frames = msgspec.json.Decoder(list[Question]).decode_lines(lines)
    result = trial(fit(frames[:FIT_FRAMES]), frames[FIT_FRAMES:])
    report(figures, "Blind answers on 0.2.0's generator", result)
    assert result.accuracy >= 0.36
