"""Questions on nuScenes photographs, and the options for marks."""

import io
import json
import tomllib
from functools import partial

import numpy as np
import pytest
from PIL import Image

from benchmark.metavqa.marking import Marking
from benchmark.metavqa.marks import find_regions
from benchmark.splits import SplitStore, task_seeds
from benchmark.splits.resuming import Resumption
from benchmark.vqa.graph import PHOTO_KINDS, Node
from benchmark.vqa.photographs import is_for_splits, scene_of
from benchmark.vqa.shots import Shot, ask_about
from benchmark.vqa.sighting import sight
from scenes.base.errors import InputError
from scenes.datasets.paths import Folder
from scenes.nuscenes.layout import find_layout
from scenes.nuscenes.photos import read_photos
from scenes.rooms.dice import Dice
from tests.shared_data import shared
from tests.support.nuscenes import TEST_SCENES, TRAINING_SCENES, Thing, edit_table, write_nuscenes
from tests.support.questions import VQA, import_questions, write_question_file

PERSON = "human.pedestrian.adult"


@pytest.fixture
def store(tmp_path):
    return SplitStore(tmp_path / "home")


@pytest.fixture
def export(scout, tmp_path):
    def invoke(*options, out="out", status=0):
        home = {"SCOUT_HOME": str(tmp_path / "home")}
        result = scout("vqa", "export", *options, "--out", tmp_path / out, status=status, **home)
        return result.stderr if status else json.loads((tmp_path / out / "questions.json").read_text())

    return invoke


def marked_in(root):
    [photo] = read_photos(find_layout(root, None), ["front"], lambda scene: True)
    return list(sight(photo)[2].values())


def scenes_in(records):
    return {scene_of(record["world"][0]) for record in records.values()}


@pytest.mark.parametrize(
    ("thing", "is_marked"),
    [
        (Thing("vehicle.car", 14, -3), True),
        (Thing("vehicle.car", 14, -3, visibility=""), True),
        (Thing(PERSON, 13, 2), True),  # beside the truck, and inside its rectangle
        (Thing("vehicle.car", 24, 8), False),  # behind the truck
        (Thing("vehicle.car", 23, 4), False),  # mostly behind it
        (Thing(PERSON, 12, 4.5, base_m=1.2), False),  # on its bed, and nearer than its centre
        (Thing("vehicle.car", 14, -3, visibility="2"), False),
        (Thing("vehicle.car", 14, -3, lidar_points=4), False),
        (Thing("vehicle.car", 10, -7.5), False),  # mostly out of the picture
        (Thing("vehicle.truck", 78, -9, yaw_deg=90), False),
        (Thing("movable_object.trafficcone", 30, -3), False),
        (Thing("static_object.bicycle_rack", 14, -3), False),
        (Thing("vehicle.car", -14, -3), False),
    ],
)
def test_only_what_shows_well_is_marked(tmp_path, thing, is_marked):
    nodes = marked_in(write_nuscenes(tmp_path, things=[Thing("vehicle.truck", 15, 4.5), thing]))
    places = {(round(node.x_m, 1), round(node.y_m, 1)) for node in nodes}
    assert places == {(15, 4.5), *[(thing.ahead_m, thing.left_m)] * is_marked}


def test_nothing_behind_the_real_truck_is_marked_even_if_the_lidar_saw_it(tmp_path):
    sample = shared("data/nuscenes-sample")
    (tmp_path / "samples").symlink_to(sample / "samples")
    (tmp_path / "v1.0-mini").mkdir()
    for path in sample.glob("v1.0-mini/*"):
        (tmp_path / "v1.0-mini" / path.name).write_bytes(path.read_bytes())
    edit_table(tmp_path, "sample_annotation", lambda rows: [row.update(num_lidar_pts=99) for row in rows])
    on_the_left = [node.kind for node in marked_in(tmp_path) if node.y_m > 0.1 * node.x_m]
    assert on_the_left == ["truck", "pedestrian"]  # He stands beside it. Another is on its bed.


