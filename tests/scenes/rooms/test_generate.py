import itertools
import math
import os
import subprocess
import sys
from collections import Counter

import msgspec
import numpy as np
import pytest
from hypothesis import assume, given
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
from scenes.rooms.catalogue import CATALOGUE
from scenes.rooms.dice import Dice
from scenes.rooms.furnish import furnish
from scenes.rooms.homes import CYCLE, home_at
from scenes.rooms.levels import EASY, STANDARD
from scenes.rooms.library_categories import ADDED
from scenes.rooms.listing import FAMILY_OF
from scenes.rooms.plan import PARTITION_M
from scenes.scene import load_scene
from tests.shared_data import ROOT

SINGLE_ROOMS = ["kitchen", "living_room", "bedroom", "bathroom", "office"]
KINDS = [kind for single in SINGLE_ROOMS for kind in (single, "house")]


def seed(number):
    return number.to_bytes(32)


@pytest.fixture(scope="module")
def blobs(tmp_path_factory):
    return Blobs(tmp_path_factory.mktemp("blobs"))


@pytest.fixture(scope="module")
def rooms(blobs):
    return [
        generate_room(seed=seed(index), name=f"room-{index}", index=index, blobs=blobs)
        for index in range(CYCLE)
    ]


@pytest.fixture(scope="module", params=[0, 3, 6, 7], ids=KINDS.__getitem__)
def room(request, rooms):
    return rooms[request.param]


@pytest.fixture(scope="module")
def triangles(blobs, room):
    return world_triangles(blobs, room)


@pytest.fixture(scope="module")
def renderer(blobs):
    return open_renderer("cpu", blobs)


@pytest.fixture(scope="module")
def furnishings():
    """Those of the first four rooms."""
    homes = [(home_at(index, STANDARD, dice := Dice(seed(index))), dice) for index in range(4)]
    return [(home, furnish(home, STANDARD, dice)) for home, dice in homes]


def test_single_rooms_of_each_kind_take_turns_with_houses(rooms):
    assert [room.kind for room in rooms] == KINDS


@pytest.mark.parametrize("index", range(len(SINGLE_ROOMS)))
def test_an_easy_room_is_one_rectangle_with_few_targets_in_clear_view(blobs, renderer, index):
    room = generate_room(seed=seed(index), name="", index=index, blobs=blobs, level=EASY)
    triangles = world_triangles(blobs, room)
    assert room.kind == f"easy_{SINGLE_ROOMS[index]}"
    assert 8 <= len(room.targets) <= 12
    assert np.ptp(triangles[0], axis=(0, 1))[:2].prod() < 24
    assert len(triangles) - 1 - len(room.targets) < 5  # of clutter
    for check in (solids.floating, solids.intersecting, VisibilityCheck(blobs, renderer).unseen):
        assert list(check(room, triangles)) == []


def test_no_clutter_is_of_a_listed_category_or_of_its_family(rooms, furnishings):
    assert FAMILY_OF.keys() <= CATALOGUE.keys() | ADDED.keys()
    for room, (_, furnishing) in zip(rooms, furnishings, strict=False):
        listed = {FAMILY_OF.get(target.category, target.category) for target in room.targets}
        unlisted = {FAMILY_OF.get(name := piece.category.name, name) for piece in furnishing.clutter}
        assert len(unlisted) > 10
        assert not listed & unlisted


def test_clutter_is_drawn_with_no_id_and_homes_share_its_shapes(rooms, blobs):
    shapes = [{p.shape for p in load_scene(blobs, room.scene).parts if not p.object_id} for room in rooms]
    assert min(map(len, shapes)) > 15
    assert len(set.union(*shapes)) < 0.7 * sum(map(len, shapes))


def test_many_targets_cannot_be_seen_from_the_start(rooms, renderer):
    def share_seen(room):
        poses = (msgspec.structs.replace(room.start, yaw_deg=yaw, pitch_deg=-20) for yaw in range(0, 360, 60))
        ids = np.array([renderer.object_ids(room.scene, pose, Lens(256, 256, 1.6)) for pose in poses])
        return (np.bincount(ids.ravel())[1:] > 5).sum() / len(room.targets)

    assert np.mean([share_seen(room) for room in rooms[::2]]) < 0.7
    assert np.mean([share_seen(room) for room in rooms[1::2]]) < 0.45


