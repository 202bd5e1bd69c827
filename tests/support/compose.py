"""docker/ without an engine: what the Dockerfile and `compose config` say, run as plain processes.

A container's paths become folders, and its host names and ports become ports on 127.0.0.1.
"""

import json
import os
import re
import shlex
import shutil
import signal
import ssl
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest

from tests.shared_data import ROOT
from tests.support.installing import (
    HEEDING_PERMISSIONS,
    call,
    clean_environment,
    copy_files,
    find_python,
    make_read_only,
    source_files,
)
from tests.support.waiting import free_port, wait_until

DOCKER = ROOT / "docker"
PORTS = ("80", "443", "5432", "6379", "8000", "8001")
DOMAIN = "scout.test"
POSTGRES_FOLDERS = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
PATH = os.pathsep.join([str(ROOT / ".proxy-tools/bin"), *POSTGRES_FOLDERS, os.environ["PATH"]])


def tool(name):
    advice = "`micromamba create -p .proxy-tools -c conda-forge caddy docker-compose`"
    return shutil.which(name, path=PATH) or pytest.skip(f"Needs {name}: {advice}.")


def compose(folder, *arguments):
    command = [tool("docker-compose"), *arguments]
    return subprocess.run(command, cwd=folder, env={"PATH": PATH}, capture_output=True, text=True)


def follow_the_manual(folder, more=""):
    """Copies docker/ and writes its .env with the manual's own commands."""
    shutil.copytree(DOCKER, folder / "docker", ignore=shutil.ignore_patterns(".env"))
    [commands] = re.findall(r"(?s)(cd docker\n.*?)docker compose up", (ROOT / "docs/hosting.md").read_text())
    call("sh", "-ec", commands, cwd=folder)
    with (folder / "docker/.env").open("a") as file:
        file.write(more)
    return folder / "docker"


def services_of(folder):
    done = compose(folder, "config", "--format", "json")
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout.replace("$$", "$"))["services"]


def stages():
    """Each a list of the Dockerfile's instructions, as a word and the rest."""
    text = re.sub(r"(?m)^#.*\n|\\\n", "", (DOCKER / "Dockerfile").read_text())
    return [
        [tuple(line.split(maxsplit=1)) for line in stage.splitlines() if line.strip()]
        for stage in re.split(r"(?m)^(?=FROM )", text)[1:]
    ]


def build_context():
    rules = (DOCKER / "Dockerfile.dockerignore").read_text().split("\n")
    return [name for name in source_files() if "!" + name.split("/")[0] in rules]


class Image:
    """The first stage's steps, run on the files that it copies. Only what the last stage takes is kept."""

    def __init__(self, root):
        build, final = stages()
        python = find_python(re.match(r"python:([0-9.]+)", build[0][1])[1], or_this_one=True)
        call(python, "-m", "venv", root / "base")
        environment, folder = clean_environment() | {"PATH": f"{root}/base/bin:{PATH}"}, root
        for word, rest in build[1:]:
            if word == "ENV":
                environment |= _assignments(rest)
            elif word == "WORKDIR":
                (folder := root / "build" / rest.lstrip("/")).mkdir(parents=True)
            elif word == "COPY":
                sources = rest.split()[:-1]
                copy_files([name for name in build_context() if sources == ["."] or name in sources], folder)
            else:
                assert word == "RUN", f"{word} is not followed here."
                call("sh", "-ec", rest, env=environment, cwd=folder)
        final = dict(final)
        self.venv = root / "build" / final["COPY"].split()[1].lstrip("/")
        for path in set(self.venv.parent.iterdir()) - {self.venv}:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        make_read_only(self.venv)
        self.entrypoint = json.loads(final["ENTRYPOINT"])
        self.environment = _assignments(final["ENV"])
        path = self.environment["PATH"].replace("$PATH", "/usr/bin:/bin")
        self.environment["PATH"] = path.replace(final["COPY"].split()[2], str(self.venv))


def _assignments(text):
    return dict(word.split("=", 1) for word in shlex.split(text))


