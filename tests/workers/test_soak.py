"""Readers, uploads and 200 episodes at once on several machines, while workers are killed.

`./scout test -m soak -s` prints what it measured. SOAK_MINUTES sets the length.
"""

import html
import os
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from statistics import median

import psutil
import pytest

from tests.support.cluster import PaidModel, headline
from tests.support.recordings import record_run
from tests.support.rooms import add_box_split

SECONDS = 60 * float(os.environ.get("SOAK_MINUTES", 10))
AT_ONCE = 200
# More than 200 are kept going, since a killed worker's episodes stand still until their leases end.
RUNS_AT_ONCE, TASKS, TURNS = 21, 20, 10
THINKS_S = (15, 30)
KILL_EVERY_S, UPLOAD_EVERY_S, READ_EVERY_S = 40, 20, 0.5
FLAT = 1.1  # the last fifth against the third, by when the caches and the thread pool have filled
LINK = re.compile(r'(?:href|src)="(/(?!static/|accounts/)[^"#]*)')

pytestmark = [pytest.mark.soak, pytest.mark.timeout(SECONDS + 600)]


class Soak:
    def __init__(self, cluster, endpoint):
        self.cluster, self.endpoint, self.over = cluster, endpoint, threading.Event()
        endpoint.reply = self.model = PaidModel(cluster, looks=TURNS - 1)
        endpoint.keeps_bodies, self._dice = False, random.Random(0)
        self.model.think = self._think
        self.web = cluster.serve()[0]
        self.steady, *self.mortals = (cluster.start("worker") for _ in range(3))
        self.owners = cluster.accounts("alice", "bob", "carol", "dave")
        for worker in (self.steady, *self.mortals):
            self._wait_for(worker)
        self.runs, self.uploads, self.stops = [], [], Counter()
        self.megabytes = {"web process": [], "worker": []}
        self._show_a_first_replay()

    def _show_a_first_replay(self):
        """A web process loads more code for its first replay and its first picture, which is no growth."""
        owner, reader = self.owners[0], self.cluster.visitor()
        self.cluster.finished(owner, run := self._upload(owner, "first"))
        replay = reader.get(f"/api/v1/submissions/{run}/episodes/").json()[0]["replay_url"]
        for path in (replay, f"{replay}reconstruction.jpg"):
            for _ in self.cluster.ports:
                assert reader.get(path).status_code == 200

    def _upload(self, owner, model):
        run = owner.upload(record_run(self.cluster.split_store, model=model), split="boxes")
        owner.send("POST", f"/api/v1/submissions/{run}/publish/", json={"transcripts": True})
        self.uploads.append((owner, run))
        return run

    def _think(self, request):
        is_past_preflight = request.seen.turn > 1  # A preflight has two turns.
        self.over.wait(self._dice.uniform(*THINKS_S) if is_past_preflight else 3)

    def _every(self, seconds):
        while not self.over.wait(seconds):
            yield

    def submit_runs(self):
        owners = cycle(self.owners)
        going = "SELECT 1 FROM leaderboard_submission WHERE name LIKE 'Run %%' AND status <> 'done'"
        for _ in self._every(1):
            if len(self.cluster.sql(going)) < RUNS_AT_ONCE:
                owner, fields = next(owners), {"concurrency": TASKS, "endpoint": {"max_pictures": TURNS}}
                run = owner.submit(self.endpoint, name=f"Run {len(self.runs)}", **fields)
                owner.send("POST", f"/api/v1/submissions/{run}/publish/", json={"transcripts": True})
                self.runs.append((owner, run))

    def upload_runs(self):
        owners, numbers = cycle(self.owners), count()
        for _ in self._every(UPLOAD_EVERY_S):
            self._upload(next(owners), f"model-{next(numbers)}")

    def read_pages(self, reader, seed):
        """Follows links at random, and now and then starts again from the board or a run."""
        dice, links = random.Random(seed), []
        for _ in self._every(READ_EVERY_S):
            if not links or dice.random() < 0.25:
                shown = [*self.runs[::5], *self.uploads[::5]]
                links = ["/", "/splits/boxes/", *(f"/submissions/{run}/" for _, run in shown)]
            page = reader.get(html.unescape(dice.choice(links)), headers={"Accept": "text/html,*/*;q=0.8"})
            if page.headers.get("Content-Type", "").startswith("text/html"):
                links = LINK.findall(page.text)

    def read_api(self, reader):
        dice = random.Random(0)
        for _ in self._every(READ_EVERY_S):
            paths = ["splits/", "splits/boxes/", "splits/boxes/manifest/"]
            for _, run in dice.sample(self.runs, min(1, len(self.runs))):
                paths += [f"submissions/{run}/{tail}" for tail in ("", "episodes/", "turns/", "analysis/")]
            reader.get(f"/api/v1/{dice.choice(paths)}")
            if dice.random() < 0.25:
                rows = reader.get("/api/v1/splits/boxes/leaderboard/").json()["results"]
                assert {round(headline(row), 9) for row in rows} <= {0.5, 0.25}

    def kill_workers(self):
        ways = cycle(["killed", "killed", "killed", "stopped"])
        for _ in self._every(KILL_EVERY_S):
            self.mortals.append(self._add_worker())
            victim, way = self.mortals.pop(0), next(ways)
            self.model.kill(victim) if way == "killed" else victim.process.terminate()
            self.stops[way] += 1

    def _add_worker(self):
        worker = self.cluster.start("worker")
        self._wait_for(worker)
        return worker

    def _wait_for(self, worker):
        beats = "SELECT 1 FROM leaderboard_heartbeat WHERE name LIKE %s"
        self.cluster.wait(lambda: time.sleep(0.5) or self.cluster.sql(beats, f"% {worker.process.pid}"))

    def weigh(self):
        for _ in self._every(2):
            for samples, machine in zip(self.megabytes.values(), (self.web, self.steady), strict=True):
                samples.append(psutil.Process(machine.process.pid).memory_info().rss / 2**20)


