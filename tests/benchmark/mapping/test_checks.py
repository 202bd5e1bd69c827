"""Each check passes a sound room, and fails one that is spoiled on purpose."""

import json

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmark.mapping.checks import LEAST_ROOMS_FOR_AVERAGES, solids
from benchmark.mapping.checks.difficulty import REAL_MARKER_IOU
from benchmark.mapping.checks.sizes import PERCENTILES, REAL_M, check_sizes
from benchmark.splits import SplitStore, task_seeds
from benchmark.splits.checking import check_split
from benchmark.tracks import TRACKS
from scenes.camera import Pose
from scenes.contact import intersect, world_triangles
from scenes.datasets.paths import Folder
from scenes.geometry.lighting import Lighting
from scenes.render import open_renderer
from scenes.room import Room, Target
from scenes.scene import load_scene, store_scene
from tests.shared_data import shared
from tests.support.rooms import box

TRACK = TRACKS["mapping"]
FLOOR, WALL = ((-3, -3, -0.1), (3, 3, 0)), ((2.5, -3, 0), (2.6, 3, 2.5))
SOUND = {
    "table": ((1, -0.5, 0), (1.8, 0.5, 0.7)),
    "mug": ((1.2, 0, 0.7), (1.3, 0.1, 0.8)),
    "painting": ((2.47, 1, 1.2), (2.5, 1.6, 1.6)),
}
SLATS = [((2.45, y, 0), (2.46, y + 0.06, 2)) for y in np.arange(0.9, 1.7, 0.1)]  # hide 60% of the painting


def room_of(blobs, *, stage=(), clutter=(), **changes):
    boxes = SOUND | changes
    scene = store_scene(
        blobs,
        stage=[box(*corners) for corners in (FLOOR, WALL, *stage)],
        objects=[[box(*corners)] for corners in boxes.values()],
        lighting=Lighting(),
        clutter=[[box(*corners)] for corners in clutter],
    )
    targets = tuple(Target(name, name, name, *corners) for name, corners in boxes.items())
    return Room("room", "generated", "test", scene, Pose(0, 0, 1.45, 0, -12), 5, targets)


@pytest.fixture
def inspect(split_store, renderer):
    def findings(*rooms):
        inspection = TRACK.inspection(split_store.blobs, renderer, "interchangeable")
        for room in rooms:
            inspection.examine(room)
        return {finding.name: finding for finding in inspection.findings()}

    return findings


def faults(findings):
    return [fault for finding in findings.values() if finding.passed is False for fault in finding.faults]


def test_a_sound_room_passes_and_is_too_few_for_averages(inspect, split_store):
    verdicts = {name: finding.passed for name, finding in inspect(room_of(split_store.blobs)).items()}
    assert verdicts == dict.fromkeys(("boxes", "support", "overlap", "visibility"), True) | dict.fromkeys(
        ("sizes", "marker", "blind")
    )


@pytest.mark.parametrize(
    ("spoiled", "fault"),
    [
        ({"mug": ((1.2, 0, 0.703), (1.3, 0.1, 0.8))}, "mug floats"),
        ({"mug": ((0.9, 0, 0.5), (1, 0.1, 0.6))}, "mug floats"),  # against the table's side
        ({"painting": ((2.46, 1, 1.2), (2.49, 1.6, 1.6))}, "painting floats"),
        ({"mug": ((1.2, 0, 0.697), (1.3, 0.1, 0.8))}, "mug intersects table"),
        ({"painting": ((2.48, 1, 1.2), (2.51, 1.6, 1.6))}, "painting intersects the stage"),
        ({"mug": ((1.2, 0, 0.7), (1.21, 0.01, 0.71))}, "mug is in clear view from nowhere"),  # tiny
        ({"stage": [((2.4, 0.9, 1), (2.55, 1.7, 2))]}, "painting is in clear view from nowhere"),  # boxed in
        ({"clutter": [((0, 2, 0.1), (0.2, 2.2, 0.3))]}, "clutter at (0.10, 2.10, 0.20) floats"),
        ({"clutter": [((1.6, 0.4, 0), (2, 0.8, 0.2))]}, "clutter at (1.80, 0.60, 0.10) intersects table"),
        ({"clutter": [((2.3, 0.5, 0), (2.46, 2.1, 2))]}, "painting is in clear view from nowhere"),
        ({"stage": SLATS}, "painting is in clear view from nowhere"),
        ({"stage": [((-0.3, -0.05, 0), (0.3, 0.05, 1))]}, "the start is not in free space"),
    ],
)
def test_a_spoiled_room_fails_for_that_reason_alone(inspect, split_store, spoiled, fault):
    assert faults(inspect(room_of(split_store.blobs, **spoiled))) == [f"room: {fault}"]


