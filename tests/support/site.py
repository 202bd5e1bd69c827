"""The site in this process: its API, a real database, and a worker's slots without Celery."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.playing import HASTY

KEY = "sk-test-4f9a1c77e2b84d03a6c5"


def submission_body(mock, *, split="boxes", endpoint=(), **fields):
    # A low picture budget keeps the preflight short.
    settings = {"api": "chat", "base_url": mock.url, "model": "mock", "api_key": KEY, "max_pictures": 3}
    return {"split": split, "name": "Mock run", "endpoint": settings | dict(endpoint), **fields}


class Account:
    def __init__(self, name, mock, *, staff=False):
        from django.test import Client

        from leaderboard.accounts.tokens import ensure_account, issue_token

        self.user, self._mock = ensure_account(name=name, staff=staff), mock
        self.token = issue_token(user=self.user)
        self.api = Client(headers={"Authorization": f"Bearer {self.token}"})
        self.pages = Client()
        self.pages.force_login(self.user)

    def post(self, path, body=None, **options):
        return self.api.post(f"/api/v1/{path}", body or {}, content_type="application/json", **options)

    def try_submit(self, *, headers=None, **fields):
        return self.post("submissions/", submission_body(self._mock, **fields), headers=headers)

    def submit(self, **fields):
        response = self.try_submit(**fields)
        assert response.status_code == 201, response.content
        return response.json()["id"]

    def read(self, run):
        return self.api.get(f"/api/v1/submissions/{run}/").json()

    def act(self, run, action, **body):
        return self.post(f"submissions/{run}/{action}/", body)


class InProcessWorker:
    def __init__(self, database, renderer, *, slots=16):
        from leaderboard.boards.scoring import SCORE
        from workers.job_kinds import JOB_KINDS
        from workers.job_slots import JobSlots
        from workers.slots import Slots
        from workers.timers import Timers

        self.job_slots = JobSlots(database)
        self.slots, self._threads = Slots(database, renderer, count=slots), ThreadPoolExecutor(32)
        self.timers = Timers(database, self.slots, self.job_slots)
        self._scoring = JobSlots(database, {SCORE: JOB_KINDS[SCORE]})

    def start(self, threads=1):
        return [self._threads.submit(self._play_and_score) for _ in range(threads)]

    def _play_and_score(self):
        self.slots.play_while_there_is_work()
        self._scoring.work_while_there_is_work()

    def drain(self, threads=1):
        for future in self.start(threads):
            future.result(timeout=120)
        self.do_jobs()

    def do_jobs(self):
        self._threads.submit(self.job_slots.work_while_there_is_work).result(timeout=120)

    def close(self):
        self.slots.close(abort=True)
        self._threads.shutdown()


@pytest.fixture(scope="session")
def database(django_db_setup):
    from workers.database import Database

    return Database()


@pytest.fixture
def site(transactional_db, split_store):
    from leaderboard.splits.indexing import index_split

    return {slug: index_split(split_store.manifest(slug)) for slug in ("boxes", "secret")}


@pytest.fixture
def alice(site, endpoint):
    return Account("alice", endpoint)


@pytest.fixture
def bob(site, endpoint):
    return Account("bob", endpoint)


@pytest.fixture
def new_worker(site, database, renderer, monkeypatch):
    for name in ("DEFAULT_RETRIES", "PREFLIGHT_RETRIES"):
        monkeypatch.setattr(f"workers.player.{name}", HASTY)
    monkeypatch.setattr("workers.player.PAUSE_AFTER_OUR_FAULT_S", 0)
    workers = []

    def make(**options):
        workers.append(InProcessWorker(database, renderer, **options))
        return workers[-1]

    yield make
    for worker in workers:
        worker.close()


@pytest.fixture
def worker(new_worker):
    return new_worker()


class Gate:
    """Holds the replies of one turn until it is opened."""

    def __init__(self, reply, *, turn):
        self._reply, self._turn, self._opened = reply, turn, threading.Event()
        self.waiting = []

    def __call__(self, request):
        if request.seen.turn == self._turn and not self._opened.is_set():
            self.waiting.append(request)
            self._opened.wait(90)
        return self._reply(request)

    def open(self):
        self._opened.set()
