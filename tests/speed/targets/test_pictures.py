"""CPU time for a picture: beside SAPIEN, in dense rooms, and in a new worker."""

import json
import os
import statistics
import subprocess
import sys
from functools import partial

import msgspec
import numpy as np
import pytest

from benchmark.mapping.environment import draw_frame
from scenes.base.files import read_json
from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.official import open_dataset
from scenes.render import open_renderer
from scenes.scene import load_scene
from tests.shared_data import ROOT, shared
from tests.speed.dense_rooms import POSES, store_dense_room
from tests.speed.measuring import cpu_ms, in_turns

pytestmark = pytest.mark.speed

# A worker's own imports and its way of opening a renderer, and then a first turn's picture.
NEW_WORKER = """
import json, sys, time
from pathlib import Path
import django, msgspec, psutil
django.setup()
import workers.worker
opening_s = time.process_time()
from benchmark.mapping.environment import draw_frame
from scenes.blobs import Blobs
from scenes.room import Room
renderer = workers.worker.open_proved_renderer("cpu", Blobs(Path(sys.argv[1])))
opened_s, opened_bytes = time.process_time(), psutil.Process().memory_info().rss
room = msgspec.json.decode(sys.stdin.read(), type=Room)
assert draw_frame(renderer, room, room.start, size_px=384).startswith(b"\\xff\\xd8")
done_s, room_mb = time.process_time(), (psutil.Process().memory_info().rss - opened_bytes) / 2**20
print(json.dumps({"whole": done_s, "opened": done_s - opening_s, "room": done_s - opened_s, "mb": room_mb}))
"""


@pytest.fixture(scope="module")
def blobs(tmp_path_factory):
    return Blobs(tmp_path_factory.mktemp("blobs"))


@pytest.fixture(scope="module")
def apartments(blobs):
    """Each with the poses that SAPIEN draws."""
    dataset = open_dataset(shared("data/official-sample"))
    poses = {name: shared(f"data/sapien-frames/{name}/poses.json") for name in dataset.names}
    return [
        (dataset.load_room(name, blobs), read_json(file, dict[str, Pose]).values())
        for name, file in poses.items()
    ]


def draw_all(renderer, scene, poses):
    for pose in poses:
        renderer.draw(scene, pose, Lens())


def capture_all(renderer, room, poses):
    for pose in poses:
        draw_frame(renderer, room, pose, size_px=384)


def in_new_worker(blobs, room, **environment):
    result = subprocess.run(
        [sys.executable, "-c", NEW_WORKER, blobs.root],
        input=msgspec.json.encode(room),
        stdout=subprocess.PIPE,
        cwd=ROOT,
        env=os.environ | environment,
        check=True,
    )
    return json.loads(result.stdout)


def test_a_capture_beside_sapiens(blobs, apartments, sapien, figures):
    """Like the peer's, ours are means of ten passes over four poses, without loading."""
    renderer = open_renderer("cpu", blobs)
    for room, poses in apartments:
        theirs = sapien(room.name)
        assert all(renderer.draw(room.scene, pose, Lens()).std() > 5 for pose in poses)
        for what, action, peer, at_most in [
            ("Capture", partial(capture_all, renderer, room, poses), theirs["capture_cpu_ms"], 1 / 15),
            ("Drawing", partial(draw_all, renderer, room.scene, poses), theirs["frame_cpu_ms"], 1 / 6),
        ]:
            ours = statistics.mean(cpu_ms(action) for _ in range(10)) / len(poses)
            figures.add(f"{what}, {room.name}, beside SAPIEN", ours, "ms", peer=peer, at_most=at_most)


@pytest.mark.parametrize("instanced", [True, False])
@pytest.mark.parametrize(("triangles", "at_most"), [(300_000, 2), (3_000_000, 10)])
def test_a_dense_room_beside_the_apartments(blobs, apartments, figures, triangles, at_most, instanced):
    renderer = open_renderer("cpu", blobs)
    scene = store_dense_room(blobs, np.random.default_rng(), triangles=triangles, instanced=instanced)
    pieces = len(load_scene(blobs, scene).parts) - 1
    for pose in POSES:
        ids = renderer.object_ids(scene, pose, Lens())
        assert (ids > 0).mean() > 0.35
        assert len(np.unique(ids)) > 0.7 * pieces
    dense = msgspec.structs.replace(apartments[0][0], scene=scene, start=POSES[0])
    views = [(dense, POSES), *apartments]
    name = f"{triangles:,} triangles in {pieces} {'instances' if instanced else 'meshes'}"
    for what, actions in {
        "Capture": [partial(capture_all, renderer, room, poses) for room, poses in views],
        "Drawing": [partial(draw_all, renderer, room.scene, poses) for room, poses in views],
    }.items():
        ours, *others = (ms / len(POSES) for ms in in_turns(actions, rounds=7))
        figures.add(
            f"{what}, {name}, beside the mean apartment", ours, "ms", peer=np.mean(others), at_most=at_most
        )
    first = in_new_worker(blobs, dense)
    figures.add(f"Loading and first picture, {name}", first["room"], "s")
    figures.add(f"Memory, {name}", first["mb"], "MB")


def test_the_first_picture_in_a_new_worker(blobs, apartments, sapien, figures, tmp_path):
    """From before Numba is imported: its cached code, the proof, the room's assets, drawing and the JPEG."""
    cold, *starts = (
        in_new_worker(blobs, room, NUMBA_CACHE_DIR=str(tmp_path)) for room, _ in [apartments[0], *apartments]
    )
    theirs = [sapien(room.name) for room, _ in apartments]
    peer_s = statistics.median(each["load_s"] + each["first_frame_s"] for each in theirs)
    opened_s, whole_s = (statistics.median(start[key] for start in starts) for key in ("opened", "whole"))
    figures.add("First picture in a new worker, beside SAPIEN's (wall)", opened_s, "s", peer=peer_s, limit=1)
    figures.add("The same from the start of the process", whole_s, "s")
    figures.add("The same when it must first compile", cold["whole"], "s")