@pytest.mark.parametrize(
    ("doorway_m", "found"), [(0.8, []), (0.2, ["room: bin is in clear view from nowhere"])]
)
def test_only_places_that_can_be_walked_to_count(inspect, split_store, doorway_m, found):
    partition = [((-1.1, -3, 0), (-1, 1.5, 2.5)), ((-1.1, 1.5 + doorway_m, 0), (-1, 3, 2.5))]
    room = room_of(split_store.blobs, stage=partition, bin=((-1.5, -2.5, 0), (-1.2, -2.2, 0.4)))
    assert faults(inspect(room)) == found


def test_one_place_is_not_enough(inspect, split_store):
    booth = [((x, -0.3, 0), (x + 0.02, 0.3, 0.3)) for x in (-0.32, 0.3)]
    booth += [((-0.3, y, 0), (0.3, y + 0.02, 0.3)) for y in (-0.32, 0.3)]
    assert "room: mug is in clear view from only one place" in faults(
        inspect(room_of(split_store.blobs, stage=booth))
    )


def test_an_imported_room_is_held_only_to_true_boxes(inspect, split_store):
    room = replace(room_of(split_store.blobs, mug=((1.2, 0, 0.9), (1.3, 0.1, 1))), builder="ReplicaCAD")
    assert faults(inspect(room)) == []
    wrong = replace(room, targets=(replace(room.targets[0], high_m=(1.8, 0.5, 0.75)), *room.targets[1:]))
    assert faults(inspect(wrong)) == ["room: table is drawn 0.050 m from its box"]


def test_rooms_that_are_all_alike_and_all_large_fail_every_average(inspect, split_store):
    room = room_of(
        split_store.blobs, mug=((1, 0, 0.7), (1.5, 0.5, 1.2)), painting=((2, 1, 1), (2.5, 1.6, 1.6))
    )
    findings = inspect(*[room] * LEAST_ROOMS_FOR_AVERAGES)
    assert [name for name, finding in findings.items() if not finding.passed] == ["sizes", "marker", "blind"]
    assert findings["blind"].figures["refitted_mean_iou"] > 0.9


def test_easy_rooms_are_not_held_to_the_averages_of_real_ones(inspect, split_store):
    room = replace(room_of(split_store.blobs), kind="easy_kitchen")
    assert faults(inspect(*[room] * LEAST_ROOMS_FOR_AVERAGES)) == []


@pytest.mark.parametrize(("scale", "failures"), [(1, 0), (1.24, 0), (0.76, 0), (1.3, 8), (0.4, 10)])
def test_sizes_may_be_a_quarter_beyond_the_real_ones(room, scale, failures):
    longest_m, shortest_m = (np.interp(range(101), PERCENTILES, REAL_M[side][0]) * scale for side in REAL_M)
    targets = [
        Target("a", "a", "a", (0, 0, 0), (a, a, b)) for a, b in zip(longest_m, shortest_m, strict=True)
    ]
    found = check_sizes([replace(room, targets=tuple(targets))])
    assert (found.passed, len(found.faults)) == (not failures, failures)


