"""Reading a nuScenes folder, and projecting its boxes."""

import codecs
import json
import shutil
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from scenes.base.errors import InputError
from scenes.nuscenes.layout import find_layout
from scenes.nuscenes.photos import read_photos
from scenes.nuscenes.projection import Projection
from tests.shared_data import shared
from tests.support.nuscenes import TEST_SCENES, Thing, edit_table, write_nuscenes


def photos_in(root, cameras=("front",), version=None):
    return read_photos(find_layout(root, version), cameras, lambda scene: True)


def projection_of(tmp_path, *things, camera="front"):
    [photo] = photos_in(write_nuscenes(tmp_path, things=things), [camera])
    return Projection(photo)


def test_boxes_fall_within_a_pixel_of_the_development_kits():
    root, checked = shared("data/nuscenes-sample"), 0
    tokens = [row["token"] for row in json.loads((root / "v1.0-mini/sample_annotation.json").read_text())]
    photos = {photo.path.parent.name: photo for photo in photos_in(root, ["all"])}
    for channel, boxes in json.loads((root / "expected_boxes.json").read_text()).items():
        rectangles = Projection(photos[channel]).rectangles()
        for box in boxes:
            assert rectangles[tokens.index(box["annotation"])] == pytest.approx(box["box_xyxy"], abs=1)
            checked += 1
    assert (len(photos), checked) == (6, 84)


def test_a_box_is_where_a_pinhole_camera_sees_it(tmp_path):
    projection = projection_of(
        tmp_path, Thing("vehicle.car", 12, -3), Thing("vehicle.car", 21, 0, yaw_deg=90)
    )
    # The first spans 10 to 14 m ahead and 2 to 4 m to the right, and its roof is level with the camera.
    assert projection.rectangles()[0] == pytest.approx([400 + 640 * 2 / 14, 225, 400 + 256, 225 + 96])
    assert projection.rectangles()[1] == pytest.approx([400 - 64, 225, 400 + 64, 225 + 48])
    assert projection.footprints() == pytest.approx(np.array([(12, -3, 0, 4, 2), (21, 0, np.pi / 2, 4, 2)]))
    assert projection.nearest_boxes()[1][1] == pytest.approx(128 * 48, rel=0.03)


def test_a_side_camera_sees_the_ground_as_if_the_car_faced_its_way(tmp_path):
    projection = projection_of(tmp_path, Thing("vehicle.car", 2.3, 15, yaw_deg=90), camera="CAM_BACK_LEFT")
    assert projection.footprints()[0] == pytest.approx([15, -3, 0, 4, 2], abs=1e-6)
    assert projection.rectangles()[0, 0] > 400


def test_a_truck_that_reaches_behind_the_camera_hides_what_is_beyond_it(tmp_path):
    things = Thing("vehicle.truck", 3, 3), Thing("vehicle.car", 20, 9), Thing("vehicle.car", -9, 0)
    ids, alone_px = projection_of(tmp_path, *things).nearest_boxes()
    assert np.unique(ids).tolist() == [0, 1]
    assert alone_px[1] > 3000
    assert alone_px[2] == 0


def move(root, name, to):
    (root / to).parent.mkdir(parents=True, exist_ok=True)
    return shutil.move(root / name, root / to)


def an_archive_to_a_folder(root):
    move(root, "v1.0-mini", "v1.0-trainval_meta/v1.0-trainval")
    for number, scene in enumerate(TEST_SCENES):
        [path] = root.glob(f"samples/CAM_FRONT/{scene}+*")
        move(root, path, f"v1.0-trainval0{number}_blobs/{path.relative_to(root)}")


def pictures_on_another_disk(root):
    (root / "samples").symlink_to(move(root, "samples", "../disk/pictures"))
    (root / "loop").symlink_to(root)


def with_byte_order_marks(root):
    for path in root.glob("*/*.json"):
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))


@pytest.mark.parametrize(
    ("arrange", "given"),
    [
        (lambda root: None, ".."),
        (lambda root: None, "v1.0-mini"),
        (lambda root: write_nuscenes(root, ["withheld"], things=(), version="v1.0-test"), "."),
        (an_archive_to_a_folder, "."),
        (pictures_on_another_disk, "."),
        (with_byte_order_marks, "."),
    ],
)
def test_a_folder_is_read_however_it_was_unpacked(tmp_path, arrange, given):
    arrange(root := write_nuscenes(tmp_path / "data", TEST_SCENES))
    photos = photos_in((root / given).resolve())
    assert [(photo.scene, photo.pixels().shape) for photo in photos] == [
        (s, (450, 800, 3)) for s in TEST_SCENES
    ]


