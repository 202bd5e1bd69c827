"""Scout as someone else gets it: a clone or an installed package, with nothing of this process's set-up."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.shared_data import ROOT
from tests.support.servers import Stack
from tests.support.service import Service

NOT_INHERITED = (
    "SCOUT_",
    "DJANGO_",
    "NUMBA_",
    "PYTHONPATH",
    "PYTHONPYCACHEPREFIX",
    "VIRTUAL_ENV",
    "DATABASE_URL",
    "REDIS_URL",
)
# Root ignores permissions until it gives up this capability.
HEEDING_PERMISSIONS = (
    ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
)


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}


def call(*command, **options):
    options.setdefault("env", clean_environment())
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=1800, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout


def source_files():
    """Those that a commit of the working tree would hold."""
    names = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [name for name in names.split("\0") if (ROOT / name).is_file()]


def copy_files(names, folder):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


def repository(folder):
    """The working tree as one commit, so that what is not yet committed is tested too."""
    copy_files(source_files(), folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "--all"], [*author, "commit", "--message", "The working tree"]):
        call("git", *command, cwd=folder)
    return folder


def find_python(version, *, or_this_one=False):
    """On the PATH or in pyenv. A pyenv shim is on the PATH even for a version that it will not run."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for path in [shutil.which(f"python{version}"), *pyenv.glob(f"versions/{version}.*/bin/python")]:
        if path and subprocess.run([path, "-c", "import ensurepip"], capture_output=True).returncode == 0:
            return path
    return sys.executable if or_this_one else pytest.skip(f"Python {version} is not installed.")


def find_uv():
    return shutil.which("uv") or ROOT / ".uv/bin/uv"


def make_read_only(folder):
    call("chmod", "-R", "a-w", folder)
    probe = subprocess.run([*HEEDING_PERMISSIONS, "touch", folder / "probe"], capture_output=True)
    assert probe.returncode, f"{folder} can still be written to."


def installed_service(folder, command, **environment):
    """`command` stands for `scout`."""
    folder.mkdir(exist_ok=True)
    service = Service(folder, Stack("embedded"))
    service.command = [*map(str, command)]
    ours = {"SCOUT_HOME": service.home, "SCOUT_ALLOWED_ENDPOINT_HOSTS": "127.0.0.1", **environment}
    service.environment = clean_environment() | {name: str(value) for name, value in ours.items()}
    return service
