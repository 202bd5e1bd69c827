"""Real PostgreSQL and Redis servers, started for the tests and thrown away."""

import os
import shutil
import signal
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

from tests.support.waiting import free_port, is_listening, wait_until


def _program(name):
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))  # Debian keeps these off the PATH.
    return str(installed[-1]) if installed else shutil.which(name)


def missing_servers():
    return [name for name in ("initdb", "postgres", "redis-server") if not _program(name)]


class Postgres:
    def __init__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="scout-postgres-"))
        self.url = f"postgres://scout@127.0.0.1:{self.port}"
        self._options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL will not run as root.
            self._options["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        command = [_program("initdb"), "-D", ".", "-U", "scout", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(command, check=True, **self._options)

    def start(self):
        command = [_program("postgres"), "-D", ".", "-p", str(self.port), "-h", "127.0.0.1", "-k", ""]
        self._process = subprocess.Popen([*command, "-c", "fsync=off"], **self._options)
        wait_until(self._answers)

    def stop(self):
        self._process.send_signal(signal.SIGQUIT)  # as in a crash: the next start replays the log
        self._process.wait()

    def sql(self, statement):
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _answers(self):
        try:
            return self.sql("SELECT 1")
        except psycopg.OperationalError:
            return False


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        command = [_program("redis-server"), "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self._process = subprocess.Popen([*command, "--databases", "256"], stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        self._process.kill()
        self._process.wait()


class Stack:
    """`embedded` needs no servers. `postgres` is PostgreSQL with Redis."""

    def __init__(self, name):
        assert name in ("embedded", "postgres"), name
        self.name, self.postgres, self.redis, self._numbers = name, None, None, count(1)

    def start(self):
        if self.name == "postgres":
            assert not missing_servers(), f"Install {missing_servers()} to test on PostgreSQL and Redis."
            self.postgres, self.redis = Postgres(), Redis()
            self.postgres.start()
            self.redis.start()
        return self

    def stop(self):
        if self.postgres:
            self.redis.stop()
            self.postgres.stop()
            shutil.rmtree(self.postgres.folder)

    def fresh_environment(self):
        if not self.postgres:
            return {}
        number = next(self._numbers)
        self.postgres.sql(f"CREATE DATABASE scout_{number}")
        return {
            "DATABASE_URL": f"{self.postgres.url}/scout_{number}",
            "REDIS_URL": f"{self.redis.url}/{number}",
        }
