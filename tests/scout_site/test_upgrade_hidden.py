"""A home that release 0.2.0 makes here and now, with its own generated hidden splits, and its own backup.

Such a home is too large to store beside those of test_upgrade.py.
"""

import re
import shutil
from collections import Counter
from contextlib import closing

import pytest

from tests.releases.make import all_of
from tests.scout_site.test_upgrade import as_far_as
from tests.support.dealing import guesser
from tests.support.endpoint import MockEndpoint, failure
from tests.support.first_release import check_out
from tests.support.servers import Stack
from tests.support.service import ON_SQLITE, Service
from tests.support.site import KEY

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("first release's home")]
SPLITS = {"hidden": "mapping", "vqa-hidden": "vqa", "driving-hidden": "driving"}


def turns_of(service, run):
    return all_of(service, f"/api/v1/submissions/{run['id']}/turns/")


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """The stopped site, with a finished and a paused run on each split, as it described them."""
    code = check_out(tmp_path_factory.mktemp("release"))
    for track in code.glob("benchmark/*/track.py"):  # One control task for each run, to be quick.
        track.write_text(re.sub(r"control_count = \d+", "control_count = 1", track.read_text()))
    with closing(Service(tmp_path_factory.mktemp("old"), Stack("embedded"))) as site, MockEndpoint() as model:
        site.environment |= {"PYTHONPATH": str(code), "SCOUT_RENDERER": "cpu"}
        for slug, track in SPLITS.items():
            site.run("scenes", "generate", "--track", track, "--split", slug, "--count", 1, "--hidden")
        site.serve()
        site.sign_in()
        model.reply = guesser
        runs = [site.submit(model, split=slug, public=True) for slug in SPLITS]
        finished = [site.wait_for(run, "done", timeout_s=400) for run in runs]
        assert "waiting" not in finished[0], "Today's code answered."
        paused = []
        for slug in SPLITS:
            model.requests.clear()
            model.reply = lambda r: failure(401, "Expired") if len(model.requests) > 4 else guesser(r)
            paused.append(
                site.wait_for(site.submit(model, split=slug, concurrency=1), "paused", timeout_s=200)
            )
        turns = {run["id"]: turns_of(site, run) for run in finished + paused}
        site.run("backup", "backups")
    return site, finished, paused, turns


@pytest.mark.parametrize("way", ["in place", "from its backup"])
def test_its_hidden_runs_on_every_track_are_read_kept_secret_and_finished(old, service, endpoint, way):
    site, finished, paused, turns = old
    if way == "in place":
        service.environment |= ON_SQLITE
        shutil.copytree(site.home, service.home, dirs_exist_ok=True)
    else:
        service.run("restore", site.folder / "backups")
    service.http.headers["Authorization"] = f"Bearer {site.token}"
    service.serve("--no-worker")

    splits = {split["slug"]: split for split in all_of(service, "/api/v1/splits/")}
    for run in finished:
        assert as_far_as(run["scores"], service.read(run["id"])["scores"]) == run["scores"]
        assert run["id"] in [
            row["id"] for row in all_of(service, f"/api/v1/splits/{run['split']}/leaderboard/")
        ]
        assert service.http.get(f"/api/v1/submissions/{run['id']}/download/").status_code == 403
        assert splits[run["split"]]["retired_at"]
        assert splits[f"{run['split']}-2"]["dealt"]
    for run in finished + paused:
        assert as_far_as(turns[run["id"]], turns_of(service, run)) == turns[run["id"]] != []

    service.sql("UPDATE leaderboard_submission SET status = 'cancelled' WHERE status = 'queued'")  # baselines
    endpoint.reply, moved = guesser, {"base_url": endpoint.url, "api_key": KEY}
    for run in paused:
        resumed = service.http.post(f"/api/v1/submissions/{run['id']}/resume/", json=moved)
        assert resumed.is_success, resumed.text
    service.spawn("worker")
    for run, twin in zip(paused, finished, strict=True):
        scores = service.wait_for(run["id"], "done", timeout_s=300)["scores"]
        assert as_far_as(twin["scores"], scores) == twin["scores"]
    paid_now = sum(len(turns_of(service, run)) - len(turns[run["id"]]) for run in paused)
    assert len(endpoint.requests) == paid_now
    assert max(Counter((request.episode, request.raw) for request in endpoint.requests).values()) == 1
    assert "Traceback" not in service.log
