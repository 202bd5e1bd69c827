"""Run in a checkout of release 0.2.0: prints the questions of each frame of a seed, as a line of JSON."""

import sys
from pathlib import Path

import msgspec

from benchmark.splits import seed_of, task_seeds
from benchmark.vqa import generating
from scenes.blobs import Blobs

seed, count = sys.argv[1:]
# The marks stand in for the picture, which still tells one picture from another.
generating.draw_marks = lambda rgb, ids, regions, marks: marks
generating.to_jpeg = lambda marks, size_px: repr(marks).encode()
renderer = generating.frame_renderer(Blobs(Path("blobs")))
for own_seed in task_seeds(seed_of(seed), int(count)):
    questions = generating.generate_frame(own_seed, "frame", renderer).questions
    print(msgspec.json.encode([question for question in questions if question.options]).decode())
