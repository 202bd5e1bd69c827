"""What each release stored, written by that release's own code, opens whole and goes on.

tests/releases/make.py makes the homes. A new release adds its own, and none is ever made again.
"""

import json
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest

from tests.releases.make import FOLDER, all_of, local_run, model
from tests.support.endpoint import PLAN, PLAN_SCORES
from tests.support.recordings import read_folder
from tests.support.service import ON_SQLITE
from tests.support.site import KEY

pytestmark = pytest.mark.slow
RELEASES = sorted(path.name.removesuffix(".tar.xz") for path in FOLDER.glob("*.tar.xz"))


def unpack(service, release):
    with tarfile.open(FOLDER / f"{release}.tar.xz") as archive:
        for entry in archive:
            (path := service.folder / entry.name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(entry).read())
    said = json.loads((service.folder / "said.json").read_text())
    service.http.headers["Authorization"] = f"Bearer {said['token']}"
    return said


def as_far_as(old, new):
    """`new`, without what later releases have added to the answer."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def turns_of(service, run):
    return all_of(service, f"/api/v1/submissions/{run['id']}/turns/")


def assert_reads_as_before(service, said, finished):
    assert as_far_as(finished, [service.read(run["id"]) for run in finished]) == finished
    for run in said["runs"]:
        assert as_far_as(turns := said["turns"][run["id"]], turns_of(service, run)) == turns
    for slug, before in said["boards"].items():
        rows = all_of(service, f"/api/v1/splits/{slug}/leaderboard/")
        kept = [{key: row[key] for key in ("rank", "id", "name", "scores")} for row in before]
        assert kept
        assert as_far_as(kept, rows) == kept
    for run in finished:
        if run["split"] != "secret":
            download = service.http.get(f"/api/v1/submissions/{run['id']}/download/")
            (path := service.folder / "download.zip").write_bytes(download.content)
            scores = json.loads(service.run("score", path, "--json").stdout)
            assert scores["all_episodes"]["macro"] == pytest.approx(run["scores"]["all_episodes"]["macro"])


def assert_every_route_answers(service, said):
    """It runs last, because it makes the owner staff."""
    command = [sys.executable, "-m", "tests.releases.reading"]
    done = subprocess.run(command, env=service.environment, cwd=FOLDER.parents[1], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    shown = {url for url, status in json.loads(done.stdout).items() if status == 200}
    for run in said["runs"]:
        assert f"/submissions/{run['id']}/" in shown
        assert any(url.startswith(f"/submissions/{run['id']}/episodes/") for url in shown)


@pytest.mark.parametrize("way", ["in place", "through a backup"])
@pytest.mark.parametrize("release", RELEASES)
def test_a_release_s_home_is_migrated_read_whole_and_resumed(service, endpoint, release, way):
    said = unpack(service, release)
    if way == "in place":
        service.environment |= ON_SQLITE
    else:
        old_home = service.home.rename(service.folder / "old")
        service.run("backup", "backups", SCOUT_HOME=str(old_home), **ON_SQLITE)
        service.run("restore", "backups")
    finished = [run for run in said["runs"] if run["status"] == "done"]
    halfway = [run for run in said["runs"] if run not in finished]
    assert {run["status"] for run in halfway} == {"paused", "running"}

    service.serve("--no-worker")  # A worker would cancel runs that have been paused since the release.
    assert_reads_as_before(service, said, finished)
    attempts = [service.read(run["id"])["attempt"] for run in said["runs"] if run["split"] == "secret"]
    assert sorted(attempts) == [1, 2, 3]

    endpoint.reply, lacking = model, 0
    for run in halfway:
        service.http.post(f"/api/v1/submissions/{run['id']}/pause/")
        resume, moved = f"/api/v1/submissions/{run['id']}/resume/", {"base_url": endpoint.url}
        # Which refusal comes shows whether the release's key could be read.
        refusal = "another address" if way == "in place" else "no longer stored"
        assert refusal in service.http.post(resume, json=moved).text
        resumed = service.http.post(resume, json=moved | {"api_key": KEY})
        assert resumed.status_code == 200, resumed.text
    service.spawn("worker")
    for run in halfway:
        twin = next(other for other in finished if other["split"] == run["split"])
        assert service.wait_for(run["id"], "done", timeout_s=300)["scores"] == twin["scores"]
        dealt_anew = (way, run["split"]) == ("through a backup", "dealt")  # Its one reply stays in the bill.
        billed = len(said["turns"][twin["id"]]) + dealt_anew
        assert len(turns_of(service, run)) == billed
        lacking += billed - len(said["turns"][run["id"]])
    assert len(endpoint.requests) == lacking
    assert {request.headers["authorization"] for request in endpoint.requests} == {f"Bearer {KEY}"}

    for run in said["runs"]:
        path = f"/api/v1/submissions/{run['id']}/analysis/"
        service.wait(lambda path=path: service.http.get(path).json()["summary"])
    if way == "in place":  # It is slow, and test_backups.py shows that a restore keeps every row.
        assert_every_route_answers(service, said)
    assert "Traceback" not in service.log


@pytest.mark.parametrize("release", RELEASES)
def test_a_release_s_run_folder_is_resumed(service, endpoint, release):
    unpack(service, release)
    scores = json.loads(service.run(*local_run(endpoint)).stdout)
    assert scores["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert len(endpoint.requests) == 2 * len(PLAN) - 2  # It had two replies of its first episode.


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (
            "INSERT INTO django_migrations VALUES (NULL, 'leaderboard', '9999_next', '2099-01-01')",
            "newer release of Scout (it has the migration 'leaderboard.9999_next')",
        ),
        (
            "DELETE FROM django_migrations WHERE app = 'leaderboard' AND name >= '0008'",
            "Upgrade through 0.2.0 first",
        ),
    ],
    ids=["newer", "older"],
)
def test_a_home_too_new_or_too_old_is_refused_and_left_as_it_is(service, change, refusal):
    unpack(service, RELEASES[-1])
    service.environment |= ON_SQLITE
    with closing(sqlite3.connect(service.home / "scout.sqlite3", isolation_level=None)) as database:
        database.execute(change)
    before = read_folder(service.home)
    for command in (["serve", "--port", 0], ["worker"], ["token", "bob"], ["backup", "backups"]):
        said = service.run(*command, status=1).stderr
        assert refusal in said
    after = read_folder(service.home)
    after.pop("scout.sqlite3-shm", None)  # SQLite's locks
    assert {name: data for name, data in after.items() if data} == before
