import itertools
import math
import os
import subprocess
import sys
from collections import Counter

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from benchmark.mapping.checks import solids
from benchmark.mapping.checks.sizes import check_sizes
from benchmark.mapping.checks.visibility import VisibilityCheck, free_places_m
from scenes.blobs import Blobs, digest_of
from scenes.camera import Lens
from scenes.contact import world_triangles
from scenes.render import open_renderer
from scenes.room import START_HEIGHT_M, START_PITCH_DEG
from scenes.rooms import generate_room
from scenes.rooms.dice import Dice
from scenes.rooms.furnish import furnish
from scenes.rooms.kinds import home_at
from scenes.rooms.plan import PARTITION_M, draw_plan
from tests.shared_data import ROOT

KINDS = ["kitchen", "living_room", "bedroom", "bathroom", "office", "apartment", "apartment", "apartment"]


def seed(number):
    return number.to_bytes(32)


@pytest.fixture(scope="module")
def blobs(tmp_path_factory):
    return Blobs(tmp_path_factory.mktemp("blobs"))


@pytest.fixture(scope="module")
def rooms(blobs):
    return [
        generate_room(seed=seed(index), name=f"room-{index}", index=index, blobs=blobs) for index in range(16)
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


def test_index_cycles_through_the_kinds(rooms):
    assert [room.kind for room in rooms] == KINDS * 2


def test_another_process_makes_the_same_bytes(rooms, tmp_path):
    script = f"""
import pathlib, msgspec, scenes.blobs, scenes.rooms
blobs = scenes.blobs.Blobs(pathlib.Path({str(tmp_path)!r}))
for index in (7, 0):
    seed, name = index.to_bytes(32), f"room-{{index}}"
    room = scenes.rooms.generate_room(seed=seed, name=name, index=index, blobs=blobs)
    print(scenes.blobs.digest_of(msgspec.json.encode(room)))
"""
    environment = os.environ | {"PYTHONHASHSEED": "random"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment, text=True)
    assert printed.split() == [digest_of(msgspec.json.encode(room)) for room in (rooms[7], rooms[0])]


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
    assert check_sizes(rooms).faults == []


def test_order_says_nothing_about_position_or_size(rooms):
    rows = [
        (
            order,
            *(target.center_m - room.start.position),
            math.dist(target.center_m, room.start.position),
            target.size_m.max(),
        )
        for room in rooms
        for order, target in enumerate(room.targets)
    ]
    assert all(t.id == f"{t.category}-{order}" for room in rooms for order, t in enumerate(room.targets))
    assert np.abs(spearmanr(rows).statistic[0, 1:]).max() < 0.15


def test_starts_face_every_way(rooms):
    for room in rooms:
        assert (room.start.z, room.start.pitch_deg) == (START_HEIGHT_M, START_PITCH_DEG)
        distances_m = [np.linalg.norm(target.center_m - room.start.position) for target in room.targets]
        assert room.target_radius_m == pytest.approx(max(distances_m))
    assert len({room.start.yaw_deg // 90 for room in rooms}) == 4


def test_the_stage_encloses_the_targets_and_the_start(room, triangles):
    points = np.vstack([np.concatenate(triangles[1:]).reshape(-1, 3), room.start.position])
    assert (points >= triangles[0].min(axis=(0, 1)) - 1e-5).all()
    assert (points <= triangles[0].max(axis=(0, 1)) + 1e-5).all()
    assert np.abs(triangles[0]).max() < 12


def test_a_room_is_light_to_draw(triangles):
    assert 5_000 < sum(map(len, triangles)) < 80_000


def test_boxes_are_true_and_nothing_floats_or_intersects(room, triangles):
    for check in (solids.wrong_boxes, solids.floating, solids.intersecting):
        assert list(check(room, triangles)) == []


def test_every_target_is_in_clear_view_from_two_places(room, triangles, blobs, renderer):
    assert list(VisibilityCheck(blobs, renderer).unseen(room, triangles)) == []


def test_the_world_origin_is_not_the_middle_of_the_home(rooms):
    middles_m = [np.mean([target.center_m[:2] for target in room.targets], axis=0) for room in rooms]
    assert np.std(middles_m, axis=0).min() > 1


@pytest.mark.parametrize(("index", "count"), [(5, 2), (6, 3), (7, 4)])
def test_each_room_of_an_apartment_is_furnished_and_can_be_walked_to(rooms, blobs, index, count):
    dice = Dice(seed(index))
    layouts = furnish(home_at(index, dice), dice)
    places_m = free_places_m(rooms[index], world_triangles(blobs, rooms[index]))
    assert len(layouts) == count
    for layout in layouts:
        assert len(layout.pieces) >= 4
        assert layout.space.covers(places_m).sum() > 100  # a square metre
        for piece in (piece for piece in layout.pieces if piece.category.name in ("door", "window")):
            outside_m = piece.block.to_room([(0, 0.4, 0)])
            assert not any(other.space.covers(outside_m).any() for other in layouts)


@given(st.lists(st.tuples(st.floats(2.4, 5.5), st.floats(2.4, 4.3)), min_size=1, max_size=3), st.binary())
def test_rooms_never_overlap_and_each_doorway_joins_two(annexes, entropy):
    plan = draw_plan([(4.8, 3.9), *annexes], Dice(entropy))
    assert not any(a.overlaps(b, 0.9 * PARTITION_M) for a, b in itertools.combinations(plan.spaces, 2))
    assert len(plan.doorways) == len(annexes)
    for doorway in plan.doorways:
        half_m = doorway.gap.size_m[0] / 2
        for room, out_m in zip(doorway.rooms, (-PARTITION_M, PARTITION_M), strict=True):
            assert (
                plan.spaces[room].covers(doorway.gap.to_room([(-half_m, out_m, 0), (half_m, out_m, 0)])).all()
            )


def test_rooms_are_closed_and_well_lit(room, renderer):
    poses = [msgspec.structs.replace(room.start, yaw_deg=yaw) for yaw in range(0, 360, 60)]
    ceiling = msgspec.structs.replace(room.start, pitch_deg=85)
    frames = np.array([renderer.draw(room.scene, pose, Lens(96, 96)) for pose in [*poses, ceiling]])
    assert 100 < frames.mean() < 190
    assert (frames.max(axis=-1) == 0).mean() < 0.001