def test_questions_on_a_photograph_are_real_and_speak_only_of_what_is_annotated(store, tmp_path):
    root = write_nuscenes(tmp_path / "data", moments=6)
    (root / "left_by_a_tool.json").write_text("{}")
    manifest = import_questions(store, "real", root, count="9")
    questions = [question for name in manifest.tasks for question in store.task(manifest, name).questions]
    assert len(manifest.tasks) == 6
    assert len({question.id for question in questions}) == len(questions)
    assert {question.domain for question in questions} == {"real"}
    assert {"grounding", "identify_type", "order_closest"} <= {question.type for question in questions}
    assert not any("colour" in question.text or "  " in question.explanation for question in questions)
    offered = {text for q in questions if q.type == "identify_type" for text in q.options.values()}
    assert offered <= set(PHOTO_KINDS)
    assert import_questions(SplitStore(tmp_path / "elsewhere"), "real", root, count="9") == manifest


def test_a_split_has_one_frame_of_each_of_its_scenes_and_cameras(store, tmp_path):
    root = write_nuscenes(tmp_path / "data", TEST_SCENES + TRAINING_SCENES, moments=3)
    front, both = (
        import_questions(store, slug, root, **o).tasks for slug, o in [("a", {}), ("b", {"camera": "all"})]
    )
    assert sorted((scene_of(name), name.split("_")[-1]) for name in front) == [
        (s, "front") for s in sorted(TEST_SCENES)
    ]
    assert sorted(name.split("_")[-1] for name in both) == ["back-left", "back-left", "front", "front"]
    assert len({scene_of(name) for name in import_questions(store, "two", root, count="2").tasks}) == 2


def test_training_data_shares_no_scene_with_a_split_that_is_made_later(store, export, tmp_path):
    root = write_nuscenes(tmp_path / "data", TEST_SCENES + TRAINING_SCENES)
    records = export("--from", root)
    assert scenes_in(records) == set(TRAINING_SCENES)
    assert all(record["domain"] == "real" and record["explanation"] for record in records.values())
    assert set(map(scene_of, import_questions(store, "real", root).tasks)) == set(TEST_SCENES)
    assert len(import_questions(store, "again", tmp_path / "out").tasks) == 2


def test_training_data_leaves_out_the_scenes_of_a_split_that_took_all(store, export, tmp_path):
    small = write_nuscenes(tmp_path / "small", TRAINING_SCENES[:1])
    with pytest.raises(InputError, match=r"kept for training.*--all-scenes"):
        import_questions(store, "real", small)
    import_questions(store, "real", small, all_scenes=True)
    assert "none is left to train on" in export("--from", small, status=1)
    assert scenes_in(export("--from", write_nuscenes(tmp_path / "large", TRAINING_SCENES))) == {
        TRAINING_SCENES[1]
    }


def test_the_scenes_for_splits_never_change():
    assert [n for n in (61, 103, 553, 655, 757, 796, 916, 1077) if is_for_splits(f"scene-{n:04d}")] == [
        61,
        655,
        796,
        1077,
    ]


def test_an_import_that_met_a_damaged_picture_carries_on_once_it_is_mended(store, tmp_path):
    root = write_nuscenes(tmp_path / "data", TEST_SCENES)
    last, folder = max(root.glob("samples/CAM_FRONT/*")), Folder(root / "v1.0-mini")
    whole, resumption = last.read_bytes(), Resumption(folder, "vqa", {})
    add = partial(
        store.add, "real", VQA, partial(VQA.import_tasks, folder, options={}), resumption=resumption
    )
    last.write_bytes(b"")
    with pytest.raises(InputError, match="cannot be read as a picture"):
        add()
    last.write_bytes(whole)
    assert (len(add().tasks), resumption.reused) == (2, 1)


