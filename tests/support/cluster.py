"""A public site on several machines: processes that share PostgreSQL, Redis and a bucket, and no disk."""

import json
import os
import secrets
import subprocess
import threading
import time
from base64 import b64decode
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, cycle

import httpx2
import psycopg
import pytest

from benchmark.mapping.survey import to_task_frame
from benchmark.splits import load_task
from benchmark.splits.in_bucket import BucketSplitStore
from benchmark.tracks import TRACKS
from scenes.blobs import digest_of
from scenes.blobs.bucket import Address
from tests.support.endpoint import FINISH, LOOK
from tests.support.recordings import as_zip
from tests.support.servers import Stack, missing_servers, running_seaweedfs
from tests.support.service import SCOUT
from tests.support.site import submission_body
from tests.support.waiting import free_port, wait_until
from tests.support.wire import Say

PUBLIC_URL = "https://scout.example.org"  # Only named: every request goes to a web process on loopback.
PATIENCE_S = 240


class Machine:
    def __init__(self, folder, command, environment):
        folder.mkdir()
        self.home, self._log = folder / "home", folder / "log.txt"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, command)),
                env=environment | {"SCOUT_HOME": str(self.home)},
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def log(self):
        return self._log.read_text()

    def ended(self):
        """Its exit status and its output."""
        return self.process.wait(PATIENCE_S), self.log

    def events(self):
        lines = self.log.split("\n")[:-1]  # The last may be half written.
        return [json.loads(line) for line in lines if line.startswith("{")]

    def episodes(self):
        """Those that it holds, by its own log."""
        steps = [e for e in self.events() if e.get("event") in ("claim", "end", "hand_back")]
        return {
            episode for episode, last in {e["episode"]: e["event"] for e in steps}.items() if last == "claim"
        }