def test_another_process_makes_the_same_bytes(rooms, tmp_path):
    script = f"""
import pathlib, msgspec, scenes.blobs, scenes.rooms
blobs = scenes.blobs.Blobs(pathlib.Path({str(tmp_path)!r}))
for index in (3, 0):
    seed, name = index.to_bytes(32), f"room-{{index}}"
    room = scenes.rooms.generate_room(seed=seed, name=name, index=index, blobs=blobs)
    print(scenes.blobs.digest_of(msgspec.json.encode(room)))
"""
    environment = os.environ | {"PYTHONHASHSEED": "random"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment, text=True)
    assert printed.split() == [digest_of(msgspec.json.encode(room)) for room in (rooms[3], rooms[0])]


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


@pytest.mark.slow
def test_sizes_are_near_those_of_real_targets(blobs):
    rooms = [generate_room(seed=seed(index), name="", index=index, blobs=blobs) for index in range(40)]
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
    assert np.abs(spearmanr(rows).statistic[0, 1:]).max() < 4 / math.sqrt(len(rows))  # standard errors


def test_starts_face_every_way(rooms):
    for room in rooms:
        assert (room.start.z, room.start.pitch_deg) == (START_HEIGHT_M, START_PITCH_DEG)
        distances_m = [np.linalg.norm(target.center_m - room.start.position) for target in room.targets]
        assert room.target_radius_m == pytest.approx(max(distances_m))
    assert len({room.start.yaw_deg // 90 for room in rooms}) >= 3


def test_the_stage_encloses_the_targets_and_the_start(room, triangles):
    points = np.vstack([np.concatenate(triangles[1:]).reshape(-1, 3), room.start.position])
    assert (points >= triangles[0].min(axis=(0, 1)) - 1e-5).all()
    assert (points <= triangles[0].max(axis=(0, 1)) + 1e-5).all()
    assert np.abs(triangles[0]).max() < 15


def test_a_room_is_light_to_draw(triangles):
    assert 5_000 < sum(map(len, triangles)) < 160_000


def test_boxes_are_true_and_nothing_floats_or_intersects(room, triangles):
    for check in (solids.wrong_boxes, solids.floating, solids.intersecting):
        assert list(check(room, triangles)) == []


def test_every_target_is_in_clear_view_from_two_places(room, triangles, blobs, renderer):
    assert list(VisibilityCheck(blobs, renderer).unseen(room, triangles)) == []


def test_the_world_origin_is_not_the_middle_of_the_home(rooms):
    middles_m = [np.mean([target.center_m[:2] for target in room.targets], axis=0) for room in rooms]
    assert np.std(middles_m, axis=0).min() > 1


def test_every_room_is_furnished_and_can_be_walked_to(rooms, blobs, furnishings):
    for room, (home, furnishing) in zip(rooms, furnishings, strict=False):
        places_m = free_places_m(room, world_triangles(blobs, room))
        assert (home.room_count >= 3) == (room.kind == "house")
        for area, layout in zip(home.areas, furnishing.layouts, strict=True):
            assert len(layout.pieces) >= (0 if area.kind.name == "hall" else 6)
            assert layout.space.covers(places_m).sum() > 50  # half a square metre
            for piece in (piece for piece in layout.pieces if piece.category.name in ("door", "window")):
                outside_m = piece.block.to_room([(0, 0.4, 0)])
                assert not any(other.space.covers(outside_m).any() for other in furnishing.layouts)


@given(st.integers(0, CYCLE - 1), st.binary())
def test_spaces_never_overlap_and_each_opening_joins_two(index, entropy):
    home = home_at(index, STANDARD, dice := Dice(entropy))
    assume(plan := home.draw_plan(dice))
    assert not any(a.overlaps(b, 0.9 * PARTITION_M) for a, b in itertools.combinations(plan.spaces, 2))
    assert len(plan.openings) == len(plan.spaces) - 1
    assert sum(opening.is_doorway for opening in plan.openings) == home.room_count - 1
    for opening in plan.openings:
        half_m = opening.gap.size_m[0] / 2
        assert half_m >= 0.4 - 1e-9
        for space, out_m in zip(opening.spaces, (-PARTITION_M, PARTITION_M), strict=True):
            ends_m = opening.gap.to_room([(-half_m, out_m, 0), (half_m, out_m, 0)])
            assert plan.spaces[space].covers(ends_m, 1e-6).all()


def test_rooms_are_closed_and_well_lit(room, renderer):
    poses = [msgspec.structs.replace(room.start, yaw_deg=yaw) for yaw in range(0, 360, 60)]
    ceiling = msgspec.structs.replace(room.start, pitch_deg=85)
    frames = np.array([renderer.draw(room.scene, pose, Lens(96, 96)) for pose in [*poses, ceiling]])
    assert 100 < frames.mean() < 190
    assert (frames.max(axis=-1) == 0).mean() < 0.001
