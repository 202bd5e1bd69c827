"""Real processes killed, frozen and cut off from their servers in the middle of a run."""

import os
import random
import shutil
import signal
import time
from collections import Counter

import pytest

from tests.support.crowd import add_crowd
from tests.support.endpoint import FINISH, LOOK, PLAN, PLAN_SCORES, SUBMIT, follow
from tests.support.servers import Stack, missing_servers
from tests.support.service import Service
from tests.support.site import KEY, Gate
from tests.support.staff import SWAPPED_CHAIRS
from tests.support.wire import Say

pytestmark = pytest.mark.slow
on_each_stack = pytest.mark.parametrize("stack", ["embedded", "postgres"], indirect=True)
on_postgres = pytest.mark.parametrize("stack", ["postgres"], indirect=True)


@pytest.fixture
def stack(request):
    if request.param == "postgres" and (missing := missing_servers()):
        pytest.skip(f"{', '.join(missing)} not installed")
    stack = Stack(request.param).start()
    yield stack
    stack.stop()


@pytest.fixture
def service(tmp_path, renderer, stack, monkeypatch):
    for name in ("DATABASE_URL", "REDIS_URL"):
        monkeypatch.delenv(name, raising=False)
    service = Service(tmp_path, stack)
    service.sign_in()
    yield service
    service.close()


def assert_undisturbed(service, run, **options):
    state = service.wait_for(run, "done", **options)
    assert state["scores"]["finished_only"]["macro"] == pytest.approx(PLAN_SCORES)
    assert state["scores"]["finished_only"]["episodes"] == state["progress"]["total"]
    return state


def asked(endpoint):
    return Counter((request.episode, request.seen.turn) for request in endpoint.requests)


@on_each_stack
def test_twenty_kills_at_random_moments_change_nothing(service, endpoint):
    dice, plan = random.Random(20), [[SUBMIT], *[LOOK] * 98, [FINISH]]

    def reply(request):
        time.sleep(dice.uniform(0, 0.4))
        return Say(plan[request.seen.turn])

    service.add_boxes(count=6)
    service.environment["SCOUT_LEASE_S"] = "3"  # The default is tested below, once.
    endpoint.keeps_bodies, endpoint.reply = False, reply
    process = service.serve()
    run = service.submit(endpoint, concurrency=3, endpoint={"max_pictures": 100})
    in_flight = Counter()
    for _ in range(20):
        before = len(endpoint.requests)
        service.wait(lambda before=before: len(endpoint.requests) > before)
        time.sleep(dice.uniform(0, 1.5))
        assert service.read(run)["status"] == "running"
        service.kill(process)
        service.expire_leases()
        time.sleep(0.3)  # for the mock to finish reading what was sent
        # Only an episode's latest request can have been in flight.
        in_flight.update({r.episode: r.seen.turn for r in endpoint.requests[before:]}.items())
        process = service.serve()
    state = assert_undisturbed(service, run, timeout_s=240)
    repeats = asked(endpoint) - Counter(asked(endpoint).keys())
    print(f"{service.stack.name}: {repeats.total()} of {len(endpoint.requests)} requests were repeats")
    assert repeats
    assert repeats <= in_flight
    assert state["usage"]["replies"] == len(asked(endpoint)) == 2 + 6 * 100
    if postgres := service.stack.postgres:
        postgres.sql("CHECKPOINT")
        assert not any(
            KEY.encode() in path.read_bytes() for path in postgres.folder.rglob("*") if path.is_file()
        )


def start_and_hold(service, endpoint, *options):
    """A run of three episodes, each waiting for its third reply."""
    service.add_boxes()
    endpoint.reply = gate = Gate(follow(PLAN), turn=2)
    process = service.serve(*options)
    return process, service.submit(endpoint), gate


