import json

import msgspec
import numpy as np
import pytest
from PIL import Image

from scenes.base.errors import InputError
from scenes.base.files import read_json
from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.official import ground_truth_of, open_dataset, read_ground_truth, room_from_ground_truth
from scenes.render import open_renderer
from tests.scenes.tiny_dataset import ASSETS, NAMES, write_tiny_dataset
from tests.shared_data import shared

INDEX = "benchmark/prepared_80_index.json"
TRUTH = f"benchmark/tiny/{NAMES[0]}/ground_truth.json"
SCENE = f"{ASSETS}/configs/scenes/{NAMES[0]}.scene_instance.json"
CONFIG = f"{ASSETS}/configs/objects/stool.object_config.json"
MODELS = [
    f"{ASSETS}/{name}"
    for name in ("objects/stool.glb", "stages/frl_apartment_stage.glb", "urdf/chests/chest_01.urdf")
]


@pytest.fixture
def tiny(tmp_path):
    return write_tiny_dataset(tmp_path / "data[set]")


@pytest.fixture
def store(tmp_path):
    return Blobs(tmp_path / "blobs")


def test_rooms_come_in_the_index_order_with_the_ground_truths_own_targets(tiny, store):
    dataset = open_dataset(tiny)
    room = dataset.load_room(NAMES[0], store)
    assert dataset.names == NAMES
    assert msgspec.structs.replace(room, scene="") == read_ground_truth(tiny / TRUTH)
    assert room == dataset.load_room(NAMES[0], store)


def test_each_target_is_drawn_under_its_own_id(tiny, store):
    room = open_dataset(tiny).load_room(NAMES[0], store)
    ids = open_renderer("cpu", store).object_ids(room.scene, room.start, Lens())
    for number, target in enumerate(room.targets, start=1):
        [center] = Lens().project((target.center_m - room.start.position)[None] @ room.start.rotation)
        assert np.argwhere(ids == number).mean(axis=0)[::-1] == pytest.approx(center, abs=10)


@pytest.mark.parametrize("file", [INDEX, TRUTH, SCENE, CONFIG, *MODELS])
@pytest.mark.parametrize("fault", ["missing", "cut short"])
def test_a_missing_or_broken_file_is_named_and_nothing_is_stored(tiny, store, file, fault):
    path = tiny / file
    path.unlink() if fault == "missing" else path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(InputError, match=path.name):
        open_dataset(tiny).load_room(NAMES[0], store)
    assert not store.root.exists()


@pytest.mark.parametrize(
    ("file", "keys", "value", "cause"),
    [
        (TRUTH, ["objects", 0, "bbox_world_max_m", 2], 0.502, "tiny_1: 1 of the 4 .*stool-3 by 2.0 mm"),
        (TRUTH, ["objects", 0, "bbox_world_max_m", 2], -1, "ground_truth.json.*minimum above"),
        (TRUTH, ["objects", 0, "bbox_world_max_m", 2], float("nan"), "ground_truth.json.*bbox_world_max_m"),
        (TRUTH, ["objects", 0, "id"], "chest_01-0", "ground_truth.json.*2 objects have the id chest_01-0"),
        (TRUTH, ["objects", 0, "id"], "chest_01-1", "scene_instance.json has no object chest_01-1"),
        (TRUTH, ["objects", 0, "group"], "", "ground_truth.json.*group"),
        (TRUTH, ["objects"], [], "ground_truth.json.*objects"),
        (TRUTH, ["scene_builder"], "HSSD", "ground_truth.json is from HSSD"),
        (TRUTH, ["source_file"], "scene_datasets/../../../other.json", "ground_truth.json.*outside"),
        (TRUTH, ["source_file"], "/other.json", "ground_truth.json.*outside"),
        (CONFIG, ["render_asset"], "/other.glb", "object_config.json.*outside"),
        (SCENE, ["object_instances", 0, "rotation"], [0, 0, 0, 0], "scene_instance.json.*all zeros"),
        (INDEX, ["scenes", 1, "name"], "../up", "index.json.*name"),
        (INDEX, ["scenes", 1, "name"], NAMES[0], "index.json.*2 scenes have the name"),
    ],
)
def test_a_wrong_value_is_refused_with_its_file_and_cause(tiny, store, file, keys, value, cause):
    holder = document = json.loads((tiny / file).read_text())
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = value
    (tiny / file).write_text(json.dumps(document))
    with pytest.raises(InputError, match=cause):
        open_dataset(tiny).load_room(NAMES[0], store)


@pytest.mark.parametrize(("builder", "kind"), [("ReplicaCAD", "apartment"), ("generated", "kitchen")])
def test_a_room_survives_being_written_as_ground_truth(tiny, builder, kind):
    room = msgspec.structs.replace(read_ground_truth(tiny / TRUTH), builder=builder, kind=kind)
    assert room_from_ground_truth(json.loads(json.dumps(ground_truth_of(room))), name=room.name) == room


def test_a_malformed_ground_truth_object_is_refused():
    with pytest.raises(InputError, match=r"kitchen_3.*scene_builder"):
        room_from_ground_truth({}, name="kitchen_3")


def test_written_ground_truth_has_the_official_harness_fields_and_values():
    paths = list(shared("data/conformance/runs").glob("*/*/ground_truth.json"))
    assert paths
    for path in paths:
        theirs, ours = json.loads(path.read_text()), ground_truth_of(read_ground_truth(path))
        assert list(ours) == list(theirs)
        assert np.allclose(ours["camera_to_world_rotation"], theirs["camera_to_world_rotation"])
        for mine, true in zip(ours["objects"], theirs["objects"], strict=True):
            assert mine == {key: pytest.approx(value, abs=1e-9) for key, value in true.items()}


def test_the_real_apartments_match_their_boxes_and_sapiens_frames(store):
    dataset, renderer = open_dataset(shared("data/official-sample")), open_renderer("cpu", store)
    rooms = [dataset.load_room(name, store) for name in dataset.names]  # Refused if a box is 1 mm out.
    assert sum(len(room.targets) for room in rooms) == 160
    for room in rooms:
        folder = shared(f"data/sapien-frames/{room.name}")
        for file, pose in read_json(folder / "poses.json", dict[str, Pose]).items():
            ours = renderer.draw(room.scene, pose, Lens()).astype(int)
            assert np.abs(ours - Image.open(folder / file).convert("RGB")).mean() < 0.5