@given(st.tuples(*[st.floats(-1.5, 1.5).filter(lambda m: abs(abs(m) - 1) > 1e-3 and abs(m) > 1e-3)] * 3))
def test_finely_meshed_cubes_intersect_when_they_overlap(offset_m):
    mesh = box((0, 0, 0), (1, 1, 1)).mesh
    cube = mesh.positions[mesh.triangles].astype(float)
    for _ in range(3):
        middles = (cube + np.roll(cube, 1, axis=1)) / 2
        corners = np.stack([cube, middles, np.roll(middles, -1, axis=1)], axis=2).reshape(-1, 3, 3)
        cube = np.concatenate([middles, corners])
    assert intersect(cube, cube + offset_m) == (max(map(abs, offset_m)) < 1)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    split_store = SplitStore(tmp_path_factory.mktemp("home"))
    return split_store, split_store.add(
        "one", TRACK, lambda blobs: TRACK.generate_tasks(task_seeds(bytes(32), 1), blobs, {"level": "easy"})
    )


def test_a_generated_unit_that_is_moved_is_found_out(generated):
    split_store, manifest = generated
    room = split_store.task(manifest, "room_000")
    scene = load_scene(split_store.blobs, room.scene)
    units = ("fridge", "sink_cabinet", "stove")
    number, unit = min(
        (units.index(t.group), n, t) for n, t in enumerate(room.targets, 1) if t.group in units
    )[1:]

    def found(check, rise_m):
        parts = [
            replace(p, transform=(*p.transform[:11], p.transform[11] + rise_m * (p.object_id == number)))
            for p in scene.parts
        ]
        moved = replace(
            room, scene=split_store.blobs.put(msgspec.msgpack.encode(replace(scene, parts=parts)))
        )
        return list(check(moved, world_triangles(split_store.blobs, moved)))

    assert f"{unit.id} floats" in found(solids.floating, 0.005)
    assert found(solids.intersecting, -0.005) == [f"{unit.id} intersects the stage"]


@pytest.mark.parametrize(
    ("change", "passed"), [({"seeds": [bytes(32)]}, False), ({"generator_version": 1}, None)]
)
def test_a_recipe_must_give_the_same_room_unless_it_is_another_generators(generated, change, passed):
    split_store, manifest = generated
    manifest = replace(manifest, recipe=replace(manifest.recipe, **change))
    repeatable = check_split(split_store, manifest, open_renderer("cpu", split_store.blobs))[-1]
    assert (repeatable.name, repeatable.passed) == ("repeatable", passed)


def test_the_command_passes_a_generated_split(scout, generated):
    home = str(generated[0].blobs.root.parent)
    printed = json.loads(scout("scenes", "check", "--split", "one", "--json", SCOUT_HOME=home).stdout)
    passed = [check["name"] for check in printed["checks"] if check["passed"]]
    assert printed["passed"] is True
    assert passed == ["boxes", "support", "overlap", "visibility", "repeatable"]


def test_the_command_names_faults_and_exits_with_1(scout):
    printed = scout("scenes", "check", "--split", "boxes", status=1).stdout
    assert "FAIL  visibility" in printed
    assert "box_room_2: " in printed


@pytest.mark.slow
def test_the_real_apartments_give_the_figure_that_rooms_are_held_to(tmp_path):
    split_store, folder = SplitStore(tmp_path), Folder(shared("data/official-sample"))
    for scorer in TRACK.scorers:
        manifest = split_store.add(
            scorer, TRACK, lambda blobs: TRACK.import_tasks(folder, blobs, {}), scorer=scorer
        )
        findings = {
            f.name: f for f in check_split(split_store, manifest, open_renderer("cpu", split_store.blobs))
        }
        assert findings["marker"].figures["mean_iou"] == pytest.approx(REAL_MARKER_IOU, abs=0.002)
        assert faults(findings) == []