@on_each_stack
def test_with_default_settings_recovery_starts_within_30_seconds(service, endpoint):
    process, run, gate = start_and_hold(service, endpoint)
    service.wait(lambda: len(gate.waiting) == 3)
    service.kill(process)
    killed_at = time.monotonic()
    service.serve()
    service.wait(lambda: len(gate.waiting) == 6, timeout_s=30)
    print(f"{service.stack.name}: asked again {gate.waiting[-1].at - killed_at:.1f} s after the kill")
    assert gate.waiting[-1].at - killed_at < 30
    gate.open()
    assert_undisturbed(service, run)


@on_each_stack
def test_a_run_whose_messages_are_all_lost_is_played(service, endpoint):
    _, run, gate = start_and_hold(service, endpoint, "--no-worker")
    if redis := service.stack.redis:
        redis.stop()
        redis.start()
    else:
        shutil.rmtree(service.home / "broker")
    service.spawn("worker")
    gate.open()
    assert_undisturbed(service, run)


@on_postgres
def test_a_broker_outage_stops_no_episode_and_refuses_no_submission(service, endpoint):
    _, first, gate = start_and_hold(service, endpoint)
    service.wait(lambda: len(gate.waiting) == 3)
    service.stack.redis.stop()
    second = service.submit(endpoint)
    time.sleep(3)
    service.stack.redis.start()
    service.wait(lambda: len(gate.waiting) == 6, timeout_s=30)
    gate.open()
    for run in (first, second):
        assert_undisturbed(service, run)
    assert set(asked(endpoint).values()) == {1}


@on_postgres
def test_replies_that_arrive_in_a_database_outage_longer_than_the_lease_are_kept(service, endpoint):
    service.environment["SCOUT_LEASE_S"] = "3"
    _, run, gate = start_and_hold(service, endpoint)
    service.wait(lambda: len(gate.waiting) == 3)
    service.stack.postgres.stop()
    gate.open()
    time.sleep(5)  # No update can expire a lease while the database is down.
    service.stack.postgres.start()
    assert_undisturbed(service, run, timeout_s=30)
    assert set(asked(endpoint).values()) == {1}


@on_each_stack
def test_a_worker_frozen_past_its_lease_still_hands_in_its_paid_replies(service, endpoint):
    service.environment["SCOUT_LEASE_S"] = "3"
    _, run, gate = start_and_hold(service, endpoint, "--no-worker")
    frozen = service.spawn("worker")
    service.wait(lambda: len(gate.waiting) == 3)
    service.freeze(frozen)
    gate.open()
    service.spawn("worker")
    before = assert_undisturbed(service, run)
    os.kill(frozen.pid, signal.SIGCONT)
    service.wait(lambda: service.read(run)["usage"]["replies"] == before["usage"]["replies"] + 3)
    time.sleep(2)
    assert len(endpoint.requests) == service.read(run)["usage"]["replies"] == 2 + 3 * 4 + 3
    assert service.read(run)["scores"] == before["scores"]


@on_postgres
def test_160_episodes_on_three_workers_stay_far_below_100_connections(service, endpoint):
    service.add_boxes(count=80)
    endpoint.reply = gate = Gate(follow(PLAN), turn=2)
    service.serve("--no-worker")
    for _ in range(3):
        service.spawn("worker")
    runs = [service.submit(endpoint, concurrency=80) for _ in range(2)]
    counts = []

    def watching(condition):
        count = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"
        return lambda: counts.append(service.stack.postgres.sql(count)[0][0]) or condition()

    service.wait(watching(lambda: len(gate.waiting) == 160), timeout_s=80)
    gate.open()
    service.wait(watching(lambda: all(service.read(run)["status"] == "done" for run in runs)))
    for run in runs:
        assert_undisturbed(service, run)
    print(f"at most {max(counts)} connections")
    assert max(counts) <= 3 * (4 + 2) + 12 + 1  # workers with their jobs, web threads, and this test
    assert set(asked(endpoint).values()) == {1}


