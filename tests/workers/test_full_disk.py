"""Real processes on a file system that is really full, both inside the reserve and to the last byte."""

import json
import signal
import time

import pytest

from tests.support.endpoint import PLAN, PLAN_SCORES, follow
from tests.support.questions import write_question_file
from tests.support.recordings import as_zip, record_run
from tests.support.site import Gate, submission_body

pytestmark = pytest.mark.slow
HOW_FULL = pytest.mark.parametrize("leave_mb", [3, 0], ids=["inside the reserve", "to the last byte"])
WAITING = "Waiting for disk space"


@pytest.fixture
def cramped(disk, service):
    """The home and the temporary folder are on the small disk, and the log is not."""
    service.home.symlink_to(disk.folder / "home")
    for name in ("home", "tmp"):
        (disk.folder / name).mkdir()
    service.environment |= {"TMPDIR": str(disk.folder / "tmp"), "SCOUT_LEASE_S": "3"}
    service.add_boxes()
    return service


def asked(endpoint):
    return [(request.episode, request.seen.turn) for request in endpoint.requests]


def upload(service):
    archive = as_zip(record_run(service.split_store))
    form = {"split": "boxes", "name": "Recorded"}
    return service.http.post("/api/v1/submissions/", data=form, files={"file": ("run.zip", archive)})


@HOW_FULL
def test_a_site_waits_out_a_full_disk_and_pays_for_nothing_twice(disk, cramped, endpoint, leave_mb):
    endpoint.after_preflight(gate := Gate(follow(PLAN), turn=1))
    cramped.serve()
    cramped.sign_in()
    run = cramped.submit(endpoint, concurrency=2)
    cramped.wait(lambda: len(gate.waiting) == 2)
    disk.fill(leave_mb=leave_mb)
    sent = len(endpoint.requests)
    gate.open()

    for refused in (
        cramped.http.post("/api/v1/submissions/", json=submission_body(endpoint)),
        upload(cramped),
    ):
        assert refused.status_code == 507, refused.text
    time.sleep(9)  # three leases
    state = cramped.read(run)
    assert (state["status"], len(endpoint.requests)) == ("running", sent)
    assert "storage is full" in state["reason"]
    for page in (
        "/",
        "/splits/boxes/",
        "/rules/",
        "/play/",
        "/api/v1/splits/boxes/leaderboard/",
    ):
        assert cramped.http.get(page, follow_redirects=True).status_code == 200, page

    disk.free()
    state = cramped.wait_for(run, "done")
    assert (state["scores"]["all_episodes"]["macro"], state["reason"]) == (pytest.approx(PLAN_SCORES), "")
    assert len(asked(endpoint)) == len(set(asked(endpoint)))
    assert cramped.http.get(f"/api/v1/submissions/{run}/turns/").json()["count"] == len(endpoint.requests)
    assert cramped.http.get("/api/v1/submissions/").json()["count"] == 1
    cramped.wait_for(cramped.wait(lambda: upload(cramped).json().get("id")), "done")
    assert "Traceback" not in cramped.log


def test_a_site_that_is_killed_on_a_full_disk_starts_again_and_shows_its_pages(disk, cramped, endpoint):
    endpoint.after_preflight(gate := Gate(follow(PLAN), turn=1))
    site = cramped.serve()
    cramped.sign_in()
    run = cramped.submit(endpoint, concurrency=1)
    cramped.wait(lambda: gate.waiting)
    disk.fill(leave_mb=3)
    gate.open()
    cramped.wait(
        lambda: cramped.http.get(f"/api/v1/submissions/{run}/turns/").json()["count"] == len(asked(endpoint))
    )
    disk.fill()
    cramped.kill(site)
    cramped.serve()
    assert "storage is full" in cramped.read(run)["reason"]
    disk.free()
    assert cramped.wait_for(run, "done")["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert len(asked(endpoint)) == len(set(asked(endpoint)))


def test_a_relay_keeps_its_reply_until_the_site_can_store_it(disk, cramped, endpoint):
    endpoint.after_preflight(gate := Gate(follow(PLAN), turn=1))
    cramped.environment["SCOUT_RELAY_SILENCE_S"] = "3"
    cramped.serve()
    cramped.sign_in()
    where = ["--split", "boxes", "--api", "chat", "--base-url", endpoint.url, "--model", "m", "--name", "Far"]
    relay = cramped.spawn(
        "submit", "--relay", *where, "--max-pictures", 3, SCOUT_URL=cramped.url, SCOUT_TOKEN=cramped.token
    )
    cramped.wait(lambda: len(gate.waiting) == 3)
    disk.fill()
    sent = len(endpoint.requests)
    gate.open()
    time.sleep(6)
    assert len(endpoint.requests) == sent
    disk.free()
    assert relay.wait(90) == 0, cramped.log
    [state] = cramped.http.get("/api/v1/submissions/").json()["results"]
    assert state["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert len(asked(endpoint)) == len(set(asked(endpoint)))


def local_run(disk, endpoint):
    model = ["--api", "chat", "--base-url", endpoint.url, "--model", "m", "--no-preflight"]
    return ["run", "--split", "boxes", "--out", disk.folder / "run", *model, "--json"]


@HOW_FULL
def test_a_local_run_holds_its_replies_and_goes_on_by_itself(disk, cramped, endpoint, leave_mb):
    endpoint.reply = gate = Gate(follow(PLAN), turn=1)
    process = cramped.spawn(*local_run(disk, endpoint))
    cramped.wait(lambda: len(gate.waiting) == 3)
    disk.fill(leave_mb=leave_mb)
    gate.open()
    cramped.wait(lambda: WAITING in cramped.log)
    time.sleep(2)
    assert (process.poll(), len(endpoint.requests)) == (None, 3 * 2)
    disk.free()
    assert process.wait(60) == 0, cramped.log
    scores = json.loads(cramped.run("score", disk.folder / "run", "--json").stdout)
    assert scores["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert len(endpoint.requests) == 3 * len(PLAN)


def test_a_local_run_that_waits_for_space_can_be_stopped_and_resumed(disk, cramped, endpoint):
    endpoint.reply = gate = Gate(follow(PLAN), turn=1)
    process = cramped.spawn(*local_run(disk, endpoint))
    cramped.wait(lambda: len(gate.waiting) == 3)
    disk.fill(leave_mb=3)
    gate.open()
    cramped.wait(lambda: WAITING in cramped.log)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130, cramped.log
    disk.free()
    scores = json.loads(cramped.run(*local_run(disk, endpoint)).stdout)
    assert scores["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert len(endpoint.requests) == 3 * len(PLAN)


@pytest.mark.parametrize("command", ["generate", "import"])
def test_a_new_split_waits_for_space_and_comes_out_the_same(disk, cramped, tmp_path, command):
    arguments = {
        "generate": ["generate", "--track", "driving", "--count", 3, "--seed", "full"],
        "import": ["import", write_question_file(tmp_path / "data"), "--track", "vqa"],
    }[command]
    cramped.sign_in()  # makes the database
    disk.fill(leave_mb=3)
    process = cramped.spawn("scenes", *arguments, "--split", "new")
    cramped.wait(lambda: WAITING in cramped.log)
    assert cramped.split_store.slugs() == ["boxes"]
    disk.free()
    assert process.wait(60) == 0, cramped.log
    cramped.run("scenes", *arguments, "--split", "again")
    assert cramped.split_store.manifest("new").tasks == cramped.split_store.manifest("again").tasks