class Deployment:
    def __init__(self, folder, image, more=""):
        self.folder, self.image, self.processes = folder, image, {}
        self.ports = {port: str(free_port()) for port in PORTS}
        self.domain = f"{DOMAIN}:{self.ports['443']}"
        options = ["local_certs", "default_bind 127.0.0.1"]
        options += [f"http_port {self.ports['80']}", f"https_port {self.ports['443']}"]
        lines = "\n".join(options)
        self.docker = follow_the_manual(
            folder, f"SCOUT_DOMAIN={self.domain}\nCADDY_OPTIONS='{lines}'\n{more}"
        )
        self.services = services_of(self.docker)
        self._database = Path(tempfile.mkdtemp(prefix="scout-postgres-"))

    def up(self):
        self._check_that_the_proxy_stays_here()
        self._make_database()
        for wave in (["postgres", "redis"], ["proxy", "web"], ["worker"]):
            for name in wave:
                self.start(name)
            for name in wave:
                self.wait(lambda name=name: self.is_healthy(name), timeout_s=300)

    def start(self, name):
        command, options = self._command(name), {"env": self.environment(name), "cwd": self.folder}
        if name == "postgres":
            command += ["-D", self._database, "-h", "127.0.0.1", "-p", self.ports["5432"], "-k", ""]
            options |= self._as_postgres()
        elif name == "redis":
            command += ["--bind", "127.0.0.1"]
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, **options
            )

    def stop(self, name):
        self.processes[name].terminate()
        return self.processes.pop(name).wait(60)

    def down(self):
        for name, process in self.processes.items():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGQUIT if name == "postgres" else signal.SIGKILL)
            process.wait()
        shutil.rmtree(self._database, ignore_errors=True)

    def probe(self, name):
        kind, *words = map(self._local, self.services[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return subprocess.run(command, env=self.environment(name), capture_output=True, text=True)

    def is_healthy(self, name):
        assert self.processes[name].poll() is None, self.log(name)
        return self.probe(name).returncode == 0

    def scout(self, *arguments):
        """As `docker compose exec web scout`."""
        return call(*HEEDING_PERMISSIONS, "scout", *arguments, env=self.environment("web"), cwd=self.folder)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def wait(self, condition, **options):
        def logs():
            return "".join(f"\n{name}:\n{self.log(name)[-1500:]}" for name in self.processes)

        return wait_until(condition, describe=logs, **options)

    def environment(self, name):
        service = self.services[name]
        given = (self.image.environment if "build" in service else {}) | service["environment"]
        local = {key: self._local(value) for key, value in given.items() if key != "PATH"}
        if "build" in service:
            return local | {"PATH": given["PATH"], "SCOUT_TRUSTED_PROXIES": "127.0.0.1"}
        home = str(self.folder / "homes" / name)
        return local | {"PATH": PATH, "HOME": home, "XDG_DATA_HOME": home}

    def tls(self):
        """It trusts the proxy's own authority, and no other."""
        return ssl.create_default_context(
            cafile=self.folder / "homes/proxy/caddy/pki/authorities/local/root.crt"
        )

    def browser(self):
        transport = _ToLoopback(verify=self.tls())
        return httpx2.Client(
            base_url=f"https://{self.domain}", transport=transport, timeout=60, trust_env=False
        )

    def _command(self, name):
        words = [*map(self._local, self.services[name]["command"])]
        if "build" in self.services[name]:
            return [*HEEDING_PERMISSIONS, *self.image.entrypoint, *words]
        return words

    def _local(self, text):
        text = re.sub(r"\b(web|postgres|redis)(?=:[0-9])|^0\.0\.0\.0$", "127.0.0.1", text)
        text = re.sub(rf"(?<![\w.])({'|'.join(PORTS)})(?![\w.])", lambda port: self.ports[port[0]], text)
        text = re.sub("^(?=/(data|cache)(/|$))", str(self.folder / "volumes"), text)
        mounts = {v["target"]: v["source"] for v in self.services["proxy"]["volumes"] if v["type"] == "bind"}
        return mounts.get(text, text)

    def _check_that_the_proxy_stays_here(self):
        """Before it runs: no ACME server, no root certificate installed, and nothing but loopback."""
        command = [tool("caddy"), "adapt", "--config", self.docker / "Caddyfile"]
        config = json.loads(call(*command, env=self.environment("proxy")))
        apps = config["apps"]
        policies = apps["tls"]["automation"]["policies"]
        assert {issuer["module"] for policy in policies for issuer in policy["issuers"]} == {"internal"}
        assert apps["pki"]["certificate_authorities"]["local"]["install_trust"] is False
        listening = {address for server in apps["http"]["servers"].values() for address in server["listen"]}
        assert listening == {f"127.0.0.1:{self.ports[port]}" for port in ("80", "443")}
        assert config["admin"]["disabled"]

    def _as_postgres(self):
        return {"cwd": self._database} | ({"user": "nobody"} if os.geteuid() == 0 else {})

    def _make_database(self):
        """As the image's own entry point does."""
        given, options = self.environment("postgres"), self._as_postgres()
        if "user" in options:
            shutil.chown(self._database, options["user"])
        password = '--pwfile=<(printf %s "$POSTGRES_PASSWORD")'
        initdb = f'initdb -D . -U "$POSTGRES_USER" -A scram-sha-256 -E UTF8 --no-sync {password}'
        call("bash", "-c", initdb, env=given, **options)
        create = f"CREATE DATABASE {given['POSTGRES_DB']}\n"
        call("postgres", "--single", "-D", ".", "postgres", input=create, env=given, **options)


class _ToLoopback(httpx2.HTTPTransport):
    """Stands in for DNS."""

    def handle_request(self, request):
        name = {"sni_hostname": request.url.host}
        url = request.url.copy_with(host="127.0.0.1")
        return super().handle_request(
            httpx2.Request(
                request.method,
                url,
                headers=request.headers,
                stream=request.stream,
                extensions={**request.extensions, **name},
            )
        )
