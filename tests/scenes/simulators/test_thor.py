"""The conversions alone. Nothing here runs AI2-THOR, so nothing here shows that the renderer works."""

import json
import math

import msgspec
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmark.tracks import TRACKS
from scenes.base.errors import InputError
from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.render import open_renderer
from scenes.render.thor.conversions import (
    ThorScene,
    camera_arguments,
    category_of,
    objects_to_hide,
    store_room,
    stray_targets,
)
from scenes.render.thor.sources import read_sources


def xyz(*values):
    return dict(zip("xyz", values, strict=True))


AGENT = {"position": xyz(20.0, 0.9, -3.0), "rotation": xyz(0, 270.0, 0)}


def item(kind, center, size=(0.2, 0.4, 0.6), *, inside=None, openable=False, is_open=False):
    return {
        "objectId": "|".join([kind, *map(str, center)]),
        "objectType": kind,
        "axisAlignedBoundingBox": {"center": xyz(*center), "size": xyz(*size)},
        "parentReceptacles": inside and [inside["objectId"]],
        "openable": openable,
        "isOpen": is_open,
    }


@pytest.mark.parametrize("seed", range(10))
def test_unity_would_draw_a_point_on_the_pixel_that_the_lens_gives(seed):
    random = np.random.default_rng(seed)
    pose = Pose(*random.normal(0, 3, 3), random.uniform(-400, 400), random.uniform(-85, 85))
    lens, origin, ahead = Lens(640, 360, 1.2), (20.0, -3.0, 0.0), np.array([[3, *random.normal(0, 1, 2)]])
    arguments = camera_arguments(pose, lens, origin)
    # Unity turns about z, then x, then y. Its cameras look along +z, with +x right and +y up.
    turn = Rotation.from_euler("zxy", [arguments["rotation"][axis] for axis in "zxy"], degrees=True)
    point = (pose.position + pose.rotation @ ahead[0] + origin)[[0, 2, 1]]
    right, up, depth = turn.inv().apply(point - [arguments["position"][axis] for axis in "xyz"])
    focal_px = 180 / math.tan(math.radians(arguments["fieldOfView"] / 2))
    assert lens.project(ahead)[0] == pytest.approx(
        [320 + focal_px * right / depth, 180 - focal_px * up / depth]
    )


def test_a_room_has_z_up_and_its_zero_under_the_start(tmp_path):
    objects = [item("CoffeeMachine", (18.0, 1.0, -2.0)), item("Floor", (0, 0, 0))]
    room = store_room(Blobs(tmp_path), "a", "FloorPlan1", agent=AGENT, objects=objects, hidden=[])
    (target,) = room.targets
    assert (target.id, target.group, room.builder) == ("coffee_machine-0", "coffee_machine", "iTHOR")
    assert [*target.low_m, *target.high_m] == pytest.approx([-2.1, 0.7, 0.8, -1.9, 1.3, 1.2])
    assert room.start == Pose(0, 0, 1.45, -180, -12)
    assert room.target_radius_m == pytest.approx(math.hypot(2, 1, 0.45))
    stored = msgspec.msgpack.decode(Blobs(tmp_path).get(room.scene), type=ThorScene)
    camera = camera_arguments(room.start, Lens(), stored.origin_m)
    assert (camera["position"], camera["rotation"]) == (xyz(20, 1.45, -3), xyz(12, 270, 0))


def test_all_but_the_stage_and_the_nearest_forty_in_sight_are_hidden():
    mugs = [item("Mug", (20.0 + n, 1, -3)) for n in range(40)]
    fridge = item("Fridge", (20.0, 1, -2.5), openable=True)
    drawer = item("Drawer", (90.0, 1, 0), openable=True, is_open=True)
    egg, fork = item("Egg", (20.0, 1, -2.5), inside=fridge), item("Fork", (20.0, 1, -2), inside=drawer)
    shard = item("Plate", (20.0, 1, -3), size=(0, 0, 0))
    hidden = objects_to_hide([*mugs, fridge, drawer, egg, fork, shard], AGENT)
    assert set(hidden) == {gone["objectId"] for gone in (egg, shard, *mugs[-2:])}


def test_ids_follow_the_stored_order_and_say_nothing_of_position(tmp_path):
    blobs, mugs = Blobs(tmp_path), [item("Mug", (20.0 + n, 1, -3)) for n in range(30)]
    room = store_room(blobs, "a", {"rooms": []}, agent=AGENT, objects=mugs, hidden=[mugs[0]["objectId"]])
    stored, xs = (
        msgspec.msgpack.decode(blobs.get(room.scene), type=ThorScene),
        [t.center_m[0] for t in room.targets],
    )
    assert [float(key.split("|")[1]) - 20 for key in stored.targets] == pytest.approx(xs)
    assert (len(xs), room.builder, stored.source) == (29, "ProcTHOR", {"rooms": []})
    assert abs(np.corrcoef(xs, range(29))[0, 1]) < 0.5
    assert stray_targets(stored, mugs) == []
    mugs[5]["axisAlignedBoundingBox"]["center"]["y"] += 0.01
    assert set(stray_targets(stored, mugs[:-1])) == {mugs[5]["objectId"], mugs[-1]["objectId"]}


def test_such_a_room_is_one_blob_that_no_other_renderer_draws(tmp_path):
    room = store_room(
        Blobs(tmp_path), "a", "FloorPlan1", agent=AGENT, objects=[item("Mug", (0, 0, 0))], hidden=[]
    )
    assert TRACKS["mapping"].files_of(room, Blobs(tmp_path)) == {room.scene}
    with pytest.raises(InputError, match="Only ai2thor"):
        open_renderer("cpu", Blobs(tmp_path)).draw(room.scene, room.start, Lens())


def test_types_become_words():
    assert [category_of(kind) for kind in ("TVStand", "CD", "ArmChair")] == ["tv_stand", "cd", "arm_chair"]


def test_rooms_are_named_scenes_or_houses_in_files(tmp_path):
    house = {"metadata": {"agent": AGENT}, "rooms": []}
    (path := tmp_path / "house_7.json").write_text(json.dumps(house))
    assert read_sources(["FloorPlan1", str(path)]) == {"FloorPlan1": "FloorPlan1", "house_7": house}
    path.write_text("{}")
    for rooms, words in [
        (["kitchen"], "neither"),
        (["FloorPlan1"] * 2, "Two rooms"),
        ([str(path)], "metadata"),
    ]:
        with pytest.raises(InputError, match=words):
            read_sources(rooms)
