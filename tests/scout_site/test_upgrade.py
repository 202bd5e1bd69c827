"""What release 0.1.0 stored, written by that release's own code, opens whole and goes on."""

import json
import subprocess
import sys

import pytest

from tests.shared_data import ROOT
from tests.support.endpoint import PLAN, PLAN_SCORES, failure, follow

RELEASE = "8a41c37"
ADD_SPLITS = """
from benchmark.splits import Shelf
from scout_site.home import scout_home
from tests.support.rooms import add_box_split
add_box_split(Shelf(scout_home()), "boxes", count=5)
add_box_split(Shelf(scout_home()), "secret", count=2, hidden=True)
"""

pytestmark = pytest.mark.slow


@pytest.fixture
def released(tmp_path):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy lacks the git history that holds the first release")
    (folder := tmp_path / "released").mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return str(folder)


def test_finished_and_half_finished_runs_survive_the_upgrade(service, endpoint, released):
    service.environment["PYTHONPATH"] = released
    subprocess.run([sys.executable, "-P", "-c", ADD_SPLITS], env=service.environment, check=True)
    old_site = service.serve()
    service.sign_in()
    assert "attempt" not in service.http.get("/api/v1/schema/").text  # It is the old code that answers.
    finished = [service.submit(endpoint, split=slug, public=True) for slug in ("secret", "secret", "boxes")]
    before = [service.wait_for(run, "done", timeout_s=300) for run in finished]
    endpoint.reply = lambda r: failure(401, "Expired") if r.seen.turn == 2 else follow(PLAN)(r)
    halfway = service.submit(endpoint, split="secret", concurrency=1)
    service.wait_for(halfway, "paused")
    local = ["run", "--split", "boxes", "--out", "run", "--base-url", endpoint.url, "--model", "m", "--json"]
    service.run(*local, "--concurrency", 1, status=3)
    service.kill(old_site)

    del service.environment["PYTHONPATH"]
    endpoint.reply, paid = follow(PLAN), len(endpoint.requests)
    service.serve()
    after = [service.read(run) for run in finished]
    assert [{key: new[key] for key in old} for old, new in zip(before, after, strict=True)] == before
    assert [service.read(run)["attempt"] for run in (*finished, halfway)] == [1, 2, 1, 3]
    board = service.http.get("/api/v1/splits/secret/leaderboard/").json()["results"]
    assert [(row["rank"], row["id"]) for row in board] == [(1, finished[0]), (2, finished[1])]
    service.wait(lambda: service.http.get(f"/api/v1/submissions/{finished[2]}/analysis/").json()["summary"])

    service.http.post(f"/api/v1/submissions/{halfway}/resume/")
    for scores in (service.wait_for(halfway, "done")["scores"], json.loads(service.run(*local).stdout)):
        assert scores["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    # Each had two replies of its first episode.
    assert len(endpoint.requests) - paid == (2 + 5) * len(PLAN) - 2 * 2
    assert "Traceback" not in service.log