class Visitor:
    """As a proxy would pass them on: from an address of their own, to each web process in turn."""

    def __init__(self, cluster, address, token=None):
        headers = {"X-Forwarded-For": address, "X-Forwarded-Proto": "https"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx2.Client(headers=headers, trust_env=False, timeout=PATIENCE_S)
        self._statuses, self._ports = cluster.statuses, cycle(cluster.ports)

    def send(self, method, path, **options):
        response = self.http.request(method, f"http://127.0.0.1:{next(self._ports)}{path}", **options)
        self._statuses.append((response.status_code, path))
        return response

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def read(self, run):
        response = self.get(f"/api/v1/submissions/{run}/")
        assert response.status_code == 200, response.text
        return response.json()

    def submit(self, mock, /, **fields):
        return self._created(json=submission_body(mock, **fields))

    def upload(self, files, **fields):
        return self._created(data={"name": "Recorded", **fields}, files={"file": ("run.zip", as_zip(files))})

    def _created(self, **options):
        response = self.send("POST", "/api/v1/submissions/", **options)
        assert response.status_code == 201, response.text
        return response.json()["id"]


class Cluster:
    def __init__(self, folder, stack, storage):
        self.stack, self.storage, self.machines, self.statuses = stack, storage, [], []
        self.ports = [free_port(), free_port()]
        self._folder, self._numbers, self._visitors = folder, count(1), []
        self.environment = os.environ | stack.fresh_environment()
        self.environment |= {
            "SCOUT_STORAGE_URL": storage.url(f"scout/{secrets.token_hex(4)}"),
            "SCOUT_SECRET_KEY": secrets.token_urlsafe(48),
            "SCOUT_PUBLIC_URL": PUBLIC_URL,
            "SCOUT_RENDERER": "cpu",
            "SCOUT_LOG_FORMAT": "json",
        }
        address = Address.parse(self.environment["SCOUT_STORAGE_URL"])
        self.split_store = BucketSplitStore(folder / "own", address, cache_bytes=1 << 26)

    def start(self, *arguments, program=SCOUT, **environment):
        folder = self._folder / f"{next(self._numbers)}-{arguments[0] if arguments else 'script'}"
        self.machines.append(
            machine := Machine(folder, [*program, *arguments], self.environment | environment)
        )
        return machine

    def run(self, *arguments, status=0, **environment):
        ended_with, output = self.start(*arguments, **environment).ended()
        assert (ended_with, "Traceback" in output) == (status, False), output
        return output

    def serve(self):
        """Both start at once, on whatever state the database is in."""
        machines = [self.start("serve", "--port", port, "--no-demo", "--no-worker") for port in self.ports]
        for port in self.ports:
            self.wait(lambda port=port: _is_ready(port))
        return machines

    def accounts(self, *names):
        machines = [self.start("token", name) for name in names]
        return [self.visitor(machine.ended()[1].strip()) for machine in machines]

    def visitor(self, token=None):
        self._visitors.append(visitor := Visitor(self, f"198.51.100.{len(self._visitors) + 1}", token))
        return visitor

    def sql(self, statement, *values):
        with psycopg.connect(self.environment["DATABASE_URL"]) as connection:
            return connection.execute(statement, values).fetchall()

    def wait(self, condition, *, timeout_s=PATIENCE_S):
        return wait_until(condition, timeout_s=timeout_s, describe=lambda: self.complaints()[-10:])

    def finished(self, visitor, run):
        def ended():
            time.sleep(0.3)
            return (state := visitor.read(run))["status"] in ("done", "failed", "paused") and state

        state = self.wait(ended)
        assert state["status"] == "done", (state["reason"], self.complaints())
        return state

    def complaints(self):
        """What any process has logged as an error, or printed outside its log."""
        lines = (line for machine in self.machines for line in machine.log.splitlines())
        return [
            line for line in lines if '"level": "error"' in line.lower() or line.startswith(("Err", "Trace"))
        ]

    def close(self):
        for machine in self.machines:
            machine.process.kill()
            machine.process.wait()
        for visitor in self._visitors:
            visitor.http.close()


def _is_ready(port):
    with suppress(httpx2.TransportError), httpx2.Client(trust_env=False, timeout=PATIENCE_S) as http:
        return http.get(f"http://127.0.0.1:{port}/readyz").is_success
    time.sleep(0.5)
    return False


@dataclass
class Bill:
    episode: str
    turn: int
    asked_at: float
    answered_at: float = float("inf")


class PaidModel:
    """Looks around, then places every second object exactly. Each reply has a number of its own, as its
    output tokens, so that the site's record can be set against the bill."""

    def __init__(self, cluster, *, looks):
        self._cluster, self._looks, self._lock = cluster, looks, threading.Lock()
        self.bills, self.unstored_pictures, self._kills = [], [], []
        self.think = lambda request: None
        self._tasks = {}

    def __call__(self, request):
        turn, bill = request.seen.turn, Bill(request.episode, request.seen.turn, request.at)
        for picture in request.seen.pictures[-1:]:
            if not self._cluster.split_store.blobs.has(digest_of(b64decode(picture))):
                self.unstored_pictures.append(bill)
        with self._lock:
            self.bills.append(bill)
            number = len(self.bills)
        self.think(request)
        calls = LOOK if turn < self._looks else [self._answer(request.episode), FINISH]
        bill.answered_at = time.monotonic()
        return Say(calls, tokens=(1000 + 1000 * turn, number, 600))

    def deserves(self, run):
        """The run's mean IoU."""
        sql = (
            "SELECT digest FROM leaderboard_episode, leaderboard_task t "
            "WHERE task_id = t.id AND submission_id = %s"
        )
        blobs = self._cluster.split_store.blobs
        rooms = [load_task(TRACKS["mapping"], blobs, digest) for (digest,) in self._cluster.sql(sql, run)]
        return sum(len(room.targets[::2]) / len(room.targets) for room in rooms) / len(rooms)

    def waiting(self):
        return [bill for bill in list(self.bills) if bill.answered_at == float("inf")]

    def kill(self, worker):
        worker.process.kill()
        worker.process.wait()
        self._kills.append((time.monotonic(), worker.episodes()))

    def audit(self):
        """Returns the replies that were kept, and those that were on their way to a killed worker."""
        rows = self._cluster.sql(  # An upload's token counts are no replies' numbers.
            "SELECT (t.usage ->> 'output_tokens')::int FROM leaderboard_turn t "
            "JOIN leaderboard_episode e ON e.id = t.episode_id "
            "WHERE e.submission_id NOT IN (SELECT u.submission_id FROM leaderboard_upload u)"
        )
        recorded = {number for (number,) in rows}
        kept, lost = (
            [bill for number, bill in enumerate(self.bills, 1) if (number in recorded) == wanted]
            for wanted in (True, False)
        )
        excused = set()
        for killed_at, episodes in self._kills:
            # No other worker can have such an episode until its lease ends, which takes longer than this.
            earlier = (bill for bill in self.bills if bill.asked_at < killed_at + 2)
            excused.update(
                map(id, {bill.episode: bill for bill in earlier if bill.episode in episodes}.values())
            )
        assert [bill for bill in lost if id(bill) not in excused] == []
        assert set(Counter((bill.episode, bill.turn) for bill in kept).values()) == {1}, "paid for twice"
        assert self.unstored_pictures == []
        return kept, lost

    def _answer(self, episode):
        query = (
            "SELECT digest FROM leaderboard_task t JOIN leaderboard_episode e ON task_id = t.id AND e.id = %s"
        )
        with self._lock:  # or hundreds of threads would each open a connection
            ((digest,),) = self._cluster.sql(query, episode)
            if digest not in self._tasks:
                self._tasks[digest] = load_task(TRACKS["mapping"], self._cluster.split_store.blobs, digest)
        room = self._tasks[digest]
        places = [{"id": t.id, "xyz_m": to_task_frame(room, t.center_m).tolist()} for t in room.targets[::2]]
        return "submit_positions", {"predictions": places}


def headline(state):
    return state["scores"]["all_episodes"]["macro"]["all_mean_iou"]


@pytest.fixture(scope="session")
def seaweedfs():
    with running_seaweedfs() as server:
        yield server


@pytest.fixture
def cluster(tmp_path, renderer, seaweedfs):  # The renderer is compiled once here, and not in each process.
    if missing := missing_servers():
        pytest.skip(f"{', '.join(missing)} not installed")
    cluster = Cluster(tmp_path, stack := Stack("postgres").start(), seaweedfs)
    yield cluster
    cluster.close()
    stack.stop()
