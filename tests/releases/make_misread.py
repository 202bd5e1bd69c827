"""Makes a home whose replies 0.2.0 misread, for tests/scout_site/test_upgrade_answers.py. It was run once:

.venv/bin/python -m tests.releases.make_misread FOLDER_WITH_0.2.0
"""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.releases.make import ADD_TRAFFIC, FOLDER, SECRET_KEY, all_of, pack, slim
from tests.support.endpoint import MockEndpoint, failure
from tests.support.questions import student
from tests.support.recordings import as_zip, read_folder
from tests.support.servers import Stack
from tests.support.service import Service
from tests.support.site import submission_body
from tests.support.wire import Say

RELEASE = "misread/0.2.0"
APIS = ("chat", "responses", "anthropic", "gemini")
OPEN_SHELF = """
from benchmark.splits import Shelf
from scout_site.home import scout_home
shelf = Shelf(scout_home())
"""


def thinker(request):
    """0.2.0 reads its drive as (D), and finds no letter in its answers."""
    if request.seen.texts[-1].startswith("Question"):
        return Say(text=f"<think>Let me see.</think>\n<answer>{student(request).text}</answer>")
    return Say(text="<think>Maybe (D)? No.</think>\nE")


def drive_locally(endpoint, out):
    return ["run", "--split", "roads", "--out", out, "--base-url", endpoint.url, "--model", "m", "--json"]


def expire_after(endpoint, replies):
    endpoint.requests.clear()
    endpoint.reply = lambda r: failure(401, "Expired") if len(endpoint.requests) > replies else thinker(r)


def make(service, endpoint):
    command = [sys.executable, "-P", "-c", OPEN_SHELF + ADD_TRAFFIC]
    subprocess.run(command, env=service.environment, cwd=service.folder, check=True)
    own_blobs, site, endpoint.reply = set(service.split_store.blobs.digests()), service.serve(), thinker
    service.sign_in()
    runs = {"quiz": service.submit(endpoint, split="quiz", public=True)}
    for api in APIS:
        body = submission_body(endpoint, split="roads", public=True)
        body["endpoint"]["api"] = api
        runs[api] = service.http.post("/api/v1/submissions/", json=body).json()["id"]
        service.wait_for(runs[api], "done", timeout_s=180)
    service.run(*drive_locally(endpoint, "run/whole"))
    files = {"file": ("run.zip", as_zip(read_folder(service.folder / "run" / "whole")))}
    sent = service.http.post("/api/v1/submissions/", data={"split": "roads", "name": "Sent"}, files=files)
    runs["upload"] = sent.json()["id"]
    for run in runs.values():
        service.wait_for(run, "done", timeout_s=180)

    expire_after(endpoint, 2)  # the preflight's, and one more
    runs["paused"] = service.submit(endpoint, split="roads")
    service.wait_for(runs["paused"], "paused", timeout_s=180)
    expire_after(endpoint, 1)
    service.run(*drive_locally(endpoint, "run/half"), status=3)
    said = {
        "token": service.token,
        "runs": {name: service.read(run) for name, run in runs.items()},
        "board": all_of(service, "/api/v1/splits/quiz/leaderboard/"),
    }
    service.kill(site)
    with closing(sqlite3.connect(service.home / "scout.sqlite3", isolation_level=None)) as database:
        database.execute("DELETE FROM leaderboard_picture")  # They are large, and can be drawn again.
    for picture in service.folder.glob("run/**/*.jpg"):
        picture.unlink()
    slim(service, own_blobs)
    return said


def main():
    with TemporaryDirectory() as name, MockEndpoint() as endpoint:
        with closing(Service(folder := Path(name), Stack("embedded"))) as service:
            code = Path(sys.argv[1]).resolve()
            service.environment |= {"PYTHONPATH": str(code), "SCOUT_ALLOWED_ENDPOINT_HOSTS": "127.0.0.1"}
            service.home.mkdir()
            (service.home / "secret_key").write_text(SECRET_KEY)
            (folder / "said.json").write_text(json.dumps(make(service, endpoint)))
        pack(folder, FOLDER / f"{RELEASE}.tar.xz")


if __name__ == "__main__":
    main()
