"""Several machines that share no disk."""

import io
import secrets
import signal
import sys
import threading
import time
import zipfile

import pytest

from scenes.blobs import digest_of
from tests.support.cluster import PaidModel, headline
from tests.support.recordings import as_zip, record_run
from tests.support.rooms import add_box_split

pytestmark = pytest.mark.slow

SMALL_DEMO = """
from scout_site.bootstrap import set_up_site
set_up_site()
from scout_site import demo
from benchmark.track import StandardSplit
from benchmark.tracks import TRACKS
demo.standard_splits = lambda: [(TRACKS["mapping"], StandardSplit("hidden", 2, hidden=True))]
demo.add_demo()
"""


@pytest.fixture
def model(cluster, endpoint):
    endpoint.reply = model = PaidModel(cluster, looks=4)
    model.open = threading.Event()
    model.open.set()
    yield model
    model.open.set()


def hold(model, *, turn):
    model.open.clear()
    model.think = lambda request: request.seen.turn == turn and model.open.wait()


def test_runs_end_right_while_workers_are_added_stopped_and_killed(cluster, endpoint, model):
    add_box_split(cluster.split_store, "boxes", count=6)
    cluster.serve()
    cluster.run("scenes", "generate", "--split", "season", "--count", 2, "--hidden")
    (alice, bob), reader = cluster.accounts("alice", "bob"), cluster.visitor()

    def is_held(bill):
        return bill.turn == 2

    def held_by(worker):
        return {bill.episode for bill in model.waiting() if is_held(bill)} & worker.episodes()

    hold(model, turn=2)
    stopped = cluster.start("worker", "--slots", 4)
    runs = [owner.submit(endpoint, public=True, concurrency=6) for owner in (alice, bob)]
    cluster.wait(lambda: len(held_by(stopped)) == 4)
    killed = cluster.start("worker", "--slots", 4)
    cluster.wait(lambda: len(held_by(killed)) == 4)
    steady = cluster.start("worker")
    cluster.wait(lambda: len(held_by(steady)) == 4)
    hidden = alice.submit(endpoint, split="season", concurrency=4)
    uploaded = bob.upload(record_run(cluster.split_store), split="boxes", public="true")

    handed_over = held_by(stopped)
    stopped.process.terminate()
    model.kill(killed)
    added = cluster.start("worker")
    time.sleep(12)  # A slow model's reply is waited for.
    assert stopped.process.poll() is None
    model.open.set()
    assert (stopped.ended()[0], stopped.episodes()) == (0, set())
    assert {e["episode"] for e in stopped.events() if e.get("event") == "hand_back"} == handed_over

    for owner, run in zip((alice, bob), runs, strict=True):
        assert headline(cluster.finished(owner, run)) == pytest.approx(0.5)
    assert headline(cluster.finished(bob, uploaded)) == pytest.approx(0.25)
    assert headline(cluster.finished(alice, hidden)) == pytest.approx(model.deserves(hidden))
    cluster.wait(lambda: not cluster.sql("SELECT kind FROM leaderboard_job"))
    kept, lost = model.audit()
    assert (len(kept), len(lost)) == (3 * 2 + (12 + 2) * 5, 4)

    # Each web process shows what workers on other machines stored.
    (episode, name, digest), *_ = cluster.sql(
        "SELECT e.id, p.name, digest FROM leaderboard_picture p JOIN leaderboard_episode e "
        "ON episode_id = e.id AND submission_id = %s AND task_id IS NOT NULL",
        runs[0],
    )
    alice.send("POST", f"/api/v1/submissions/{runs[0]}/publish/", json={"transcripts": True})
    for _ in cluster.ports:
        assert (
            digest_of(reader.get(f"/submissions/{runs[0]}/episodes/{episode}/pictures/{name}").content)
            == digest
        )
    for _ in cluster.ports:
        rows = reader.get("/api/v1/splits/boxes/leaderboard/").json()["results"]
        assert [headline(row) for row in rows] == pytest.approx([0.5, 0.5, 0.25])
    for _ in cluster.ports:
        archive = zipfile.ZipFile(io.BytesIO(bob.get(f"/api/v1/submissions/{uploaded}/download/").content))
        assert sum(name.endswith("predictions.json") for name in archive.namelist()) == 6
    # A game that ends on one is pictured by the other.
    game = {"replies": [[{"name": "finish_mapping", "arguments": {}}]]}
    outcome = reader.send("POST", "/play/boxes/1/calls/", json=game).json()["outcome"]
    assert reader.get(outcome["reconstruction_url"]).headers["Content-Type"] == "image/jpeg"

    assert (cluster.complaints(), added.process.poll()) == ([], None)
    assert not any((m.home / folder).exists() for m in cluster.machines for folder in ("blobs", "splits"))


