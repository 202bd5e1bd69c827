"""CPU time per picture, beside SAPIEN on the same apartments and poses."""

import json
import subprocess
import time

import pytest

from scenes.blobs import Blobs
from scenes.camera import Lens, Pose
from scenes.files import read_json
from scenes.official import open_dataset
from scenes.render import open_renderer
from scenes.render.pictures import to_jpeg
from tests.shared_data import shared

PASSES = 10


def measure_ours(renderer, scene, poses):
    """Mean milliseconds over all threads. Like the peer, it leaves out loading."""
    for pose in poses:
        renderer.draw(scene, pose, Lens())
    draw_s = capture_s = 0.0
    for pose in poses * PASSES:
        start_s = time.process_time()
        rgb = renderer.draw(scene, pose, Lens())
        draw_s += time.process_time() - start_s
        to_jpeg(rgb, size_px=384)
        capture_s += time.process_time() - start_s
    return [1000 * total_s / (len(poses) * PASSES) for total_s in (draw_s, capture_s)]


def measure_sapien(folder, name, poses_file):
    command = [shared("peers/sapien-capture"), folder, name, poses_file, "--repeat", str(PASSES)]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])
    return [result["frame_cpu_ms"], result["capture_cpu_ms"]]


@pytest.mark.speed
def test_a_capture_takes_at_most_a_third_of_sapiens_cpu_time(tmp_path):
    folder, blobs = shared("data/official-sample"), Blobs(tmp_path)
    dataset, renderer = open_dataset(folder), open_renderer("cpu", blobs)
    print(f"\n{'CPU ms':18}", *(f"{job:>8} {'SAPIEN':>8} {'ratio':>6}" for job in ("draw", "capture")))
    capture_ratios = []
    for name in dataset.names:
        poses_file = shared(f"data/sapien-frames/{name}/poses.json")
        poses = list(read_json(poses_file, dict[str, Pose]).values())
        ours = measure_ours(renderer, dataset.load_room(name, blobs).scene, poses)
        theirs = measure_sapien(folder, name, poses_file)
        print(f"{name:18}", *(f"{a:8.1f} {b:8.1f} {b / a:6.1f}" for a, b in zip(ours, theirs, strict=True)))
        capture_ratios.append(theirs[1] / ours[1])
    assert min(capture_ratios) >= 3