def fifths(samples):
    return [round(median(samples[len(samples) * n // 5 : len(samples) * (n + 1) // 5])) for n in range(5)]


def cpu_s(machine):
    return sum(psutil.Process(machine.process.pid).cpu_times()[:2])


def test_nothing_fails_is_lost_or_sticks_and_memory_is_flat(cluster, endpoint):
    add_box_split(cluster.split_store, "boxes", count=TASKS)
    soak = Soak(cluster, endpoint)
    started = time.monotonic()
    with ThreadPoolExecutor(7) as pool:
        loops = [
            *map(pool.submit, (soak.submit_runs, soak.upload_runs, soak.kill_workers, soak.weigh)),
            *(pool.submit(soak.read_pages, cluster.visitor(), seed) for seed in range(2)),
            pool.submit(soak.read_api, cluster.visitor()),
        ]
        for loop in loops:
            loop.add_done_callback(lambda _: soak.over.set())
        soak.over.wait(SECONDS)
        soak.over.set()
    for loop in loops:
        loop.result()

    for runs, deserved in ((soak.runs, 0.5), (soak.uploads, 0.25)):
        for owner, run in runs:
            state = cluster.finished(owner, run)
            assert (headline(state), state["scores"]["finished_only"]["episodes"]) == (
                pytest.approx(deserved),
                TASKS,
            )
    cluster.wait(lambda: time.sleep(0.5) or not cluster.sql("SELECT kind FROM leaderboard_job"))
    kept, lost = soak.model.audit()
    # Only replies that were recorded count, so a request of a dead worker's is never taken as in flight.
    in_flight = [
        sum(bill.asked_at <= started + second < bill.answered_at for bill in kept)
        for second in range(int(SECONDS))
    ]
    statuses = Counter(status for status, _ in cluster.statuses)
    memory = {name: fifths(samples) for name, samples in soak.megabytes.items()}
    turns = sum(event.get("turns", 0) for event in soak.steady.events() if event.get("event") == "end")
    print(
        f"\n{SECONDS / 60:g} minutes: {len(soak.runs)} runs, {len(soak.uploads)} uploads"
        f"\nworkers: {dict(soak.stops)}"
        f"\nreplies: {len(kept)} recorded, {len(lost)} on their way to a killed worker"
        f"\nin flight: median {median(in_flight):g}, most {max(in_flight)}, "
        f"at least {AT_ONCE} for {sum(n >= AT_ONCE for n in in_flight)} s"
        f"\nresponses: {dict(statuses)}\nMB in each fifth: {memory}"
        f"\nCPU: web process {cpu_s(soak.web):.0f} s, "
        f"worker {cpu_s(soak.steady):.0f} s for about {turns} turns"
    )
    assert ([(s, path) for s, path in cluster.statuses if s >= 500], cluster.complaints()) == ([], [])
    assert cluster.sql("SELECT DISTINCT state FROM leaderboard_episode") == [("done",)]
    assert len(kept) == len(soak.runs) * (2 + TASKS * TURNS)
    assert (statuses[429], bool(lost), bool(soak.uploads), max(in_flight) >= AT_ONCE) == (0, True, True, True)
    if SECONDS >= 600:  # A shorter one is mostly its own start.
        assert median(in_flight) >= AT_ONCE
        assert all(sizes[4] <= FLAT * sizes[2] for sizes in memory.values()), memory
