"""Made-up tables with as many rows as nuScenes' full set, and with a tenth. They take 2 GB of disk."""

import shutil

import pytest

from tests.speed.stopwatch import cost_of
from tests.support.nuscenes import STREET, Thing, write_nuscenes

pytestmark = pytest.mark.speed
CROWD = (*STREET, *(Thing("vehicle.car", 6 * n - 80, -12) for n in range(28)))


@pytest.mark.parametrize("scene_count", [85, 850])
def test_importing_and_exporting(service, figures, scene_count):
    scenes = [f"scene-{number:04d}" for number in range(scene_count)]
    root = write_nuscenes(service.folder / "nuscenes", scenes, CROWD, moments=40, sweeps=38)
    tables_mb = sum(path.stat().st_size for path in root.glob("*/*.json")) / 2**20
    for what, arguments in {
        "scenes import": (root, "--track", "vqa", "--split", "real"),
        "vqa export": ("--from", root, "--count", 1_000, "--out", "train"),
    }.items():
        cost = cost_of(service, *what.split(), *arguments)
        figures.add(f"{what}, {scene_count} scenes of nuScenes", cost.cpu_s, "s")
        figures.add("  its memory, beside the tables' size", cost.peak_mb, "MB", peer=tables_mb)
    figures.add("  frames in the split", len(service.split_store.manifest("real").tasks), "")
    shutil.rmtree(root)