class Rescoring:
    """A staff token on a served site, and each different first page of the board that it has been shown."""

    def __init__(self, service):
        self._http, self.boards = service.http, []
        self._headers = {"Authorization": f"Bearer {service.run('token', 'sam', '--staff').stdout.strip()}"}

    def board(self):
        rows = self._http.get("/api/v1/splits/boxes/leaderboard/").json()["results"]
        board = [(row["rank"], row["name"], row["scores"]) for row in rows]
        if board not in self.boards:
            self.boards.append(board)
        return board

    def get(self, tail=""):
        self.board()
        return self._http.get(f"/api/v1/staff/scorings/{tail}", headers=self._headers).json()

    def post(self, tail, **body):
        response = self._http.post(f"/api/v1/staff/scorings/{tail}", json=body, headers=self._headers)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def state(self, scoring):
        return self.get(f"{scoring}/")["state"]

    def scored(self):
        """How many runs the newest preview has."""
        newest = self.get()["results"][0]
        return self.get(f"{newest['id']}/changes/")["compared"] if newest["state"] == "building" else 0


@on_each_stack
def test_a_rescoring_that_is_killed_midway_shows_no_mix_and_goes_on(service):
    runs, command = 150, ("rescore", "boxes", "--scorer", "interchangeable", "--apply")
    service.add_boxes(count=20)
    service.environment["SCOUT_LEASE_S"] = "3"
    add_crowd(service, "boxes", runs)
    service.serve("--no-worker")
    staff = Rescoring(service)
    official = staff.board()

    def kill_midway(*arguments):
        before, process = staff.scored(), service.spawn(*arguments)
        service.wait(lambda: staff.scored() > before)
        service.kill(process)
        service.expire_leases()
        assert before < staff.scored() < runs

    for _ in range(2):
        kill_midway(*command)
    assert staff.boards == [official]
    process = service.spawn(*command)
    service.wait(lambda: staff.board() and process.poll() is not None)
    interchangeable = staff.board()
    assert (process.returncode, staff.get()["count"]) == (0, 2)

    preview = staff.post("", split="boxes", scorer="official")
    kill_midway("worker")
    service.spawn("worker")
    service.wait(lambda: staff.state(preview) == "ready")
    staff.post(f"{preview}/apply/", reason="Back again.")
    service.wait(lambda: staff.state(preview) == "current")
    assert (staff.board(), staff.boards) == (official, [official, interchangeable])
    assert service.http.get("/api/v1/splits/boxes/leaderboard/").json()["count"] == runs


@on_each_stack
def test_runs_that_end_while_the_board_is_switched_back_and_forth_are_all_on_it(service, endpoint):
    predictions = [{"id": entity, "xyz_m": point} for entity, point in SWAPPED_CHAIRS.items()]
    endpoint.reply = lambda request: (
        follow(PLAN)(request)
        if request.seen.turn < 2
        else Say([("submit_positions", {"predictions": predictions}), FINISH])
    )
    service.add_boxes(count=1)
    service.serve()
    staff, runs, preview = Rescoring(service), [], None
    for switch in range(12):
        runs += [service.submit(endpoint, public=True) for _ in range(2)]
        if switch % 2:
            staff.post(f"{preview}/rollback/", reason="Back.")
        else:
            preview = staff.post("", split="boxes", scorer="interchangeable")
            service.wait(lambda preview=preview: staff.state(preview) == "ready")
            staff.post(f"{preview}/apply/", reason="Forth.")
        service.wait(lambda preview=preview: staff.state(preview) != "switching")
        done = sum(service.read(run)["status"] == "done" for run in runs)
        assert len(staff.board()) >= done
    for run in runs:
        service.wait_for(run, "done")
    headlines = [
        {round(scores["all_episodes"]["macro"]["all_mean_iou"], 9) for _, _, scores in board}
        for board in staff.boards
    ]
    assert (len(staff.board()), max(map(len, headlines)), set.union(*headlines)) == (24, 1, {1 / 16, 1 / 2})
    assert "Traceback" not in service.log
