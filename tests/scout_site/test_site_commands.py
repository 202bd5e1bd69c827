"""`scenes pull` and `status`, against a real HTTP server."""

import hashlib
import json
import threading

import pytest

from benchmark.splits import SplitStore
from leaderboard.splits import files
from tests.support.endpoint import PLAN, failure, follow
from tests.support.rooms import add_box_split


@pytest.fixture
def client_of(scout, live_server, site, tmp_path, monkeypatch):
    monkeypatch.setattr("scout_site.cli.scenes.pulling.unwind_on_sigterm", lambda: None)
    monkeypatch.setattr("scout_site.cli.status.WATCH_EVERY_S", 0.05)

    def connect(account=None):
        environment = {"SCOUT_URL": live_server.url, "SCOUT_HOME": str(tmp_path / "home")}
        token = {"SCOUT_TOKEN": account.token} if account else {}
        return lambda *arguments, **options: scout(*arguments, **options, **environment, **token)

    return connect


def test_a_pulled_split_is_the_sites_and_plays_offline(client_of, split_store, tmp_path):
    stranger = client_of()
    for _ in range(2):
        assert split_store.manifest("boxes").digest in stranger("scenes", "pull", "boxes").stdout
    assert SplitStore(tmp_path / "home").manifest("boxes") == split_store.manifest("boxes")
    scores = stranger("run", "--split", "boxes", "--baseline", "random", "--out", tmp_path / "run", "--json")
    assert json.loads(scores.stdout)["all_episodes"]["episodes"] == 3


def test_a_damaged_file_adds_no_split(client_of, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "leaderboard.web.api.split_files.file_of", lambda *given: files.file_of(*given) + b" "
    )
    assert "arrived damaged" in client_of()("scenes", "pull", "boxes", status=1).stderr
    assert SplitStore(tmp_path / "home").slugs() == []


def test_a_different_split_of_the_same_name_is_kept(client_of, tmp_path):
    own = add_box_split(SplitStore(tmp_path / "home"), "boxes", count=1)
    assert "different split named boxes" in client_of()("scenes", "pull", "boxes", status=1).stderr
    assert SplitStore(tmp_path / "home").manifest("boxes") == own


def test_hidden_files_cannot_be_pulled_even_by_their_hash(client_of, client, split_store, site):
    assert "is hidden" in client_of()("scenes", "pull", "secret", status=1).stderr
    manifest = split_store.manifest("secret")
    for digest in (manifest.tasks["hidden_room_0"], split_store.task(manifest, "hidden_room_0").scene):
        statuses = [client.get(f"/api/v1/splits/{slug}/files/{digest}/").status_code for slug in site]
        assert statuses == [404, 403]
    body = client.get("/api/v1/splits/boxes/manifest/").content
    assert hashlib.sha256(body).hexdigest() == site["boxes"].manifest_digest


def test_status_watches_a_run_to_its_score(client_of, alice, worker):
    run = alice.submit(name="Mine")
    assert "Mine on boxes: queued, 0 of 3 episodes" in client_of(alice)("status").stdout
    threading.Timer(0.3, worker.start).start()
    assert "done, 3 of 3 episodes, Mean IoU 40.00%" in client_of(alice)("status", "--watch").stdout
    assert json.loads(client_of(alice)("status", run, "--json").stdout) == alice.read(run)


def test_the_exit_status_tells_paused_from_ended_and_others_runs_stay_private(
    client_of, alice, bob, worker, endpoint
):
    endpoint.after_preflight(lambda r: failure(401, "Expired") if r.seen.turn else follow(PLAN)(r))
    run = alice.submit()
    worker.drain()
    assert "Expired" in client_of(alice)("status", run, "--watch", status=3).stdout
    alice.act(run, "cancel")
    assert "cancelled" in client_of(alice)("status", run, status=1).stdout
    assert "404" in client_of(bob)("status", run, status=1).stderr
    assert "SCOUT_TOKEN" in client_of()("status", status=2).stderr
