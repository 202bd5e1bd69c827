"""From `git clone` to a leaderboard with rows, with nothing installed and nothing cached."""

import os
import shutil
import sys
import time
from contextlib import closing, suppress

import httpx2
import pytest

from tests.speed.measuring import family_cpu_s
from tests.support.installing import call, installed_service, repository

pytestmark = pytest.mark.speed

BASELINES = 5


def test_a_fresh_clone_reaches_a_leaderboard_with_rows(tmp_path, figures):
    source, clone = repository(tmp_path / "source"), tmp_path / "clone"
    without_uv = [folder for folder in os.get_exec_path() if not shutil.which("uv", path=folder)]
    cold = {"UV_CACHE_DIR": tmp_path / "uv", "PIP_NO_CACHE_DIR": 1, "PATH": os.pathsep.join(without_uv)}
    python = os.path.realpath(sys.executable)  # the one under this environment, with none of its packages

    def rows():
        time.sleep(0.5)
        assert process.poll() is None, service.log
        with suppress(httpx2.TransportError):
            return service.http.get("/api/v1/splits/dev/leaderboard/").json().get("results", [])

    def reached(condition):
        service.wait(condition, timeout_s=900)
        return time.monotonic() - started, family_cpu_s(process.pid)

    with closing(installed_service(tmp_path / "user", [python, clone / "scout"], **cold)) as service:
        started = time.monotonic()
        call("git", "clone", source, clone)
        process = service.spawn("serve", "--port", service.port)
        answering, first_row = reached(lambda: rows() is not None), reached(rows)
        all_rows = reached(lambda: len(rows()) == BASELINES)
        assert {row["scores"]["finished_only"]["episodes"] for row in rows()} == {10}
        assert all(row["id"] in service.http.get("/splits/dev/").text for row in rows())
        assert "Traceback" not in service.log

    for what, (wall_s, cpu_s), limit in (
        ("the site answers", answering, None),
        ("the first row", first_row, 120),
        ("all five rows", all_rows, None),
    ):
        figures.add(f"Fresh clone, installs included: {what}", wall_s, "s", limit=limit)
        figures.add("  its CPU time", cpu_s, "s")
