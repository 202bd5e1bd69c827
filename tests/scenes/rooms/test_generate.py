import itertools
import math
import os
import subprocess
import sys
from collections import Counter

import msgspec
import numpy as np
import pytest
from scipy.stats import spearmanr

from scenes.blobs import Blobs, digest_of
from scenes.camera import Lens, Pose
from scenes.render import open_renderer
from scenes.room import START_HEIGHT_M, START_PITCH_DEG
from scenes.rooms import generate_room
from tests.scenes.rooms.triangles import intersect, world_triangles
from tests.shared_data import ROOT

KINDS = ["kitchen", "living_room", "bedroom", "bathroom", "office"]
TOUCH_M = 0.001
UP = np.array([0, 0, 1])


def seed(number):
    return number.to_bytes(32)


@pytest.fixture(scope="module")
def blobs(tmp_path_factory):
    return Blobs(tmp_path_factory.mktemp("blobs"))


@pytest.fixture(scope="module")
def rooms(blobs):
    return [
        generate_room(seed=seed(index), name=f"room-{index}", index=index, blobs=blobs) for index in range(20)
    ]


@pytest.fixture(scope="module", params=range(len(KINDS)), ids=KINDS)
def room(request, rooms):
    return rooms[request.param]


@pytest.fixture(scope="module")
def triangles(blobs, room):
    return world_triangles(blobs, room)


@pytest.fixture(scope="module")
def renderer(blobs):
    return open_renderer("cpu", blobs)


def is_free(room, position):
    """Whether a person could stand there: only rugs may lie below."""
    return not any(
        target.high_m[2] > 0.05 and all(target.low_m[i] <= position[i] <= target.high_m[i] for i in (0, 1))
        for target in room.targets
    )


def aimed(eye, point):
    x, y, z = point - eye
    return Pose(*eye, math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y))))


def test_index_cycles_through_the_kinds(rooms):
    assert [room.kind for room in rooms] == KINDS * 4


def test_another_process_makes_the_same_bytes(rooms, tmp_path):
    script = f"""
import pathlib, msgspec, scenes.blobs, scenes.rooms
blobs = scenes.blobs.Blobs(pathlib.Path({str(tmp_path)!r}))
for index in reversed(range(2)):
    seed, name = index.to_bytes(32), f"room-{{index}}"
    room = scenes.rooms.generate_room(seed=seed, name=name, index=index, blobs=blobs)
    print(scenes.blobs.digest_of(msgspec.json.encode(room)))
"""
    environment = os.environ | {"PYTHONHASHSEED": "random"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment, text=True)
    assert printed.split() == [digest_of(msgspec.json.encode(room)) for room in reversed(rooms[:2])]


def test_only_the_seed_and_the_kind_decide_the_room(rooms, blobs):
    assert generate_room(seed=seed(0), name="other", index=len(KINDS), blobs=blobs).scene == rooms[0].scene
    assert len({room.scene for room in rooms}) == len(rooms)


def test_a_short_seed_is_refused(blobs):
    with pytest.raises(ValueError, match="32 bytes"):
        generate_room(seed=b"weak", name="room", index=0, blobs=blobs)


def test_rooms_have_35_to_40_targets_with_repeated_categories(rooms):
    for room in rooms:
        assert 35 <= len({target.id for target in room.targets}) == len(room.targets) <= 40
        assert max(Counter(target.group for target in room.targets).values()) > 1
    assert len({target.category for room in rooms for target in room.targets}) >= 60


def test_sizes_are_near_those_of_real_targets(rooms):
    sides_m = np.sort([target.size_m for room in rooms for target in room.targets])
    shortest_m, _, longest_m = np.percentile(sides_m, [10, 25, 50, 75, 90], axis=0).T
    real_longest_m = np.array([[0.14, 0.24, 0.51, 0.87, 1.37], [0.15, 0.18, 0.34, 0.86, 1.79]])
    assert sides_m.min() > 0.004
    assert (longest_m >= 0.75 * real_longest_m.min(axis=0)).all()
    assert (longest_m <= 1.25 * real_longest_m.max(axis=0)).all()
    assert shortest_m == pytest.approx([0.02, 0.05, 0.15, 0.33, 0.54], rel=0.25)


