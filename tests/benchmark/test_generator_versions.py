"""A season pins its generator's version, so one version must always make the same tasks."""

import hashlib
from pathlib import Path

import msgspec
import numpy as np
import pytest

from benchmark.splits import seed_of, task_seeds
from benchmark.tracks import TRACKS
from scenes.blobs import Blobs, digests_in
from scenes.room import Room
from scenes.scene import load_scene, load_shape

FINGERPRINTS = Path(__file__).with_name("fingerprints")
TASK_COUNTS = {"mapping": 4, "vqa": 2, "driving": 4}


def rounded(value):
    """To centimetres and without hashes, since machines differ in a float's last bits."""
    match value:
        case dict():
            return {key: rounded(each) for key, each in value.items()}
        case list() | tuple():
            return [rounded(each) for each in value]
        case bytes():  # packed coordinates
            return rounded(np.nan_to_num(np.frombuffer(value, "<f4")).tolist())
        case float():
            return round(value * 100 + 0.0137)  # The offset keeps round measures off the boundary.
        case str() if digests_in(msgspec.json.encode(value)):
            return ""
    return value


def with_scene(task, blobs):
    """A room's own file has its targets alone, and not its walls, its clutter or the shape of anything."""
    if not isinstance(task, Room):
        return task
    scene = load_scene(blobs, task.scene)
    shapes = [load_shape(blobs, digest) for digest in dict.fromkeys(part.shape for part in scene.parts)]
    clouds = [mesh.positions.astype(float) for shape in shapes for mesh in shape]
    return task, scene, [np.ravel([each.min(0), each.mean(0), each.max(0)]).tolist() for each in clouds]


def fingerprint(tasks):
    outline = rounded(msgspec.to_builtins(tasks, builtin_types=[bytes]))
    return hashlib.sha256(msgspec.json.encode(outline)).hexdigest()[:16]


@pytest.mark.parametrize("name", TASK_COUNTS)
def test_a_generator_makes_what_its_version_made(name, tmp_path):
    track, blobs = TRACKS[name], Blobs(tmp_path)
    source = track.generate_tasks(task_seeds(seed_of("fingerprint"), TASK_COUNTS[name]), blobs, {})
    assert source.recipe.generator_version == track.generator_version

    tasks = [with_scene(source.load(each), blobs) for each in source.names]
    found = f"version {track.generator_version}: {fingerprint(tasks)}"

    stored = FINGERPRINTS / f"{name}.txt"
    assert found == stored.read_text().strip(), (
        "The generator or its version has changed. If its version has been released, raise the track's "
        f"`generator_version`. Then: echo '{found}' > {stored}"
    )


def test_a_fingerprint_sees_a_centimetre_and_no_rounding_error():
    def at(x_m):
        return fingerprint([{"x_m": x_m, "packed": np.float32([x_m]).tobytes()}])

    assert at(1.235) == at(1.235 + 1e-6) == at(1.235 - 1e-6) != at(1.245)
