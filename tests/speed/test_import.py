"""CPU time and peak memory of `scenes import`, on made-up scenes in the THOR layout."""

import shutil
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest

from tests.scenes.gltf_files import Gltf, ktx2, png
from tests.scenes.tiny_dataset import write_fields
from tests.scenes.tiny_thor import OBJECTS, ROOT, STAGES

pytestmark = pytest.mark.speed
MODELS, TARGETS = 200, 40


def terrain(side, random):
    """2 (side - 1)² triangles that fill the unit cube."""
    u, v = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j].reshape(2, -1)
    heights = np.concatenate([[0, 1], random.random(side * side - 2)])
    cells = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    corners = cells + np.array([0, 1, side, 1, side + 1, side])
    return Gltf(np.c_[u, heights, v], corners, NORMAL=[[0, 1, 0]] * side**2, TEXCOORD_0=np.c_[u, v])


def write_scenes(folder, count):
    random = np.random.default_rng(0)
    for number in range(MODELS):
        texture = png(random.integers(256, size=(32, 32, 3)).repeat(16, axis=0).repeat(16, axis=1))
        terrain(50, random).paint(texture).write(folder / OBJECTS / f"Thing_{number}.glb")
    for name in (f"house_{number}" for number in range(count)):
        stage = terrain(256, random).paint(ktx2(random.integers(1, 256, size=(512, 512, 4))))
        stage.quantise().write(folder / STAGES / f"{name}.glb")
        templates = [f"objects/Thing_{number}" for number in random.integers(MODELS, size=TARGETS)]
        scene_file = f"{ROOT}/ai2thor-hab/configs/scenes/iTHOR/{name}.scene_instance.json"
        write_fields(
            folder / scene_file,
            stage_instance={"template_name": f"stages/{name}"},
            object_instances=[{"template_name": template} for template in templates],
        )
        cube = {"category": "a", "group": "a", "bbox_world_min_m": [0, -1, 0], "bbox_world_max_m": [1, 0, 1]}
        write_fields(
            folder / f"benchmark/{'few' if name[-1] == '0' else 'rest'}/{name}/ground_truth.json",
            scene_builder="iTHOR",
            source_file=scene_file,
            target_radius_m=2,
            origin_world_m=[0, 0, 1.45],
            initial_camera_yaw_pitch_deg=[0, -12],
            objects=[{"id": f"{template}_{index}", **cube} for index, template in enumerate(templates)],
        )
    scenes = [{"name": f"house_{number}"} for number in range(count)]
    write_fields(folder / "benchmark/prepared_80_index.json", scenes=scenes)


def watch(process):
    """Peak resident bytes and CPU seconds. Sampled, since a child's ru_maxrss starts from its parent's."""
    peak, cpu_s, watched = 0, 0, psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak, cpu_s = max(peak, watched.memory_info().rss), sum(watched.cpu_times()[:2])
        time.sleep(0.01)
    assert process.returncode == 0
    return peak, cpu_s


def test_import_memory_does_not_grow_with_the_number_of_scenes(service, tmp_path):
    write_scenes(dataset := tmp_path / "dataset", 80)
    peaks = []
    for slug, options in {"few": ["--batch", "few"], "all": []}.items():
        peak, cpu_s = watch(service.spawn("scenes", "import", dataset, "--split", slug, *options))
        peaks.append(peak)
        print(f"\n{len(service.shelf.manifest(slug).tasks)} scenes: {cpu_s:.0f} s of CPU, {peak >> 20} MiB")
    for folder in (dataset, service.home / "blobs"):
        shutil.rmtree(folder)
    assert peaks[1] < 1.25 * peaks[0]
