"""`scout teach` at a usual size and at ten times that. Its memory should be the same at both."""

import shutil

import pytest

from tests.speed.stopwatch import cost_of

pytestmark = pytest.mark.speed


@pytest.mark.parametrize(
    ("tasks", "count"),
    [
        ("vqa", 100),
        ("vqa", 1_000),
        ("mapping --level easy", 4),
        ("mapping --level easy", 40),
        ("mapping", 8),
        ("driving", 10),
    ],
)
def test_teaching(service, figures, tasks, count):
    out = service.folder / "demos"
    options = ["--count", count, "--seed", "speed", "--jobs", 2, "--out", out]
    cost = cost_of(service, "teach", "--track", *tasks.split(), *options, with_children=True)
    print(cost.printed)
    figures.add(f"teach --track {tasks} --count {count}", cost.cpu_s, "s")
    figures.add("  memory of its three processes", cost.peak_mb, "MB")
    figures.add("  the dataset", sum(path.stat().st_size for path in out.glob("data/*")) / 2**20, "MB")
    shutil.rmtree(out)
