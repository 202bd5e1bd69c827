import subprocess
import sys

import pytest

BENCHMARK = """
def test_it(figures):
    figures.add("A capture", {ours}, "ms", peer=100, at_most=0.1)
"""


@pytest.mark.parametrize(("ours", "verdict", "status"), [(9, "met", 0), (11, "MISSED", 1)])
def test_a_missed_target_fails_the_benchmarks(tmp_path, ours, verdict, status):
    (tmp_path / "test_it.py").write_text(BENCHMARK.format(ours=ours))
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-p", "tests.speed.conftest"]
    ran = subprocess.run([*command, f"--rootdir={tmp_path}", tmp_path], capture_output=True, text=True)
    assert (verdict in ran.stdout.split(), ran.returncode) == (True, status)
