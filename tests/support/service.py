"""The `scout` command, as real processes with a home of their own."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import httpx2
import psycopg
import pytest

from benchmark.splits import SplitStore
from tests.support.rooms import add_box_split
from tests.support.site import submission_body
from tests.support.waiting import free_port, wait_until

SCOUT = [sys.executable, "-m", "scout_site"]
ON_SQLITE = {"DATABASE_URL": "", "REDIS_URL": ""}
LONG_AGO = "2000-01-01 00:00:00"  # in Django's own format, since SQLite compares times as text


class Service:
    def __init__(self, folder, stack):
        self.folder, self.home, self.port, self.stack = folder, folder / "home", free_port(), stack
        self.url, self.split_store = f"http://127.0.0.1:{self.port}", SplitStore(self.home)
        self.environment = os.environ | stack.fresh_environment() | {"SCOUT_HOME": str(self.home)}
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=30)
        self._log, self._processes = folder / "log.txt", []
        self._log.touch()
        self.command = SCOUT

    @property
    def log(self):
        return self._log.read_text()

    def add_boxes(self, slug="boxes", *, count=3):
        add_box_split(self.split_store, slug, count=count)

    def run(self, *arguments, status=0, **environment):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command,
            env=self.environment | environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done

    def spawn(self, *arguments, **environment):
        """In a process group of its own, so that it can be killed with all its children."""
        with self._log.open("a") as log:
            process = subprocess.Popen(
                [*self.command, *map(str, arguments)],
                env=self.environment | environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def serve(self, *options, demo=False):
        process = self.spawn("serve", "--port", self.port, *options, *([] if demo else ["--no-demo"]))
        self.wait(self._answers)
        return process

    def sign_in(self, name="alice"):
        self.token = self.run("token", name).stdout.strip()
        self.http.headers["Authorization"] = f"Bearer {self.token}"

    def submit(self, mock, **fields):
        response = self.http.post("/api/v1/submissions/", json=submission_body(mock, **fields))
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def read(self, run):
        return self.http.get(f"/api/v1/submissions/{run}/").json()

    def wait(self, condition, **options):
        return wait_until(condition, describe=lambda: self.log[-4000:], **options)

    def wait_for(self, run, status, **options):
        self.wait(lambda: self.read(run)["status"] in (status, "done", "failed", "cancelled"), **options)
        state = self.read(run)
        assert state["status"] == status, (state["reason"], self.log)
        return state

    def freeze(self, process):
        """Between writes. SQLite has one lock, and a process frozen with it holds up all others."""
        database = self.home / "scout.sqlite3"
        with closing(sqlite3.connect(database if database.exists() else ":memory:")) as connection:
            connection.execute("BEGIN IMMEDIATE")
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)

    def sql(self, statement):
        if self.stack.postgres:
            connection = psycopg.connect(self.environment["DATABASE_URL"], autocommit=True)
        else:
            connection = sqlite3.connect(self.home / "scout.sqlite3", timeout=30, isolation_level=None)
        with closing(connection):
            connection.execute(statement)

    def expire_leases(self):
        """A worker still watches an expired lease for a third of SCOUT_LEASE_S before it takes it."""
        for table, end in (("episode", "lease_expires_at"), ("job", "due_at")):
            self.sql(f"UPDATE leaderboard_{table} SET {end} = '{LONG_AGO}' WHERE lease_token IS NOT NULL")

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self._processes.remove(process)

    def close(self):
        for process in list(self._processes):
            self.kill(process)
        self.http.close()

    def _answers(self):
        with suppress(httpx2.TransportError):
            return self.http.get("/api/v1/splits/").is_success


@pytest.fixture
def service(tmp_path, renderer):  # The renderer is compiled once here, and not in each process.
    from tests.settings import STACK

    service = Service(tmp_path, STACK)
    yield service
    service.close()
