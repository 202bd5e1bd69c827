"""The conversions alone. Nothing here runs Habitat, so nothing here shows that the renderer works."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.geometry.lighting import Lighting, PointLight, Sun
from scenes.geometry.transforms import axis_turn, scaling, translation
from scenes.gltf import load_gltf
from scenes.render import open_renderer
from scenes.render.habitat.conversions import camera_state, light_vectors, write_objects
from scenes.scene import load_scene, store_scene
from tests.scenes.gltf_files import png
from tests.scenes.render.studio import BLUE, ORIGIN, RED, real_rooms, wall


@pytest.mark.parametrize(
    ("yaw_deg", "pitch_deg", "forward", "right"),
    [
        (90, 0, (0, 0, -1), (1, 0, 0)),
        (0, 0, (1, 0, 0), (0, 0, 1)),
        (180, -30, (-(0.75**0.5), -0.5, 0), (0, 0, -1)),
    ],
)
def test_a_camera_looks_along_its_minus_z_with_y_up(yaw_deg, pitch_deg, forward, right):
    position, quaternion = camera_state(Pose(1, 2, 3, yaw_deg, pitch_deg))
    assert position == [1, 3, -2]
    turned = Rotation.from_quat(quaternion).apply([(0, 0, -1), (1, 0, 0)])
    assert turned == pytest.approx(np.array([forward, right]))


def test_a_lamp_is_a_position_and_a_sun_a_unit_direction():
    lighting = Lighting(points=(PointLight((1, 2, 3), (4, 5, 6)),), suns=(Sun((0, 0, -2), (1, 1, 1)),))
    assert light_vectors(lighting) == [([1, 3, -2, 1], [4, 5, 6]), ([0, -1, 0, 0], [1, 1, 1])]


def odd_scene(blobs):
    striped = wall(repeats=2, texture=png([[RED] * 4 + [BLUE] * 4]), wrap=("mirror", "clamp"))
    painted = replace(wall(), mesh=replace(wall().mesh, colors=np.eye(4, 3, dtype=np.float32)))
    back = wall(double_sided=True, emission=(0, 0.5, 0)).moved(axis_turn("z", np.pi))
    objects = [
        [striped.moved(translation((2, 1, 0)) @ axis_turn("z", 0.4) @ scaling(1, -1, 0.5))],
        [painted.moved(translation((3, -1, 1))), back.moved(translation((5, -1, -1.5)))],
    ]
    return store_scene(blobs, stage=[], objects=objects, lighting=Lighting(suns=(Sun((1, 1, 0), (2, 2, 2)),)))


@pytest.mark.parametrize("kind", ["odd", "generated"])
def test_the_written_files_hold_the_same_scene_with_y_up(tmp_path, kind):
    blobs = Blobs(tmp_path / "blobs")
    if kind == "odd":
        scene, poses = odd_scene(blobs), [ORIGIN]
    else:
        ((room, poses),) = real_rooms(kind, blobs, count=1)
        scene = room.scene
    configs = [json.loads(path.read_text()) for path in write_objects(blobs, scene, tmp_path)]
    z_up = axis_turn("x", np.pi / 2)
    read = {
        c["semantic_id"]: [s.moved(z_up) for s in load_gltf(tmp_path / c["render_asset"])] for c in configs
    }
    stage, objects = read.pop(0, []), [read[number] for number in sorted(read)]
    again = store_scene(blobs, stage=stage, objects=objects, lighting=load_scene(blobs, scene).lighting)
    cpu, lens = open_renderer("cpu", blobs), Lens(128, 128, 1.4)
    for pose in poses:
        assert cpu.draw(scene, pose, lens).mean() > 10
        assert np.abs(cpu.draw(again, pose, lens).astype(int) - cpu.draw(scene, pose, lens)).mean() < 0.1
        assert (cpu.object_ids(again, pose, lens) != cpu.object_ids(scene, pose, lens)).mean() < 0.001
