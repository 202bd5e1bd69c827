"""Makes the home that stands for a release in tests/scout_site/test_upgrade.py. Run it for each release:

    .venv/bin/python -m tests.releases.make

The release's own processes write everything.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.endpoint import PLAN, MockEndpoint, failure, follow
from tests.support.questions import student
from tests.support.recordings import as_zip, record_run
from tests.support.servers import Stack
from tests.support.service import Service
from tests.support.site import Gate
from tests.support.wire import Say

FOLDER = Path(__file__).parent
SECRET_KEY = "this-key-belongs-to-a-test-fixture-and-protects-nothing"
ADD_ROOMS = """
from benchmark.splits import SplitStore
from benchmark.home import scout_home
from tests.support.rooms import add_box_split
store = SplitStore(scout_home())
add_box_split(store, "boxes", count=2)
add_box_split(store, "secret", count=2, hidden=True)
"""
ADD_TRAFFIC = """
from pathlib import Path
from tests.support.questions import import_questions, write_question_file
from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from scenes.traffic.scenario import Actor, Road, Scenario
from tests.support.traffic import straight_road
import_questions(store, "quiz", write_question_file(Path("questions")))
ego = straight_road().ego
ego = Actor.of(ego.kind, ego.color, ego.size_m, ego.states(41)[:11])  # two decisions, and so two pictures
drive = TaskSource(["clear_road"], lambda name: Scenario(11, ego, (), Road(), False), "light-vehicle")
store.add("roads", TRACKS["driving"], lambda blobs: drive)
"""
PREFLIGHTS = "SELECT id FROM leaderboard_episode WHERE task_id IS NULL"
TABLES_OF_BLOBS = ("leaderboard_picture", "leaderboard_task", "leaderboard_taskfile")


def model(request):
    """Plays any track, and always in the same way."""
    if request.body.get("tools"):
        return follow(PLAN)(request)
    return student(request) if request.seen.texts[-1].startswith("Question") else Say(text="E")


def local_run(endpoint):
    """The arguments that make the run folder, and resume it."""
    where = ["--split", "boxes", "--out", "run", "--base-url", endpoint.url, "--model", "m"]
    return ["run", *where, "--concurrency", 1, "--json"]


def all_of(service, path):
    page = service.http.get(path).json()
    return page["results"] + (all_of(service, page["next"]) if page["next"] else [])


def make(service, endpoint):
    """Returns what the release said of its runs and boards."""
    command = [sys.executable, "-P", "-c", ADD_ROOMS + ADD_TRAFFIC]
    subprocess.run(command, env=service.environment, cwd=service.folder, check=True)
    service.run("scenes", "generate", "--split", "dealt", "--count", 1, "--level", "easy", "--hidden")
    own_blobs, splits = set(service.split_store.blobs.digests()), service.split_store.slugs()
    site, endpoint.reply = service.serve(), model
    service.sign_in()

    runs = [service.submit(endpoint, split=slug, public=True) for slug in [*splits, "secret"]]
    form = {"split": "boxes", "name": "Recorded", "public": True}
    files = {"file": ("run.zip", as_zip(record_run(service.split_store)))}
    runs.append(service.http.post("/api/v1/submissions/", data=form, files=files).json()["id"])
    for run in runs:
        service.wait_for(run, "done", timeout_s=180)

    for slug in sorted(set(splits) - {"secret"}):
        endpoint.reply = expiring(endpoint)
        runs.append(service.submit(endpoint, split=slug, concurrency=1))
        service.wait_for(runs[-1], "paused", timeout_s=180)
    endpoint.reply = lambda request: failure(401, "Expired") if request.seen.turn == 2 else model(request)
    service.run(*local_run(endpoint), status=3)

    endpoint.requests.clear()
    endpoint.after_preflight(gate := Gate(model, turn=2))
    runs.append(service.submit(endpoint, split="secret", concurrency=1))  # killed with a request under way
    service.wait(lambda: gate.waiting, timeout_s=180)
    said = {
        "token": service.token,
        "runs": [service.read(run) for run in runs],
        "turns": {run: all_of(service, f"/api/v1/submissions/{run}/turns/") for run in runs},
        "boards": {slug: all_of(service, f"/api/v1/splits/{slug}/leaderboard/") for slug in splits},
    }
    service.kill(site)
    gate.open()
    slim(service, own_blobs)
    return said


def expiring(endpoint):
    """A key that expires after one reply of the first episode after the preflight."""
    endpoint.requests.clear()
    return lambda request: failure(401, "Expired") if len(endpoint.played()) > 1 else model(request)


def slim(service, own_blobs):
    """Leaves out the scenes and pictures of the renderer's proof and the preflights, which take megabytes."""
    with closing(sqlite3.connect(service.home / "scout.sqlite3", isolation_level=None)) as database:
        database.execute(f"DELETE FROM leaderboard_picture WHERE episode_id IN ({PREFLIGHTS})")
        needed = set(own_blobs)
        for table in TABLES_OF_BLOBS:
            needed.update(digest for [digest] in database.execute(f"SELECT digest FROM {table}"))
        for [digests] in database.execute("SELECT file_digests FROM leaderboard_upload").fetchall():
            needed.update(json.loads(digests).values())
        database.execute("DELETE FROM leaderboard_heartbeat")  # It names this machine.
        database.execute("VACUUM")
        assert database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)  # all in one file
    for digest in set(service.split_store.blobs.digests()) - needed:
        service.split_store.blobs.delete(digest)


def pack(folder, out):
    kept = [
        "said.json",
        "home/scout.sqlite3",
        "home/secret_key",
        "home/splits/*",
        "home/blobs/??/*",
        "run/**/*",
    ]
    with tarfile.open(out, "w:xz") as archive:
        for path in (path for pattern in kept for path in sorted(folder.glob(pattern)) if path.is_file()):
            assert not any(str(here).encode() in path.read_bytes() for here in (folder, FOLDER.parents[1])), (
                path
            )
            entry = tarfile.TarInfo(str(path.relative_to(folder)))
            entry.size, entry.mode = path.stat().st_size, 0o600
            with path.open("rb") as file:
                archive.addfile(entry, file)


def main():
    for name in [name for name in os.environ if name.startswith(("SCOUT_", "VLM_", "DATABASE_", "REDIS_"))]:
        del os.environ[name]
    with TemporaryDirectory() as name, MockEndpoint() as endpoint:
        with closing(Service(folder := Path(name), Stack("embedded"))) as service:
            code = FOLDER.parents[1]
            service.environment |= {"PYTHONPATH": str(code), "SCOUT_ALLOWED_ENDPOINT_HOSTS": "127.0.0.1"}
            service.home.mkdir()
            (service.home / "secret_key").write_text(SECRET_KEY)
            said = make(service, endpoint)
        (folder / "said.json").write_text(json.dumps(said))
        pack(folder, out := FOLDER / f"{version('scout')}.tar.xz")
    print(f"{out}: {out.stat().st_size / 1000:.0f} KB")


if __name__ == "__main__":
    main()