@pytest.mark.parametrize("how", ["down", "frozen"])
def test_a_storage_outage_fails_nothing_and_loses_no_reply(cluster, endpoint, model, how):
    add_box_split(cluster.split_store, "boxes", count=3)
    cluster.environment["SCOUT_CACHE_MB"] = "0"
    cluster.serve()
    (alice,), reader, files = cluster.accounts("alice"), cluster.visitor(), record_run(cluster.split_store)
    hold(model, turn=2)
    first = cluster.start("worker")
    run = alice.submit(endpoint, endpoint={"max_pictures": 5})  # so that every turn has one to store
    cluster.wait(lambda: sum(bill.turn == 2 for bill in model.waiting()) == 3)
    cluster.storage.stop() if how == "down" else cluster.storage.process.send_signal(signal.SIGSTOP)
    try:
        model.open.set()
        page = reader.get("/play/boxes/1/", headers={"Accept": "text/html"})
        upload = alice.send(
            "POST",
            "/api/v1/submissions/",
            data={"split": "boxes", "name": "x"},
            files={"file": as_zip(files)},
        )
        assert (page.status_code, upload.status_code, page.headers["Retry-After"]) == (503, 503, "10")
        assert "cannot reach its storage" in page.text
        assert reader.get("/splits/boxes/").status_code == 200
        cluster.wait(lambda: not first.episodes())
        time.sleep(12)  # Long enough to use up an episode's tries, if this counted.
        state = alice.read(run)
        assert (state["status"], state["usage"]["replies"], len(model.bills)) == ("running", 11, 11)
        assert cluster.sql("SELECT max(faults) FROM leaderboard_episode") == [(0,)]
    finally:
        cluster.storage.start() if how == "down" else cluster.storage.process.send_signal(signal.SIGCONT)
    assert headline(cluster.finished(alice, run)) == pytest.approx(0.5)
    assert (model.audit()[1], first.log.count("Waiting for the storage") > 0) == ([], True)
    for secret in (cluster.storage.KEY_ID, cluster.storage.SECRET):
        assert not any(
            secret in text for text in (page.text, upload.text, *(m.log for m in cluster.machines))
        )


def test_a_machine_that_does_not_belong_is_refused(cluster):
    add_box_split(cluster.split_store, "boxes", count=1)
    cluster.serve()
    new_key = secrets.token_urlsafe(48)
    refusals = {
        "Give every machine the same SCOUT_SECRET_KEY": {"SCOUT_SECRET_KEY": ""},
        "Give every machine the same SCOUT_STORAGE_URL": {"SCOUT_STORAGE_URL": ""},
        "The site's files are not in http": {"SCOUT_STORAGE_URL": cluster.storage.url("scout/other")},
        "Anyone may read": {"SCOUT_STORAGE_URL": cluster.storage.url("open")},
    }
    for message, settings in refusals.items():
        assert message in cluster.run("worker", status=1, **settings)
    assert "the split boxes, which is not in" in cluster.run("adopt", status=1, SCOUT_STORAGE_URL="")
    cluster.run("adopt", SCOUT_SECRET_KEY=new_key)
    assert "another secret key" in cluster.run("serve", "--port", 0, status=1)


def test_a_worker_that_missed_a_new_key_stops_and_pauses_no_run(cluster, endpoint, model):
    add_box_split(cluster.split_store, "boxes", count=1)
    old = cluster.start("worker")
    (alice,) = cluster.accounts("alice")
    cluster.wait(lambda: time.sleep(0.5) or cluster.sql("SELECT name FROM leaderboard_heartbeat"))
    cluster.environment["SCOUT_OTHER_SECRET_KEYS"] = cluster.environment["SCOUT_SECRET_KEY"]
    cluster.environment["SCOUT_SECRET_KEY"] = secrets.token_urlsafe(48)
    cluster.serve()
    cluster.run("rotate-key")
    run = alice.submit(endpoint)
    status, log = old.ended()
    assert (status, "another secret key" in log, model.bills) == (1, True, [])
    cluster.start("worker")
    assert headline(cluster.finished(alice, run)) == pytest.approx(0.5)


def test_machines_that_start_together_migrate_and_make_the_default_splits_once(cluster):
    machines = [cluster.start(program=[sys.executable, "-c", SMALL_DEMO]) for _ in range(3)]
    assert [machine.ended() for machine in machines] == [(0, "")] * 3
    assert cluster.sql("SELECT manifest_digest FROM leaderboard_split") == [
        (cluster.split_store.manifest("hidden").digest,)
    ]
    assert {n for (n,) in cluster.sql("SELECT count(*) FROM leaderboard_submission GROUP BY name")} == {1}
