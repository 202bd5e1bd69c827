"""Real PostgreSQL, Redis and S3 servers, started for the tests and thrown away."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

import psycopg
import pytest

from scenes.base.errors import StorageError
from scenes.blobs.bucket import Address, Bucket
from tests.support.waiting import free_port, is_listening, wait_until


def _program(name):
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))  # Debian keeps these off the PATH.
    installed += Path(__file__).parents[2].glob(f".seaweedfs/bin/{name}")  # where .ci/run puts it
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
        command.append("--locale=C.UTF-8")  # Plain C knows no letter's cases outside ASCII.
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


class SeaweedFS:
    """An S3-compatible server on loopback. The bucket `open` can be read by anyone, and `listed` listed."""

    KEY_ID, SECRET = "SCOUTTESTKEYID", "secret/with+signs"

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="scout-weed-"))
        servers = [
            f"{name}.port{kind}" for name in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        ]
        self._ports = dict(zip(servers, _free_ports(len(servers)), strict=True))
        self.port = self._ports["s3.port"]
        credentials = [{"accessKey": self.KEY_ID, "secretKey": self.SECRET}]
        identities = [
            {"name": "scout", "credentials": credentials, "actions": ["Admin", "Read", "List", "Write"]},
            {"name": "anonymous", "actions": ["Read:open", "List:listed"]},
        ]
        (self.folder / "s3.json").write_text(json.dumps({"identities": identities}))

    def url(self, path, *, secret=SECRET):
        return f"http://{self.KEY_ID}:{secret}@127.0.0.1:{self.port}/{path}"

    def start(self):
        options = {
            **self._ports,
            "dir": self.folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.minFreeSpace": "100MiB",
            "volume.preStopSeconds": 0,
            "filer.localSocket": self.folder / "filer.sock",
            "s3": "true",
            "s3.config": self.folder / "s3.json",
            "s3.localSocket": self.folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [_program("weed"), "server", *(f"-{name}={value}" for name, value in options.items())]
        environment = {"HOME": str(self.folder), "TMPDIR": str(self.folder)}
        with (path := self.folder / "log.txt").open("a") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)
        wait_until(self._stores, describe=lambda: path.read_text()[-2000:])
        # A new one has a single volume for 15 s, and meanwhile writes that come together stall or fail.
        wait_until(lambda: "Registered Volume 7 " in path.read_text())

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _stores(self):
        with suppress(StorageError):  # Its admin makes a bucket by writing to it.
            Bucket(Address.parse(self.url("scout"))).put("ready", b"yes" * 1000)
            return True


def _free_ports(number):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(number)]
        return [listener.getsockname()[1] for listener in listeners]


@contextmanager
def running_seaweedfs():
    if not _program("weed"):
        pytest.skip("Needs SeaweedFS: `micromamba create -p ./.seaweedfs -c conda-forge seaweedfs`.")
    server = SeaweedFS()
    try:
        server.start()
        yield server
    finally:
        server.stop()
        shutil.rmtree(server.folder)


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