def test_a_question_file_comes_before_tables_beside_it_and_keeps_its_own_marks(store, tmp_path):
    root = write_nuscenes(write_question_file(tmp_path / "data"))
    assert next(iter(import_questions(store, "file", root).tasks)) == "frame_000"
    assert len(import_questions(store, "tables", root, batch="v1.0-mini").tasks) == 1
    with pytest.raises(InputError, match="--mark-style is for nuScenes"):
        import_questions(store, "masks", root, mark_style="mask")


@pytest.mark.parametrize(
    ("things", "options", "words"),
    [
        ([Thing("vehicle.car", -9, 0)], {}, "shows an object well enough"),
        ([], {"count": "0"}, "--count must be"),
    ],
)
def test_an_import_of_nothing_says_why(store, tmp_path, things, options, words):
    with pytest.raises(InputError, match=words):
        import_questions(store, "real", write_nuscenes(tmp_path / "data", things=things), **options)


@pytest.mark.parametrize("source", ["drawn", "photographed"])
def test_a_marking_changes_the_pictures_alone_and_is_kept_with_the_split(store, export, tmp_path, source):
    def add(slug, **options):
        if source == "drawn":
            return store.add(slug, VQA, partial(VQA.generate_tasks, task_seeds(b"marks", 1), options=options))
        return import_questions(store, slug, write_nuscenes(tmp_path / slug), **options)

    manifests = add("usual"), add("masks", mark_style="mask", label_size="1.25")
    usual, masks = (store.task(manifest, next(iter(manifest.tasks))) for manifest in manifests)
    assert [(q.text, q.answer) for q in usual.questions] == [(q.text, q.answer) for q in masks.questions]
    assert set(usual.pictures).isdisjoint(masks.pictures)
    assert (bool(usual.marking), masks.marking) == (False, Marking("mask", "black", 1.25))
    if source == "drawn":
        assert [each.recipe.options for each in manifests] == [{}, {"mark_style": "mask", "label_size": 1.25}]
    export("--split", "masks")
    assert tomllib.loads((tmp_path / "out/scout_export.toml").read_text())["label_size"] == 1.25


def test_a_mask_never_tints_a_car_whose_colour_is_asked():
    ids = np.zeros((300, 800), np.int32)
    ids[100:200, 100:300], ids[100:200, 500:700] = 1, 2
    nodes = {1: Node("sedan", "red", 15.0, 4, 0, 4, 2), 2: Node("sedan", "blue", 20.0, -4, 0, 4, 2)}
    shot = Shot(np.full((300, 800, 3), 90, np.uint8), ids, find_regions(ids), nodes, "sim")
    asked = ask_about(shot, "frame", Dice(b""), Marking(mark_style="mask"))
    pictures = {q.type: Image.open(io.BytesIO(asked.pictures[q.picture])) for q in asked.questions}
    assert pictures["identify_color"].getpixel((120, 180)) == pytest.approx((90, 90, 90), abs=5)
    assert pictures["describe_scenario"].getpixel((120, 180)) != pytest.approx((90, 90, 90), abs=5)


def test_an_export_is_marked_as_it_is_told(export, tmp_path):
    def white_pixels(out, *options):
        [record] = export("--count", 1, "--seed", 1, *options, out=out).values()
        picture = Image.open(io.BytesIO((tmp_path / out / record["obs"][0]).read_bytes()))
        return (np.asarray(picture) > 245).all(axis=2).sum()

    for name, source in {
        "drawn": (),
        "real": ("--from", write_nuscenes(tmp_path / "data", TRAINING_SCENES)),
    }.items():
        assert (
            white_pixels(f"{name}-white", *source, "--label-background", "white")
            > white_pixels(name, *source) + 300
        )
    assert "goes with --out alone" in export("--split", "any", "--mark-style", "mask", status=2)
    assert "go with --from" in export("--count", 1, "--camera", "back", status=2)