def test_one_of_several_versions_must_be_chosen(tmp_path):
    write_nuscenes(write_nuscenes(tmp_path), ["other"], version="v1.0-trainval")
    with pytest.raises(InputError, match=r"--batch: v1\.0-mini, v1\.0-trainval"):
        photos_in(tmp_path)
    assert [photo.scene for photo in photos_in(tmp_path, version="v1.0-trainval")] == ["other"]


def test_scenes_whose_archive_was_not_fetched_are_left_out_and_counted(tmp_path, caplog):
    for path in write_nuscenes(tmp_path, TEST_SCENES, moments=2).glob(f"samples/*/{TEST_SCENES[0]}+*"):
        path.unlink()
    assert [(photo.scene, photo.moment) for photo in photos_in(tmp_path)] == [
        (TEST_SCENES[1], n) for n in (0, 1)
    ]
    assert f"none of their pictures is here: 1, from {TEST_SCENES[0]}" in caplog.text


def picture(root):
    return min(root.glob("samples/CAM_FRONT/*"))


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def setting(table, **fields):
    return lambda root: edit_table(root, table, lambda rows: rows[0].update(fields))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda root: shutil.rmtree(root / "v1.0-mini"), "has no nuScenes tables"),
        (lambda root: (root / "v1.0-mini/ego_pose.json").unlink(), "lacks ego_pose.json"),
        (
            lambda root: halve(root / "v1.0-mini/sample_data.json"),
            "sample_data.json is cut short.*after . rows",
        ),
        (lambda root: (root / "v1.0-mini/scene.json").write_text("[]", "utf-16"), "scene.json .* UTF-8"),
        (lambda root: edit_table(root, "sample_annotation", list.clear), "has no annotated samples"),
        (lambda root: edit_table(root, "sample", list.clear), "has no annotated samples"),
        (lambda root: edit_table(root, "instance", list.pop), "instance.json has no row"),
        (lambda root: edit_table(root, "ego_pose", list.clear), "ego_pose.json has no row"),
        (lambda root: edit_table(root, "sample_data", list.clear), "lists no annotated picture"),
        (setting("sample_annotation", size=[1, 2]), r"Row 1 of .*sample_annotation.json .*\$.size"),
        (setting("ego_pose", rotation=[0, 0, 0, 0]), "ego_pose.json .* not a unit quaternion"),
        (setting("calibrated_sensor", camera_intrinsic=[]), "no usable `camera_intrinsic`"),
        (setting("scene", name="../up"), r"Row 1 of .*scene.json .*\$.name"),
        (setting("sample_data", filename="../v1.0-mini/scene.json"), "Cannot find the picture"),
        (setting("sample_data", width=0), "gives no size"),
        (lambda root: shutil.rmtree(root / "samples"), "Cannot find the picture .*, nor 1 more"),
        (lambda root: picture(root).unlink(), "Cannot find the picture .*CAM_FRONT__0.jpg'"),
        (lambda root: halve(picture(root)), "CAM_FRONT__0.jpg cannot be read as a picture"),
        (lambda root: Image.new("RGB", (400, 225)).save(picture(root)), "is 400 by 225 px.*800 by 450"),
    ],
)
def test_what_is_missing_or_damaged_is_named(tmp_path, damage, words):
    damage(write_nuscenes(tmp_path, moments=2))
    with pytest.raises(InputError, match=words):
        [photo.pixels() for photo in photos_in(tmp_path)]


def test_an_unknown_camera_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(InputError, match=r"no camera 'lidar-top'\. Choose from: front, back-left, all"):
        photos_in(write_nuscenes(tmp_path), ["front", "LIDAR_TOP"])


def test_rows_that_are_not_needed_take_no_memory(tmp_path):
    write_nuscenes(tmp_path, sweeps=5_000)
    tracemalloc.start()
    try:
        assert len(photos_in(tmp_path)) == 1
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < (tmp_path / "v1.0-mini/sample_data.json").stat().st_size / 3
