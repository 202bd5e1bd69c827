"""Steps of `scoutkit.make` on the sample apartments, and the time to import it."""

import statistics
import subprocess
import sys

import pytest

import scoutkit
from benchmark.tracks import TRACKS
from scenes.datasets.paths import Folder
from tests.shared_data import shared
from tests.speed.measuring import cpu_ms
from tests.support.agents import call

pytestmark = pytest.mark.speed

STEPS = 99  # all that an episode's budgets allow, but for its last reply
TURN = call("rotate_camera", yaw_deg=37, pitch_deg=0)


@pytest.fixture(scope="module")
def apartments(split_store):
    track, folder = TRACKS["mapping"], Folder(shared("data/official-sample"))
    return split_store.add("sample", track, lambda blobs: track.import_tasks(folder, blobs, {})).tasks


@pytest.mark.parametrize(
    ("what", "action", "pictures", "per_second"),
    [("with a picture", [TURN, call("capture_image")], 1, 180), ("without one", [TURN], 0, 5_000)],
)
def test_steps_for_a_second_of_cpu(apartments, figures, what, action, pictures, per_second):
    env = scoutkit.make("mapping", split="sample")

    def step_ms(task):
        env.reset(options={"task": task})
        observations = []
        spent_ms = cpu_ms(lambda: observations.extend(env.step(action)[0] for _ in range(STEPS)))
        assert {len(observation["pictures"]) for observation in observations} == {pictures}
        return spent_ms / STEPS

    # The median of five episodes leaves out the first, which loads the apartment.
    mean_ms = statistics.fmean(statistics.median(step_ms(task) for _ in range(5)) for task in apartments)
    figures.add(
        f"scoutkit: a step {what} ({1e3 / mean_ms:,.0f} a second)", mean_ms, "ms", limit=1e3 / per_second
    )
    assert 1e3 / mean_ms >= per_second


def test_importing(figures):
    def cpu_s(statement):
        program = f"import time; {statement}; print(time.process_time())"
        return min(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(5))

    figures.add("import scoutkit, with Python's start", bare_s := cpu_s("import scoutkit"), "s", limit=0.5)
    figures.add("from scoutkit import make, likewise", cpu_s("from scoutkit import make"), "s")
    assert bare_s < 0.5
