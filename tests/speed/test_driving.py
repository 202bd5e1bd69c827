"""A marked frame beside a mapping capture, and the baselines beside MetaDrive's. Times are CPU."""

import json
from functools import partial

import pytest

from benchmark.driving.baselines import follow_the_log
from benchmark.driving.camera import CAMERA, marked_frame
from benchmark.driving.drive import STEPS_PER_DECISION, Drive
from benchmark.mapping.environment import draw_frame
from benchmark.splits import secret_task_seeds
from scenes.base.files import read_json
from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.official import open_dataset
from scenes.render import open_renderer
from scenes.traffic.generate import generate_scenario
from scenes.traffic.importing import import_scenario
from tests.shared_data import shared
from tests.speed.measuring import cpu_ms

pytestmark = pytest.mark.speed
METADRIVE = {
    "straight": {"route_completion": 0.601, "off_road_rate": 0.581, "collision_rate": 0.350, "ade_m": 13.33},
    "brake": {"collision_rate": 0.556},
}


def mean_ms(draws):
    return sum(map(cpu_ms, draws)) / len(draws)


def test_a_marked_frame_beside_a_capture(tmp_path, figures):
    renderer = open_renderer("cpu", blobs := Blobs(tmp_path))
    dataset = open_dataset(shared("data/official-sample"))
    captures = [
        partial(draw_frame, renderer, room, pose, size_px=384)
        for room in (dataset.load_room(name, blobs) for name in dataset.names)
        for pose in read_json(shared(f"data/sapien-frames/{room.name}/poses.json"), dict[str, Pose]).values()
    ]
    mean_ms(captures)
    sources = {
        "generated": [generate_scenario(seed) for seed in secret_task_seeds(8)],
        "logged": list(map(import_scenario, sorted(shared("data/metavqa/scenarios").iterdir())[::15])),
    }
    for source, scenarios in sources.items():
        frames = []
        for drive in map(Drive, scenarios):
            list(follow_the_log(drive))
            steps = range(0, drive.step, 2 * STEPS_PER_DECISION)
            frames += [partial(marked_frame, renderer, drive, step, size_px=CAMERA.width) for step in steps]
        cold_ms, frame_ms, capture_ms = mean_ms(frames), mean_ms(frames), mean_ms(captures * 5)
        as_large_ms = capture_ms * CAMERA.width * CAMERA.height / Lens().width ** 2
        what = f"A marked frame of {source} traffic, beside a capture of as many pixels"
        figures.add(what, frame_ms, "ms", peer=as_large_ms, at_most=2)
        figures.add("  with building its meshes", cold_ms, "ms")


def test_the_baselines_on_logged_traffic_are_near_metadrives(service):
    service.run("scenes", "import", shared("data/metavqa/scenarios"), "--track", "driving", "--split", "real")
    found = {}
    for name in ("straight", "brake", "random", "oracle"):
        printed = service.run("run", "--split", "real", "--baseline", name, "--out", name, "--json").stdout
        found[name] = json.loads(printed)["all_episodes"]["macro"]
        print(f"\n{name}:", *(f"{key} {value:.3f}" for key, value in list(found[name].items())[:6]))
    straight = METADRIVE["straight"]
    for key in ("route_completion", "off_road_rate", "collision_rate"):
        assert found["straight"][key] == pytest.approx(straight[key], abs=0.06)
    assert found["straight"]["ade_m"] == pytest.approx(straight["ade_m"], rel=0.1)
    assert found["brake"]["collision_rate"] == pytest.approx(METADRIVE["brake"]["collision_rate"], abs=0.05)
