import json
import tracemalloc

import numpy as np
import pytest

from scenes.base.errors import InputError
from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.official import open_dataset
from scenes.render import open_renderer
from tests.scenes.gltf_files import box
from tests.scenes.tiny_thor import BLUE, GREEN, INDEXED, OBJECTS, RED, ROOT, YELLOW, write_tiny_thor


@pytest.fixture
def thor(tmp_path):
    return write_tiny_thor(tmp_path / "dataset")


@pytest.fixture
def store(tmp_path):
    return Blobs(tmp_path / "blobs")


def color_below(store, room, x, y):
    return open_renderer("cpu", store).draw(room.scene, Pose(x, y, 0.3, 0, -90), Lens(9, 9))[4, 4]


def test_each_builders_scene_matches_its_boxes_and_draws_only_its_targets(thor, store):
    dataset = open_dataset(thor)
    assert dataset.names == INDEXED
    for name in INDEXED:
        room = dataset.load_room(name, store)
        ids = open_renderer("cpu", store).object_ids(room.scene, Pose(2, 0, 6, 0, -90), Lens())
        assert np.unique(ids).tolist() == [0, 1, 2, 3, 4, 5]
        assert color_below(store, room, 1, -1).any()  # From inside the chair, which is no target.
    assert room.builder == "ProcTHOR"


@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("ithor_kitchen_2", [(0, 1), (5, 1), (0, -3), (5, -3)]),
        # A quarter turn about -y takes the file's +x to +z and its +z to -x: (x, z) lands at (-z, -x).
        ("procthor_train_7", [(1, 0), (1, -5), (-3, 0), (-3, -5)]),
    ],
)
def test_the_quantised_ktx2_stage_lies_where_its_builder_puts_it(thor, store, name, places):
    room = open_dataset(thor).load_room(name, store)
    seen = np.array([color_below(store, room, *place) for place in places])
    assert np.array_equal(seen > 120, np.array([RED, GREEN, BLUE, YELLOW])[:, :3] > 0)


def test_a_floor_has_the_light_of_two_white_suns(thor, store):
    room = open_dataset(thor).load_room(INDEXED[0], store)
    light = 0.3 + (1 + 1 / np.sqrt(3)) / np.pi
    assert color_below(store, room, 0, 1)[0] == pytest.approx(200 * light ** (1 / 2.2), abs=4)


def test_a_mesh_without_texcoord_0_is_still_textured(thor, store):
    red, green, _ = color_below(store, open_dataset(thor).load_room(INDEXED[0], store), 2, 0.7)
    assert red < 60 < 150 < green


@pytest.mark.parametrize(
    ("index", "drop_m", "fault"),
    [(0, 0.005, r"Table_1_0 by 5\.0"), (2, 0.002, r"Apple_3_2 by 2\.0"), (4, 0.01, r"Bookcase_4_4 by 5\.0")],
)
def test_only_the_listed_things_are_lifted_and_only_by_5_mm(thor, store, index, drop_m, fault):
    path = thor / f"{ROOT}/ai2thor-hab/configs/scenes/iTHOR/FloorPlan2_physics.scene_instance.json"
    scene = json.loads(path.read_text())
    scene["object_instances"][index]["translation"][1] -= drop_m
    path.write_text(json.dumps(scene))
    with pytest.raises(InputError, match=rf"Scene ithor_kitchen_2: 1 of the 5 boxes .* objects/{fault} mm"):
        open_dataset(thor).load_room(INDEXED[0], store)


def test_every_wrong_box_is_named_at_once(thor, store):
    box(0.2).write(thor / OBJECTS / "Apple_3.glb")
    with pytest.raises(InputError, match=r"procthor_train_7: 2 of .*Apple_3_3 by 50.0 mm, .*Apple_3_2 by"):
        open_dataset(thor).load_room("procthor_train_7", store)


def test_a_batch_is_chosen_by_name_even_if_the_index_leaves_it_out(thor):
    assert open_dataset(thor, batch="original_10").names == ("kitchen_01",)
    assert open_dataset(thor, batch="additional_50").names == INDEXED[:3]
    with pytest.raises(InputError, match="Choose from: additional_50, original_10, procthor_30"):
        open_dataset(thor, batch="dev")


def test_no_model_stays_in_memory_from_one_scene_to_the_next(thor, store):
    model = box(0.1)
    model.view(bytes(20 << 20))
    model.write(thor / OBJECTS / "Apple_3.glb")
    dataset = open_dataset(thor)
    dataset.load_room(INDEXED[0], store)
    tracemalloc.start()
    try:
        for name in INDEXED:
            dataset.load_room(name, store)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 1 << 20 < 20 << 20 < peak < 30 << 20