def test_order_says_nothing_about_position_or_size(rooms):
    rows = [
        (order, *target.center_m, math.dist(target.center_m, room.start.position), target.size_m.max())
        for room in rooms
        for order, target in enumerate(room.targets)
    ]
    assert np.abs(spearmanr(rows).statistic[0, 1:]).max() < 0.15


def test_starts_vary_and_are_in_free_space(rooms):
    for room in rooms:
        assert (room.start.z, room.start.pitch_deg) == (START_HEIGHT_M, START_PITCH_DEG)
        assert is_free(room, room.start.position)
        distances_m = [np.linalg.norm(target.center_m - room.start.position) for target in room.targets]
        assert room.target_radius_m == pytest.approx(max(distances_m))
    assert len({room.start.yaw_deg // 90 for room in rooms}) == 4


def test_boxes_are_tight_around_what_is_drawn(room, triangles):
    for target, drawn in zip(room.targets, triangles[1:], strict=True):
        assert drawn.min(axis=(0, 1)) == pytest.approx(target.low_m, abs=1e-5)
        assert drawn.max(axis=(0, 1)) == pytest.approx(target.high_m, abs=1e-5)


def test_the_stage_encloses_the_targets_and_the_start(room, triangles):
    points = np.vstack([np.concatenate(triangles[1:]).reshape(-1, 3), room.start.position])
    assert (points >= triangles[0].min(axis=(0, 1)) - 1e-5).all()
    assert (points <= triangles[0].max(axis=(0, 1)) + 1e-5).all()
    assert np.abs(triangles[0]).max() < 10


def test_a_room_is_light_to_draw(triangles):
    assert 10_000 < sum(map(len, triangles)) < 40_000


def test_nothing_floats(room, triangles):
    """Nudged down a millimetre, each meets something; or it hangs, and meets a wall when nudged sideways."""
    sideways = TOUCH_M * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
    for target, drawn in zip(room.targets, triangles[1:], strict=True):
        stands = any(intersect(drawn - TOUCH_M * UP, other) for other in triangles if other is not drawn)
        assert stands or any(intersect(drawn + nudge, triangles[0]) for nudge in sideways), target.id


def test_nothing_intersects(room, triangles):
    """Each is first drawn back from whatever it stands or hangs on."""
    shrunk = [triangles[0]] + [
        target.center_m + (drawn - target.center_m) * (1 - TOUCH_M / target.size_m)
        for target, drawn in zip(room.targets, triangles[1:], strict=True)
    ]
    named = zip(["stage", *(target.id for target in room.targets)], shrunk, strict=True)
    assert [
        (a, b) for (a, first), (b, second) in itertools.combinations(named, 2) if intersect(first, second)
    ] == []


def test_every_target_is_drawn_large_from_two_free_places(room, triangles, renderer):
    lens = Lens(128, 128)
    low_m, high_m = triangles[0].min(axis=(0, 1)) + 0.15, triangles[0].max(axis=(0, 1)) - 0.15
    grid = itertools.product(np.arange(low_m[0], high_m[0], 0.3), np.arange(low_m[1], high_m[1], 0.3))
    eyes = [np.array([x, y, START_HEIGHT_M]) for x, y in grid if is_free(room, (x, y))]
    for object_id, target in enumerate(room.targets, start=1):
        nearest = sorted(eyes, key=lambda eye: math.dist(eye, target.center_m))[:40]
        views = (renderer.object_ids(room.scene, aimed(eye, target.center_m), lens) for eye in nearest)
        # 10 pixels here are 160 at full size.
        clear = (ids for ids in views if (ids == object_id).sum() >= 10)
        assert len(list(itertools.islice(clear, 2))) == 2, target.id


def test_rooms_are_closed_and_well_lit(room, renderer):
    poses = [msgspec.structs.replace(room.start, yaw_deg=yaw) for yaw in range(0, 360, 60)]
    ceiling = msgspec.structs.replace(room.start, pitch_deg=85)
    frames = np.array([renderer.draw(room.scene, pose, Lens(96, 96)) for pose in [*poses, ceiling]])
    assert 100 < frames.mean() < 190
    assert (frames.max(axis=-1) == 0).mean() < 0.001
