import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from benchmark.mapping.explorers.teacher import teacher_for
from benchmark.splits import seed_of, task_seeds
from benchmark.tracks import TRACKS
from scenes.blobs.in_memory import MemoryBlobs
from scenes.render import open_renderer
from tests.support.explorers import Watched, play


@pytest.fixture(scope="module")
def lesson():
    """An episode in a generated house."""
    blobs = MemoryBlobs()
    source = TRACKS["mapping"].generate_tasks(task_seeds(seed_of("teacher"), 7), blobs, {})
    room, renderer = source.load(source.names[-1]), open_renderer("cpu", blobs)
    watched = Watched(renderer)
    # The teacher is handed a room with nothing but the scene's name and the start, so it can read no box.
    teacher = teacher_for(SimpleNamespace(scene=room.scene, start=room.start), watched)
    return SimpleNamespace(**vars(play(teacher, room, renderer)), room=room, read=watched.poses)


def test_it_maps_a_house_and_finishes(lesson):
    assert lesson.score > 0.55
    assert lesson.answer["finished"]


def test_it_reads_ids_only_in_pictures_that_it_has_taken(lesson):
    taken = np.array([[*pose.position, *pose.rotation[:, 0]] for pose in lesson.frames.values()])
    assert len(lesson.read) > 20
    for pose in lesson.read:
        assert abs(taken - [*pose.position, *pose.rotation[:, 0]]).max(axis=1).min() < 1e-4


def test_each_reply_says_why_and_makes_a_few_calls_that_are_all_accepted(lesson):
    for reply in lesson.replies:
        assert 20 < len(reply.text) < 250
        assert 1 <= len(reply.calls) <= 6
        json.dumps(reply.calls)
    assert not [result for result in lesson.results if "error" in result]


def test_it_submits_only_what_the_tool_triangulated(lesson):
    fixes = {result["id"]: result["xyz_m"] for result in lesson.results if "ray_rms_m" in result}
    assert lesson.answer["predictions"].keys() == fixes.keys()
    for entity, point in lesson.answer["predictions"].items():
        assert point == pytest.approx(fixes[entity], abs=0.001)


def test_it_marks_whole_pixels_in_two_pictures(lesson):
    calls = [call for reply in lesson.replies for call in reply.calls]
    marks = [c["arguments"]["observations"] for c in calls if c["name"] == "triangulate_observations"]
    assert Counter(len({mark["frame"] for mark in pair}) for pair in marks).keys() == {2}
    assert {type(value) for pair in marks for mark in pair for value in mark["pixel_xy"]} == {int}
