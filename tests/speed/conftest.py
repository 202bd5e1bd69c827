import json
import logging
import subprocess
from functools import cache

import pytest

from tests.shared_data import shared
from tests.speed.measuring import Figures

FIGURES = Figures()


@pytest.fixture(scope="session", autouse=True)
def _no_progress_lines():
    for handler in logging.root.handlers:
        handler.setLevel(logging.WARNING)


@pytest.fixture(scope="session")
def figures():
    return FIGURES


@pytest.fixture(scope="session")
def sapien():
    """`sapien("replicacad_apt_0")` is the peer's figures on that sample apartment, measured once a run.

    They are `capture_cpu_ms` and `frame_cpu_ms`, as means of ten passes over its four poses, and `load_s`,
    `first_frame_s` and `rss_mb`.
    """

    @cache
    def measure(name):
        paths = ["peers/sapien-capture", "data/official-sample", f"data/sapien-frames/{name}/poses.json"]
        program, dataset, poses = map(shared, paths)
        command = [program, dataset, name, poses, "--repeat", "10"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])

    return measure


def pytest_sessionfinish(session):
    if any(row.missed for row in FIGURES.rows):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    if FIGURES.rows:
        terminalreporter.section("figures")
        for line in FIGURES.lines():
            terminalreporter.line(line)
